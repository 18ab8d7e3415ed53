from tests.rules.marked import check

HEADER = """
    from lab import has_peft

    if has_peft():
        from peft import Config, Model, wrap
"""


def test_uses_that_run_without_the_package():
    code = """
    class Adapter(Model): ...  # <- warning

    def build(config: Config | None = None): ...  # <- warning

    def save(model):
        if model is None:
            return
        if is_compiled(model):
            model = model.inner
        elif isinstance(model, (dict, Model)):  # <- warning
            model = model.merge()
    """
    check("optional-import", HEADER + code)


def test_uses_that_imply_it():
    code = """
    def build(model, config: "Config"):
        if config is not None and not isinstance(model, Model):
            model = wrap(model, config)
        return has_peft() and is_wrapped(model)

    def is_wrapped(model):
        return isinstance(model, Model)

    def early(model):
        if not has_peft():
            return False
        return isinstance(model, Model)

    def always(model):
        model = wrap(model)
        return isinstance(model, Model)

    class Trainer:
        def __init__(self):
            if not has_peft():
                raise ImportError("install peft")

        def save(self, model):
            return isinstance(model, Model)
    """
    files = {
        "implied.py": HEADER + code,
        "postponed.py": f"    from __future__ import annotations{HEADER}    def build(config: Config): ...",
        "fallback.py": f"{HEADER}    else:\n        Model = object\n    class Adapter(Model): ...",
        "package.py": "if has_peft():\n    import peft\nfrom peft.utils import merge",
        "required.py": f"{HEADER}    else:\n        raise ImportError\n    class Adapter(Model): ...",
    }
    check("optional-import", files)


def test_a_class_that_is_imported_only_if_its_package_is_there():
    code = """
        from probes import has_adapters

        if has_adapters():
            from adapters import Adapted

        def merge(model):
            return isinstance(model, Adapted)  # <- warning

        def guarded(model, options):
            return (has_adapters() and isinstance(model, Adapted)) or (options.lora and isinstance(model, Adapted))

        class Merger:
            def __init__(self):
                if not has_adapters():
                    raise ImportError

            def merge(self, model):
                return isinstance(model, Adapted)
        """
    check("optional-import", code)
