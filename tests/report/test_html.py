"""The page is opened from disk in a real Chromium."""

import pytest
from playwright.sync_api import expect

from reviewer.core.findings import (
    NOWHERE,
    Edit,
    Evidence,
    Finding,
    Fix,
    Gate,
    Location,
    Recipe,
    Report,
    Severity,
    Skipped,
)
from reviewer.engine.jobs import Options, job_for
from reviewer.engine.review import Review
from reviewer.repo.snapshot import Snapshot
from reviewer.report import html

MARKUP = "</script><img src=x onerror=document.title='run'><!--<script>"
BAD_DEVICE = "import torch\ntorch.cuda.set_device(torch.distributed.get_rank())\n"


@pytest.fixture
def show_report(show, analyser):
    def open_report(report, files):
        tree = Snapshot.of({path: text.encode() for path, text in files.items()})
        return show(html.render(report, Review(job_for(tree, None, tree, Options()), analyser)))

    return open_report


def finding(path, message, rule="rank-as-device", severity=Severity.WARNING, line=1, **rest):
    return Finding(rule, severity, Location(path, line, line), message, **rest)


def test_an_audit_shows_its_finding_in_its_source(project, show):
    project.write({"train.py": BAD_DEVICE})
    page = show(project.run("audit", "--format", "html", "--select", "rank-as-device", "--fail-on", "warning").out)
    expect(page.locator("h1")).to_have_text("Audit of project")
    expect(page.locator(".verdict")).to_contain_text("Gate failed")
    page.click(".finding summary")
    expect(page.locator("tr.marked td")).to_have_text(["2", BAD_DEVICE.splitlines()[1]])


def test_a_folded_finding_shows_its_first_sentence(show_report):
    page = show_report(Report((finding("a.py", "Version 2.6 of `a. b` fails. Pin it."),)), {})
    expect(page.locator(".message")).to_have_text("Version 2.6 of a. b fails.", use_inner_text=True)
    page.click(".finding summary")
    expect(page.locator(".message")).to_have_text("Version 2.6 of a. b fails. Pin it.", use_inner_text=True)


def test_an_incomplete_report_with_no_findings_says_so(show_report):
    page = show_report(Report(skipped=(Skipped("a.py", "it is not text"),), gate=Gate(complete=False)), {})
    expect(page.locator(".verdict")).to_have_text("Gate passed, incomplete")
    expect(page.locator("main")).to_have_text("No findings.")
    page.click("text=Not checked")
    expect(page.locator(".remark")).to_contain_text("it is not text")


def test_the_heat_map_and_the_filters_narrow_the_list(show_report):
    fix = Fix("Mend it", (Edit("b/x.py", 1, 1, "y = 2\n"),), safe=True)
    findings = (
        finding("a/x.py", "Shared.", severity=Severity.ERROR, also=(finding("b/y.py", "Shared."),)),
        finding("b/x.py", "Mendable.", "ruff:F401", fix=fix),
        finding("b/x.py", "Old.", status="existing"),
        Finding("check:title", Severity.WARNING, NOWHERE, "Untitled."),
    )
    page = show_report(Report(findings), {"b/x.py": "y = 1\n"})
    listed = page.locator(".message")
    expect(page.locator(".heat.error")).to_have_count(1)
    page.get_by_title("1 place for rank-as-device in b;").click()
    expect(listed).to_have_text(["Shared."])
    expect(page.locator(".finding .path")).to_have_text("b/y.py:1")
    page.click("text=Clear")
    expect(listed).to_have_count(4)
    page.get_by_label("Status").select_option("existing")
    expect(listed).to_have_text(["Old."])
    page.click(".tile.passed")
    page.click(".finding summary")
    expect(page.locator(".diff td:not(.line)")).to_have_text(["y = 1", "y = 2"])
    page.click("text=Clear")
    page.get_by_label("Search messages").fill("UNTITLED check")
    expect(page.locator(".finding")).to_contain_text("the whole change")


def test_style_lint_is_one_column_of_the_heat_map(show_report):
    rules = ("ruff:E501", "ruff:format", "mdformat", "pydocstyle:D400", "ruff:F821")
    page = show_report(Report(tuple(finding("a/x.py", f"Said by {rule}.", rule) for rule in rules)), {})
    expect(page.locator("th.rule")).to_have_text(["style lint", "ruff:F821"])
    page.get_by_title("4 places for style lint in a;").click()
    expect(page.locator(".message")).to_have_text([f"Said by {rule}." for rule in rules[:4]])


def test_source_text_stays_text(show_report):
    path = f"{MARKUP}/__proto__\udcff.py"
    found = finding(
        path,
        f"`{MARKUP}` {MARKUP}",
        evidence=(Evidence(MARKUP, "__proto__", 1), Evidence(MARKUP, output=MARKUP)),
        cause=Location("__proto__", 1, 1),
        fix=Fix(MARKUP, (Edit(path, 1, 1, f"{MARKUP}\n"),), safe=False),
    )
    report = Report((found,), gate=Gate(False, reasons=(f"{MARKUP}\u202e",)))
    page = show_report(report, {path: f"# {MARKUP} \u202e\n", "__proto__": f"{MARKUP}\n"})
    page.click(".finding summary")
    expect(page.locator(".message")).to_have_text(f"{MARKUP} {MARKUP}")
    expect(page.locator("tr.marked")).to_contain_text(f"# {MARKUP} \\u202e")
    expect(page.locator(".proof .code")).to_contain_text(MARKUP)
    expect(page.locator(".proof pre")).to_have_text(MARKUP)
    expect(page.locator(".verdict")).to_contain_text(f"{MARKUP}\\u202e")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_copies_are_shown_in_families_with_their_drift_side_by_side(show_report):
    code = "".join(f"step_{number} = {number}\n" for number in range(30))
    files = {
        "reviewer.toml": '[copies.sources]\n"shared/a.py" = ["one/a.py", "two/a.py", "gone/a.py"]\n',
        "shared/a.py": code,
        "one/a.py": f"# This file is copied from shared/a.py.\n{code}",
        "two/a.py": "# Do not edit.\n" + code.replace("= 7", f"= {MARKUP}"),
        "one/b.py": code,
        "two/b.py": code + "extra = 1\n",
        "other/b.py": code.replace("step", "unrelated"),
    }
    page = show_report(Report(), files)
    page.click("nav >> text=Copies")
    expect(page.locator(".choice .name")).to_have_text(["a.py", "b.py"])
    expect(page.locator(".copy .badge")).to_have_text(["1 line", "no copy", "same"])
    expect(page.locator(".removed, .added")).to_have_text(["8", "step_7 = 7", "9", f"step_7 = {MARKUP}"])
    page.click(".choice >> text=b.py")
    expect(page.locator(".copy > summary .path")).to_have_text(["two/b.py"])


def test_configs_show_their_ancestors_overrides_and_heirs(show_report):
    files = {
        "base.yaml": "optim: {lr: 0.1, name: adam}\n",
        "large.yaml": "defaults: base.yaml\noptim: {lr: 0.2, name: adam}\nown: 1\n",
        "larger.yaml": "defaults: large.yaml\n",
        "loop_a.yaml": "defaults: loop_b.yaml\n",
        "loop_b.yaml": "defaults: loop_a.yaml\n",
        "alone.yaml": "x: 1\n",
    }
    page = show_report(Report(), files)
    page.click("nav >> text=Configs")
    expect(page.locator(".choice")).to_have_count(5)
    expect(page.locator(".lineage .link")).to_have_text(["large.yaml", "larger.yaml"])
    page.click(".link >> text=large.yaml")
    expect(page.locator(".listing td")).to_have_text(
        ["optim.lr", "0.2", "0.1", "base.yaml:1", "optim.name", '"adam"', "unchanged", "base.yaml:1"]
    )
    page.click(".choice >> text=loop_a")
    expect(page.locator(".pane h2")).to_have_text("loop_a.yaml")


def test_the_policy_stops_any_script_but_ours(browser, analyser):
    tree = Snapshot.of({})
    text = html.render(Report(), Review(job_for(tree, None, tree, Options()), analyser))
    page = browser.new_page()
    page.set_content(text.replace("<main>", "<script>document.title = 'run'</script><main>", 1))
    expect(page.locator("main")).to_have_text("No findings.")
    assert page.title() == "Audit · reviewer"
    page.close()


def test_thousands_of_findings_are_drawn_a_page_at_a_time(show_report):
    findings = tuple(finding(f"area{number % 50}/x.py", f"Fault {number}.") for number in range(5000))
    page = show_report(Report(findings), {})
    expect(page.locator(".finding")).to_have_count(100)
    page.click("text=Show more (4,900 left)")
    expect(page.locator(".finding")).to_have_count(200)
    page.click("text=Show all 50 areas")
    expect(page.locator(".heat")).to_have_count(50)
    page.get_by_label("Search messages").fill("4999")
    expect(page.locator(".message")).to_have_text(["Fault 4999."])


def test_the_page_follows_the_system_theme_until_it_is_switched(show_report):
    page = show_report(Report(), {})
    light, dark = "rgb(245, 246, 248)", "rgb(15, 18, 22)"
    expect(page.locator("body")).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", dark)
    page.click("#theme")
    expect(page.locator("body")).to_have_css("background-color", light)


def test_each_recipe_launches_is_broken_or_is_unknown(show_report):
    recipes = (
        Recipe("config", "a.yaml", state="launches", programs=("train.py",), schemas=("Training",)),
        Recipe("command", "run.sh", 3, "broken", fault=Evidence(MARKUP, "run.sh", 4)),
        Recipe("config", "b.yaml", reason="nothing loads it", setting=MARKUP),
    )
    page = show_report(Report(recipes=recipes), {})
    page.get_by_role("link", name="Recipes").click()
    expect(page.locator(".recipe .badge")).to_have_text(["broken", "unknown", "launches"])
    expect(page.locator(".count")).to_contain_text("1 of 2 configs and 1 of 1 command")
    page.locator(".tile.unknown").click()
    expect(page.locator(".recipe")).to_contain_text(f"Not checked: nothing loads it. To link it, set {MARKUP}")
