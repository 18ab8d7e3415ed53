import pytest

from tests.support.samples import CLEAN, ONLY_LOADS, UNSAFE, load_at

WAIVER = "# reviewer: ignore[torch-load] we wrote this file"
WITH_DEBT = ("--select", "torch-load,unused-waiver")


@pytest.mark.parametrize(
    "code",
    [
        f"torch.load(p)  {WAIVER}\n",
        f"{WAIVER}\ntorch.load(p)\n",
        f"{WAIVER}\n# and the reason runs on\ntorch.load(p)\n",
        f"torch.load(\n    p,\n)  {WAIVER}\n",
        "torch.load(p)  # noqa: S614  # reviewer: ignore[divisibility, torch-load] we wrote this file\n",
    ],
)
def test_waiver_dismisses_with_its_reason(project, code):
    outcome = project.audit({"a.py": code}, *WITH_DEBT)
    assert (outcome.status, outcome.findings) == (0, [])
    assert outcome.report["dismissed"][0]["reason"].endswith("we wrote this file")


@pytest.mark.parametrize(
    ("code", "line"),
    [
        (f"x = 1  {WAIVER}\ntorch.load(p)\n", 2),
        (f"{WAIVER}\n\ntorch.load(p)\n", 3),
        (f'torch.load(p, "{WAIVER}")\n', 1),
        ("torch.load(p)  # reviewer: ignore[divisibility] another rule\n", 1),
    ],
)
def test_what_is_no_waiver_for_the_finding(project, code, line):
    assert project.audit({"a.py": code}, *ONLY_LOADS).places == [load_at("a.py", line)]


def test_added_waiver_is_listed_and_an_old_one_is_not(project):
    old = f"torch.load(p)  {WAIVER}\n"
    report = project.review({"a.py": old}, {"a.py": f"torch.load(q)  {WAIVER}\n{old}"}, *ONLY_LOADS).report
    assert [(notice["kind"], notice["line"]) for notice in report["notices"]] == [("waiver", 1)]


def test_removing_a_waiver_makes_the_finding_new(project):
    before = {"a.py": f"{UNSAFE.rstrip()}  {WAIVER}\n"}
    assert project.review(before, {"a.py": UNSAFE}, *ONLY_LOADS).places == [load_at("a.py")]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"x = 1  {WAIVER}\n", "x = 1\n"),
        (f"if x:\n    {WAIVER}\n    y = 1\n", "if x:\n    y = 1\n"),
        (f"x = 1  # noqa: E501  {WAIVER}\n", "x = 1  # noqa: E501\n"),
        (f"x = 1  {WAIVER}  # type: ignore\n", "x = 1  # type: ignore\n"),
    ],
)
def test_unused_waiver_is_reported_and_fix_removes_it_alone(project, before, after):
    assert [place[0] for place in project.audit({"a.py": before}, *WITH_DEBT).places] == ["unused-waiver"]
    assert project.audit({}, *WITH_DEBT, "--fix").findings == []
    assert (project.root / "a.py").read_text() == after


@pytest.mark.parametrize("rule", ["divisibility", "model", "missed-copy"])
def test_waiver_for_what_did_not_run_is_not_called_unused(project, rule):
    files = {"a.py": f"{CLEAN}x = 1  # reviewer: ignore[{rule}] fine\n"}
    assert project.audit(files, "--select", "torch-load,unused-waiver,missed-copy").findings == []


def test_misspelt_waiver_names_the_nearest_rule_and_is_kept(project):
    (finding,) = project.audit({"a.py": "x = 1  # reviewer: ignore[torch_lod] fine\n"}, *WITH_DEBT).findings
    assert "`torch-load`" in finding["message"]
    assert finding["fix"] is None


@pytest.mark.parametrize("text", [f"help: |\n  write {WAIVER}\n", f'help: "write {WAIVER}"\n'])
def test_text_inside_a_yaml_value_is_no_waiver(project, text):
    assert project.audit({"a.yaml": text}, *WITH_DEBT).findings == []


@pytest.mark.parametrize(
    "text",
    ["a: 1\na: 2  # reviewer: ignore[duplicate-key] x\n", "a: 1\na: |  # reviewer: ignore[duplicate-key] x\n  b\n"],
)
def test_yaml_comment_is_a_waiver(project, text):
    report = project.audit({"a.yaml": text}, "--select", "duplicate-key").report
    assert (report["findings"], len(report["dismissed"])) == ([], 1)


@pytest.mark.parametrize(
    ("code", "spelling"),
    [
        ("print(nothing)  # noqa: E501, F821 it is injected", "noqa: E501, F821"),
        ("print(nothing)  #NOQA", "NOQA"),
        ("# ruff: noqa\nprint(nothing)", "ruff: noqa"),
        ("# ruff: disable[F821]\nprint(nothing)", "ruff: disable[F821]"),
        ("step(1)  # type: ignore", "type: ignore"),
    ],
)
def test_added_comment_that_silences_a_tool_is_listed(project, code, spelling):
    old = "def step():\n    return old  # noqa: F821\n"
    report = project.review({"a.py": old}, {"a.py": f"{old}{code}\n"}, "--select", "ruff,call-signature").report
    assert report["findings"] == []
    assert [(notice["kind"], notice["line"], notice["text"]) for notice in report["notices"]] == [
        ("waiver", 3, f"The change silences ruff or ty in 1 place, with `# {spelling}`.")
    ]


def test_noqa_on_an_edited_line_or_in_a_string_is_not_added(project):
    before, after = {"a.py": "x = 1  # noqa: E501\n"}, {"a.py": 'y = "# noqa"\nx = 2  # noqa: E501\n'}
    assert project.review(before, after, *ONLY_LOADS).report["notices"] == []


@pytest.mark.parametrize("name", ["a.md", "a.mdx", "a.markdown"])
def test_markdown_waiver_counts_only_outside_code(project, name):
    waiver = "<!-- reviewer: ignore[stale-reference] soon -->"
    report = project.review(
        {}, {name: f"```\n{waiver}\n```\n\n{waiver}\n\n[a](gone.md)\n"}, "--select", "stale-reference"
    ).report
    assert (report["findings"], [notice["line"] for notice in report["notices"]]) == ([], [5])


@pytest.mark.parametrize("name", ["guide.md", "guide.markdown", "guide.mdx"])
def test_an_unused_waiver_is_found_in_any_markdown_file(project, name):
    outcome = project.audit({name: "Text <!-- reviewer: ignore[stale-reference] moved -->\n"})
    assert outcome.places == [("unused-waiver", name, 1)]
