from tests.rules.marked import check

RULE = "undefined-export"


def test_names_that_a_package_lacks():
    package = """
        from .data import load, save

        __all__ = [
            "data",
            "load"  # <- warning
            "save",
            "convert",  # <- warning
            "later",  # noqa: F822
        ]
        """
    lazy = "__all__ = ['later']\n\ndef __getattr__(name): ...\n"
    files = {"lab/__init__.py": package, "lab/data.py": "load = save = open\n", "lazy/__init__.py": lazy}
    assert check(RULE, files)[0].evidence[0].text == "A missing comma joins two names."


def test_a_submodule_that_is_deleted(project):
    before = {"lab/__init__.py": "__all__ = ['data']\n", "lab/data.py": "load = open\n"}
    assert project.review(before, {"lab/data.py": None}, "--select", RULE).places == [(RULE, "lab/__init__.py", 1)]
