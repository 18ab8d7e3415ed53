"""Claims of the kinds that review bots have got wrong. The scripted model insists; the checks stop it."""

import pytest

from tests.model.messages_server import call, submit
from tests.model.scenes import CEILING, DROPS_A_BATCH, FLOOR, FLOORED, WAS, fix, proof, review_floored, verdict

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


def why_not(outcome):
    assert outcome.findings == []
    return outcome.report["dismissed"][0]["reason"].removeprefix("not confirmed: its evidence does not hold: ")


@pytest.mark.parametrize(
    ("absent", "why"),
    [
        (None, "`NCCL_DEBUG` stands at `launch.py:2`"),
        ({"name": "NCCL_DEBUG"}, "`NCCL_DEBUG` is not absent: it stands at `launch.py:2`"),
        ({"name": "NCCL_DEBUG=INFO"}, "what is absent must be one bare name"),
        ({"name": "NCCL_DEBUG", "within": ["other.py"]}, "covers neither the flagged lines nor a quote"),
        ({"name": "NCCL_DEBUG", "within": ["launch.py"], "lines": [16, 17]}, "unpack what `launch.py:2` sets"),
        ({"name": "NCCL_DEBUG", "within": ["launch.py"], "lines": [90, 99]}, "must be a run of lines in one file"),
        ({"name": "NCCL_DEBUG", "within": ["nowhere"]}, "there is no file in `nowhere`"),
        ({"name": "unrelated"}, "the claim does not speak of `unrelated`"),
    ],
)
def test_a_setting_that_is_set_15_lines_above_is_not_lost(project, server, absent, why):
    server.script("review", submit(problems=[LOST]))
    server.script("verify", verdict("confirmed", MOVED_FROM, MOVED_TO, absent=[absent] * bool(absent)))
    assert why in why_not(review_move(project))


def test_a_proposer_s_absence_is_searched_and_binds_the_verifier(project, server):
    server.script("review", submit(problems=[LOST | {"absent": [{"name": "NCCL_DEBUG"}]}]))
    server.script(
        "verify", verdict("confirmed", MOVED_FROM, {"path": "launch.py", "line": 2, "code": DEFAULTS.split("\n")[1]})
    )
    assert why_not(review_move(project)) == "`NCCL_DEBUG` is not absent: it stands at `launch.py:2`"
    assert "stands at `launch.py:2`" in server.results("review")[0]


def test_a_wrong_absence_goes_with_the_message_that_the_verifier_replaces(project, server):
    wrong = DROPS_A_BATCH | {"message": "`size` is gone, so a batch is lost.", "absent": [{"name": "size"}]}
    message = "The last batch is lost unless `batch_size` divides the samples."
    server.script("review", submit(problems=[wrong]))
    server.script("verify", verdict("confirmed", WAS, message=message))
    assert [finding["message"] for finding in review_floored(project).findings] == [message]
    assert "give a `message` without it" in server.requests[-1]["messages"][0]["content"][0]["text"]


def test_a_setting_that_really_is_lost_is_reported_with_the_search(project, server):
    server.script("review", submit(problems=[LOST | {"absent": [{"name": "NCCL_DEBUG"}]}]))
    server.script("verify", verdict("confirmed", MOVED_FROM, MOVED_TO))
    (finding,) = review_move(project, DEFAULTS.replace("NCCL_DEBUG", "LOG_LEVEL")).findings
    assert proof(finding) == [
        "Before the change, at `setup.sh:1`: This line.",
        "`NCCL_DEBUG` does not occur in the repository.",
    ]


def test_a_branch_may_lack_what_its_sibling_has(project, server):
    sibling = {"path": "load.py", "line": 3, "code": "return build(path, torch_dtype=dtype)"}
    place = {"path": "load.py", "line": 5, "code": "return build(path)"}
    message = "Weights load in float32, since this branch does not pass `torch_dtype`."
    absent = [{"name": "torch_dtype", "within": ["load.py"], "lines": [4, 5]}]
    server.script("review", submit(problems=[LOST | {"message": message, "place": place, "absent": absent}]))
    server.script("verify", verdict("confirmed", place), verdict("confirmed", sibling))
    code = (
        f"def load(path, dtype):\n    if path:\n        {sibling['code']}\n    # No torch_dtype.\n    {place['code']}\n"
    )
    (finding,) = project.review({}, {"load.py": code}, *FLAGS).findings
    assert "`torch_dtype` stands at `load.py:3`; if the claim holds even so, quote" in server.results("verify")[0]
    assert (finding["basis"], proof(finding)[1]) == (
        "shown",
        "`torch_dtype` does not occur in lines 4 to 5 of `load.py`.",
    )


@pytest.mark.parametrize(("parent", "shown"), [("warmup_steps: 10\n", 0), ("seed: 1\n", 1)])
def test_a_setting_that_a_config_inherits_is_not_lost(project, server, parent, shown):
    place = {"path": "run.yaml", "line": 2, "code": "lr: 2"}
    server.script("review", submit(problems=[LOST | {"message": "`warmup_steps` is no longer set.", "place": place}]))
    server.script("verify", verdict("confirmed", place, absent=[{"name": "warmup_steps", "within": ["run.yaml"]}]))
    before = {"base.yaml": parent, "run.yaml": "defaults: base.yaml\nlr: 1\nwarmup_steps: 10\n"}
    assert len(project.review(before, {"run.yaml": "defaults: base.yaml\nlr: 2\n"}, *FLAGS).findings) == shown
    assert shown or "`warmup_steps` stands at `base.yaml:1`" in server.results("verify")[0]


@pytest.mark.parametrize("quotes", [[], [FLOOR], [FLOOR, {"path": "other.py", "line": 1, "code": "SEED = 1"}]])
def test_the_flagged_line_and_an_unrelated_one_show_nothing(project, server, quotes):
    server.script("review", submit(problems=[DROPS_A_BATCH]))
    server.script("verify", verdict("confirmed", *quotes))
    assert why_not(review_floored(project, files={"other.py": "SEED = 1\n"})).startswith("the flagged lines alone")


def test_outside_knowledge_is_shown_as_an_assumption(project, server):
    server.script("review", submit(problems=[DROPS_A_BATCH]))
    server.script("verify", verdict("confirmed", FLOOR, assumptions=["The loader keeps a partial batch."]))
    (finding,) = review_floored(project).findings
    assert (finding["basis"], proof(finding)) == (
        "assumed",
        ["Assumed, not checked: The loader keeps a partial batch."],
    )


@pytest.mark.parametrize(
    ("script", "why"),
    [
        ("assert 11 == 10", "runs none of the repository's code"),
        ("assert '- 1' in open('batches.py').read()", "runs none of the repository's code"),
        ("import other\nassert '- 1' in open('batches.py').read()", "does not run `batches.py`"),
        ("import batches\nassert 11 == 10", "passes neither at base nor with a fix"),
        ("import batches, not_installed", "no run has the number 1"),
    ],
)
def test_a_script_that_fails_for_another_reason_proves_nothing(project, server, sandbox, script, why):
    server.script("review", submit(problems=[DROPS_A_BATCH]))
    server.script("verify", call("run_script", code=script), verdict("confirmed", WAS, observations=[1]))
    assert why in why_not(review_floored(project, files={"other.py": ""}))


def test_new_code_is_reproduced_by_its_fix_even_in_a_child_process(project, server, sandbox):
    child = "import batches; assert batches.count_batches(5, 2) == 3"
    script = call(
        "run_script", code=f"import subprocess, sys\nsubprocess.run([sys.executable, '-c', {child!r}], check=True)"
    )
    server.script("review", submit(problems=[DROPS_A_BATCH]))
    server.script("verify", script, *(verdict("confirmed", observations=[1], fix=one) for one in (None, fix(CEILING))))
    (finding,) = project.review({}, {"batches.py": FLOORED}, *FLAGS).findings
    assert "passes neither at base nor with a fix" in server.results("verify")[1]
    assert (finding["basis"], proof(finding)[-1]) == ("reproduced", "With the fix applied the script passes.")


@pytest.mark.parametrize(
    ("absent", "elsewhere", "shown"),
    [(1, "", 1), (0, "", 0), (1, "count_batches(5, 2)\n", 0)],
    ids=["no test has it", "no name", "other tests have it"],
)
def test_a_missing_test_needs_a_name_that_no_test_has(project, server, absent, elsewhere, shown):
    untested = DROPS_A_BATCH | {"message": "No test calls `count_batches`.", "kind": "untested"}
    server.script("review", submit(problems=[untested]))
    server.script("verify", verdict("confirmed", WAS, absent=[{"name": "count_batches", "within": ["tests"]}] * absent))
    findings = review_floored(project, files={"tests/test_other.py": "A = 1\n", "pkg/test_more.py": elsewhere}).findings
    assert [finding["severity"] for finding in findings] == ["note"] * shown


@pytest.mark.parametrize("assumptions", [[], ["mdformat writes compact tables."]])
def test_what_mdformat_does_cannot_be_invented_or_assumed(project, server, assumptions):
    server.script("review", submit(problems=[UNPADS]))
    hook = {"path": ".pre-commit-config.yaml", "line": 5, "code": "- id: mdformat"}
    server.script("verify", verdict("confirmed", ROW, hook, assumptions=assumptions))
    outcome = project.review(WITH_MDFORMAT, {"README.md": TABLE}, *FLAGS)
    assert why_not(outcome) == "`mdformat` ran and does not object to these lines"


def test_a_claim_that_mdformat_s_run_bears_out_is_reported_with_its_output(project, server):
    row = ROW | {"code": "| small | 1 |"}
    server.script("review", submit(problems=[UNPADS | {"message": "mdformat pads this row.", "place": row}]))
    server.script("verify", verdict("confirmed", row))
    (finding,) = project.review(WITH_MDFORMAT, {"README.md": TABLE.replace("1    |", "1 |")}, *FLAGS).findings
    assert "| small | 1    |" in finding["evidence"][-1]["output"]
