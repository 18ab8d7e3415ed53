from tests.rules.marked import check

RULE = "wrong-type"

TABLES = """
    from dataclasses import dataclass

    def to_dtype(name): ...

    @registry
    def by_name(name): ...

    @dataclass
    class Options:
        lr: float = 0.1

    @adds_items
    class Open: ...
    """


def test_a_type_that_follows_from_how_the_value_is_made():
    findings = check(
        RULE,
        {
            "tables.py": TABLES,
            "train.py": """
        import argparse, datetime, json, os, time
        from pathlib import Path
        from tables import Open, Options, by_name, to_dtype

        def dtype(name):
            return by_name[name], Open()[name], to_dtype[name][0]  # <- error

        def label(rows):
            return "rows: " + len(rows)  # <- error

        def folder(root):
            logs = os.path.join(str(root), "logs")
            return logs / "train"  # <- error

        def read(path):
            with open(path) as stream:
                return json.loads(stream)  # <- error

        def is_first():
            return os.getenv("RANK", "0") > 0  # <- error

        def rate():
            options = Options()
            return options["lr"]  # <- error

        def parsed():
            args = argparse.ArgumentParser().parse_args()
            return args.lr, args["lr"]  # <- error

        def seen(rows):
            names = []
            names.add(rows)  # <- error

        def halves(rows):
            return range(len(rows) / 2)  # <- error

        def steps(rows):
            return [step for step in len(rows)]  # <- error

        def clock():
            started = time()  # <- error

        def today():
            return datetime.now()  # <- error

        def port():
            os.environ["MASTER_PORT"] = 29500  # <- error

        def pair():
            sizes = (1, 2)
            sizes[0] = 3  # <- error
        """,
        },
    )
    by_line = {one.location.line: one for one in findings}
    assert by_line[6].message == "`to_dtype` is a function, so indexing it raises `TypeError`."
    assert (by_line[6].evidence[0].path, by_line[6].evidence[0].line) == ("tables.py", 3)
    assert by_line[9].message == "`+` does not work on an `int` and a `str`, so this raises `TypeError`."


def test_an_annotation_counts_only_where_no_like_type_would_work():
    check(
        RULE,
        """
        import json, os
        from typing import Iterable, Protocol

        def wrong(path: str, shards: dict, rank: int):
            json.load(path)  # <- warning
            shards.values()[0]  # <- warning
            os.environ["RANK"] = rank  # <- warning
            for name in shards.keys: ...  # <- warning

        def loose(root: str, sizes: int, outputs: Iterable[int], done: bool):
            return root / "logs", sizes[0], outputs[0], done.all()

        class Bus(Protocol):
            def names(self): ...

        class Arm:
            def joints(self):
                return ["elbow"]

            def tools(self):
                return []

            def count(self, bus: Bus):
                return len(bus.names), len(self.tools), len(self.joints)  # <- warning

        class Gripper(Arm):
            tools = ["claw"]
        """,
    )


def test_what_ty_objects_to_and_runs_well():
    check(
        RULE,
        """
        import json, os, pytest, torch

        def reassigned(value: str, path: str):
            value = float(value)
            copy = value
            path = open(path)
            return value - 1, copy - 1, json.load(path)

        def mixed(flag):
            config = {"steps": 1, "optimizer": {"lr": 0.1}}
            scale = 1 if flag else [1]
            return config["optimizer"]["lr"], scale[0]

        def declared():
            arms: list[str] = {}
            return arms.items()

        def allowed_for():
            rows = [1]
            if torch.is_tensor(rows):
                print(rows.shape)
            with pytest.raises(TypeError):
                len(3)
            return rows.total  # type: ignore[attr-defined]

        def make_context() -> int:
            def context(): ...
            return context

        class Recipe:
            def run(self):
                self.context = make_context()
                self.context()

        def elsewhere():
            return os.startfile, json._default_encoder
        """,
    )


def test_a_table_that_becomes_a_function_breaks_an_unchanged_reader():
    before = {"tables.py": "DTYPES = {}\n", "train.py": "from tables import DTYPES\n\nDTYPES['a']  # <- error\n"}
    [finding] = check(RULE, {"tables.py": "def DTYPES(name): ...\n"}, before)
    assert (finding.cause.path, finding.cause.line) == ("tables.py", 1)


def test_a_lambda_among_a_test_s_cases_may_be_meant_to_raise():
    code = """
    import pytest

    @pytest.mark.parametrize("action", [lambda: (1, 2).append(3)])
    def test_refused(action): ...

    grow = lambda: (1, 2).append(3)  # <- error
    """
    check(RULE, code)


def test_containers_of_one_kind_are_joined_whatever_their_items():
    code = """
        def values(names, rng):
            found = {name: len(name) for name in ("a", "b")}
            found |= {"mode": rng.choice(["fast"]), "kind": "plain"}
            sizes = [len(name) for name in ("a", "b")]
            sizes += ["all"]
            return {"a": 1} + {"b": 2}  # <- error
    """
    check(RULE, code)
