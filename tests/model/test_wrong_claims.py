"""Claims of the kinds that review bots have got wrong. The scripted model insists; the evidence checks stop it."""

import pytest

from reviewer.model.claims import names_said_to_be_missing, tools_named
from tests.model.messages_server import call, submit
from tests.model.scenes import DROPS_A_BATCH, FLOOR, proof, review_floored, verdict

FILLER = "".join(f'    ("OPTION_{number}", "1"),\n' for number in range(10))
DEFAULTS = f'DEFAULTS = [\n    ("NCCL_DEBUG", "INFO"),\n{FILLER}]\n'
LAUNCH = '\n\ndef environment():\n    return [*DEFAULTS, ("RANKS", "8")]\n'
BEFORE_MOVE = {
    "launch.py": DEFAULTS + LAUNCH,
    "setup.sh": "export NCCL_DEBUG=INFO\nexport RANKS=8\n",
    "other.py": "A = 1\n",
}
MOVED_TO = {"path": "launch.py", "line": 17, "code": 'return [*DEFAULTS, ("RANKS", "16")]'}
MOVED_FROM = {"path": "setup.sh", "line": 1, "code": "export NCCL_DEBUG=INFO", "revision": "base"}
LOST = {
    "message": "Jobs log nothing, because `NCCL_DEBUG=INFO` was lost in the move.",
    "kind": "risks",
    "place": MOVED_TO,
}

TABLE = "# Sizes\n\n| Model | Size |\n| ----- | ---- |\n| small | 1    |\n"
ROW = {"path": "README.md", "line": 5, "code": "| small | 1    |"}
UNPADS = {"message": "CI will fail: mdformat strips this table's padding.", "kind": "breaks", "place": ROW}
WITH_MDFORMAT = {
    ".pre-commit-config.yaml": """
        repos:
          - repo: https://github.com/hukkin/mdformat
            rev: 1.0.0
            hooks:
              - id: mdformat
                additional_dependencies: [mdformat-gfm]
        """
}
FLAGS = ("--ai", "--select", "model", "--profile", "assertive")


def review_move(project, defaults=DEFAULTS):
    after = {"launch.py": defaults + LAUNCH.replace("8", "16"), "setup.sh": None}
    return project.review(BEFORE_MOVE | {"launch.py": defaults + LAUNCH}, after, *FLAGS)


@pytest.mark.parametrize(
    "search",
    [
        None,
        {"text": "NCCL_DEBUG"},
        {"text": "NCCL_DEBUG=INFO"},
        {"text": "NCCL_DEBUG", "within": "other.py"},
        {"text": "unrelated"},
    ],
    ids=["no search", "search finds it", "another spelling", "another file", "another name"],
)
def test_a_setting_that_is_set_15_lines_above_is_not_lost(project, server, search):
    server.script("review", submit(problems=[LOST]))
    searches = [call("search", **search)] if search else []
    server.script("verify", *searches, verdict("confirmed", MOVED_FROM, MOVED_TO, observations=[1] * len(searches)))
    outcome = review_move(project)
    assert outcome.findings == []
    assert "`NCCL_DEBUG` is said to be missing, but stands at `launch.py:2`" in server.results("review")[0]
    assert outcome.report["dismissed"][0]["reason"] == (
        "not confirmed: its evidence does not hold: "
        "that `NCCL_DEBUG` is missing needs a search for it in all of `launch.py` at head that finds nothing"
    )


def test_a_setting_that_really_is_lost_is_reported_with_the_search(project, server):
    server.script("review", submit(problems=[LOST]))
    server.script("verify", call("search", text="NCCL_DEBUG"), verdict("confirmed", MOVED_FROM, observations=[1]))
    (finding,) = review_move(project, DEFAULTS.replace("NCCL_DEBUG", "LOG_LEVEL")).findings
    assert proof(finding)[1:] == [
        "Before the change, at `setup.sh:1`: This line.",
        "A search for `NCCL_DEBUG` in the repository at head finds nothing.",
    ]


@pytest.mark.parametrize(("parent", "shown"), [("warmup_steps: 10\n", 0), ("seed: 1\n", 1)])
def test_a_setting_that_a_config_inherits_is_not_lost(project, server, parent, shown):
    place = {"path": "run.yaml", "line": 2, "code": "lr: 2"}
    server.script("review", submit(problems=[LOST | {"message": "`warmup_steps` is no longer set.", "place": place}]))
    search = call("search", text="warmup_steps", within="run.yaml")
    server.script("verify", search, verdict("confirmed", place, observations=[1]))
    before = {"base.yaml": parent, "run.yaml": "defaults: base.yaml\nlr: 1\nwarmup_steps: 10\n"}
    assert len(project.review(before, {"run.yaml": "defaults: base.yaml\nlr: 2\n"}, *FLAGS).findings) == shown
    assert shown or "`run.yaml` inherits `warmup_steps: 10 # base.yaml:1`" in server.results("verify")[1]


def test_a_script_that_lacks_a_package_proves_nothing(project, server, sandbox):
    server.script("review", submit(problems=[DROPS_A_BATCH]))
    server.script("verify", call("run_script", code="import not_installed"), verdict("confirmed", observations=[1]))
    assert review_floored(project).findings == []
    assert "its failure shows nothing" in server.results("verify")[0]


@pytest.mark.parametrize(
    ("within", "elsewhere", "shown"),
    [("tests", "", 1), ("docs", "", 0), ("tests", "count_batches(5, 2)\n", 0)],
    ids=["no test has it", "not the tests", "other tests have it"],
)
def test_a_missing_test_needs_a_search_of_the_tests(project, server, within, elsewhere, shown):
    untested = DROPS_A_BATCH | {"message": "No test calls `count_batches`.", "kind": "untested"}
    server.script("review", submit(problems=[untested]))
    search = call("search", text="count_batches", within=within)
    server.script("verify", search, verdict("confirmed", FLOOR, observations=[1]))
    files = {"tests/test_other.py": "A = 1\n", "docs/a.md": "A\n", "pkg/test_more.py": elsewhere}
    findings = review_floored(project, files=files).findings
    assert [finding["severity"] for finding in findings] == ["note"] * shown


@pytest.mark.parametrize(
    ("run", "why"),
    [
        (None, "a claim about `mdformat` needs a run of `mdformat`"),
        (call("search", text="mdformat"), "a claim about `mdformat` needs a run of `mdformat`"),
        (call("run_linter", tool="mdformat", path="README.md"), "`mdformat` ran and does not object to these lines"),
    ],
    ids=["no run", "a search in its place", "the run disagrees"],
)
def test_what_mdformat_does_cannot_be_invented(project, server, run, why):
    server.script("review", submit(problems=[UNPADS]))
    runs = [run] if run else []
    server.script("verify", *runs, verdict("confirmed", ROW, observations=[1] * len(runs)))
    outcome = project.review(WITH_MDFORMAT, {"README.md": TABLE}, *FLAGS)
    assert outcome.findings == []
    assert outcome.report["dismissed"][0]["reason"] == f"not confirmed: its evidence does not hold: {why}"


def test_a_claim_that_mdformat_s_run_bears_out_is_reported_with_its_output(project, server):
    row = ROW | {"code": "| small | 1 |"}
    server.script("review", submit(problems=[UNPADS | {"message": "mdformat pads this row.", "place": row}]))
    server.script(
        "verify", call("run_linter", tool="mdformat", path="README.md"), verdict("confirmed", observations=[1])
    )
    (finding,) = project.review(WITH_MDFORMAT, {"README.md": TABLE.replace("1    |", "1 |")}, *FLAGS).findings
    assert "| small | 1    |" in finding["evidence"][-1]["output"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("`NCCL_DEBUG` is no longer set.", ["NCCL_DEBUG"]),
        ("The NCCL_DEBUG variable from the old script has been dropped.", ["NCCL_DEBUG"]),
        ('The move drops `env["LOG_LEVEL"] = default_level`.', ["LOG_LEVEL"]),
        ("`build` doesn't call `model.eval()`.", ["eval"]),
        ("Missing `--max-steps`, so it never ends.", ["max-steps"]),
        ("`seed` isn't passed to `make_loader`.", ["seed"]),
        ("It is missing the call to `optimizer.zero_grad()`.", ["zero_grad"]),
        ("The last tokens are dropped, since `seq_len` is floored.", []),
        ("`count_batches` drops the last batch.", []),
        ("With `drop_last` the final samples are dropped.", []),
        ("`rank` is not a device index.", []),
    ],
)
def test_which_names_a_claim_says_are_missing(text, names):
    assert names_said_to_be_missing(text, []) == names


def test_which_tools_a_claim_is_about():
    assert tools_named("Ruff and `black --check` disagree with mdformat.") == ["ruff", "black", "mdformat"]
    assert tools_named("A black image, ruff.toml, .mdformat.toml and a scruffy tools/ruff/ folder.") == []
