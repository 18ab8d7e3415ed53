from tests.rules.marked import check, fixed

RULE = "duplicate-entry"


def test_pairs_that_are_added_again():
    check(
        RULE,
        """
        def launch(self, debug):
            table = [
                ("A", "1"),
                ("B", "2"),
                ("A", "1"),  # <- warning
            ]
            self.env = {"DEBUG": "INFO"}
            records = [Variable(name="DEBUG", value="INFO")]
            command = ["run", "--nodes", "2"]
            os.environ["THREADS"] = "8"
            if debug:
                self.env["DEBUG"] = "INFO"  # <- warning
                records.append(Variable(name="DEBUG", value="INFO"))  # <- warning
                command += ["--nodes", "2"]  # <- warning
                os.environ.update({"THREADS": "8"})  # <- warning
        """,
        before={},
    )


def test_an_old_pair_that_adds_nothing_is_a_note():
    check(RULE, 'table = [\n    ("A", "1"),\n    ("A", "1"),  # <- note\n]')


def test_repeats_with_a_purpose():
    check(
        RULE,
        """
        def fine(debug, other, steps):
            env = {"DEBUG": "INFO"}
            env.update(other)
            env["DEBUG"] = "INFO"
            mode = {"fast": True}
            mode["fast"] = False
            mode["fast"] = True
            seen = [("A", "1")]
            send(seen)
            seen = [("A", "1")]
            chat = [("user", "hi"), ("bot", "yes"), ("user", "hi"), ("bot", "no")]
            extra = []
            if debug:
                extra.append(("A", "1"))
            else:
                extra.append(("A", "1"))
            counts = {"seen": 0}
            for step in steps:
                counts["seen"] = 0
                count(counts)
        """,
    )


def test_the_fix_deletes_the_line():
    code = "env = [('A', '1')]\nif debug:\n    env.append(('B', '1'))\n    env.append(('A', '1'))\n"
    assert fixed(RULE, code) == "env = [('A', '1')]\nif debug:\n    env.append(('B', '1'))\n"


def test_a_name_that_a_class_declares_twice():
    code = """
        import enum
        from functools import singledispatchmethod
        from typing import overload

        class Stage(str, enum.Enum):
            fit = "fit"
            train = "fit"
            fit = "fit"  # <- error

        class Config:
            steps: int = 1
            rate: float
            size = 1
            names = ["a"]
            steps: int = 2  # <- warning
            steps: int = 2  # <- note
            rate = 0.1
            size = size * 2
            names.append("b")
            names = ["c"]
            depth: int

            @property
            def depth(self): ...
            @depth.setter
            def depth(self, value): ...
            @overload
            def get(self, key: int): ...
            def get(self, key): ...
            @singledispatchmethod
            def put(self, item): ...
            @put.register
            def _(self, item: int): ...
            @put.register
            def _(self, item: str): ...
            def save(self): ...
            @staticmethod
            def save(path): ...  # <- warning

            if FAST:
                def load(self): ...
            else:
                def load(self): ...
        """
    tests = """
        class TestStage:
            def test_fit(self): ...
            def test_fit(self):  # <- warning
                pairs = [("A", 1), ("A", 1)]
                with pytest.raises(TypeError):
                    class Twice(enum.Enum):
                        a = 1
                        a = 2
        """
    check("duplicate-entry", {"config.py": code, "test_stage.py": tests})
