from tests.rules.marked import check

RULE = "private-attribute-write"

LOADER = """
    _registry = {}

    class Loader:
        def __init__(self):
            self._position = 0

    def rewind(loader):
        loader._position = 0
    """


def test_writes_to_what_another_module_owns():
    use = """
        import loader
        from loader import Loader

        def resume(data, parameter):
            data._position += 1  # <- note
            setattr(data, "_position", 2)  # <- note
            loader._registry = {}  # <- note
            parameter._is_shared = True
            data.__doc__ = data._position
        """
    findings = check(RULE, {"loader.py": LOADER, "use.py": use, "tests/test_use.py": use.replace("# <- note", "")})
    assert (findings[0].evidence[0].path, findings[0].evidence[0].line) == ("loader.py", 5)


def test_the_object_s_own_class_decides_where_it_is_known():
    use = """
        import factory
        from other import Other

        def resume():
            factory.build()._position = 1  # <- note
            factory.build()._depth = 1
        """
    factory = "from loader import Loader\ndef build():\n    return Loader()\n"
    check(
        RULE, {"loader.py": LOADER, "factory.py": factory, "other.py": "class Other:\n    _depth = 0\n", "use.py": use}
    )


def test_a_namesake_in_a_class_that_the_file_does_not_know():
    check(RULE, {"loader.py": LOADER, "use.py": "def seek(stream):\n    stream._position = 0\n"})
