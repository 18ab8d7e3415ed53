import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import jsonschema
import pytest

from reviewer.settings.loading import parse_settings

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(page for page in (ROOT / "docs").glob("*.md") if page.name != "rules.md")]
SETTINGS = [text for page in PAGES for text in re.findall(r"```toml\n(.*?)```", page.read_text(), re.DOTALL)]
SCHEMA = json.loads((ROOT / "docs" / "settings.schema.json").read_text())


def test_generated_pages_are_current():
    done = subprocess.run(
        [sys.executable, ROOT / "scripts/generate_docs.py", "--check"], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("text", SETTINGS, ids=lambda text: text.partition("\n")[0])
def test_settings_in_the_docs_load_and_match_the_schema(text):
    parse_settings(text.encode(), "reviewer.toml")
    jsonschema.validate(tomllib.loads(text), SCHEMA)


@pytest.mark.parametrize("settings", [{"fail_on": "never"}, {"rules": {"torch-load": "loud"}}, {"copies": {"map": 3}}])
def test_schema_refuses_wrong_settings(settings):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(settings, SCHEMA)


def test_links_lead_to_pages_and_headings_that_exist():
    broken = []
    for page in [*PAGES, ROOT / "CONTRIBUTING.md", ROOT / "SECURITY.md"]:
        for path, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / path if path else page
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor and target.exists() else []
            anchors = {"", *(re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings)}
            broken += [] if target.exists() and anchor in anchors else [f"{page.name}: {path}#{anchor}"]
    assert broken == []


def test_the_architecture_names_every_folder():
    page = (ROOT / "docs" / "architecture.md").read_text()
    folders = {
        file.parent.relative_to(ROOT) for top in ("reviewer", "rules") for file in (ROOT / top).glob("*/**/*.py")
    }
    names = {f"{folder.as_posix()}/`".replace("reviewer/semantics/", "semantics/") for folder in folders}
    assert sorted(name for name in names if name not in page) == []


def test_the_rule_in_the_guide_for_contributors_works(project):
    (code,) = re.findall(r"```python\n(.*?) *```", (ROOT / "CONTRIBUTING.md").read_text(), re.DOTALL)
    project.write({"reviewer.toml": 'custom-rules = "ours"', "ours/loops.py": code})
    outcome = project.run("rules", "test", "--trust-repo")
    assert outcome.status == 0, outcome.out + outcome.err
    audit = project.audit({"a.py": "class A: ...\nfor a in A: ..."}, "--trust-repo", "--select", "loop-over-class")
    assert audit.places == [("loop-over-class", "a.py", 2)]
