"""What users rely on. A name may be added to the product and to these lists, but never taken from either."""

import json
import re
from pathlib import Path

import click
import msgspec
import pytest
import yaml

from reviewer.cli.commands import reviewer as root_command
from reviewer.core.findings import Usage
from reviewer.github.commands import Verb
from tests.support.project import reviewer

ROOT = Path(__file__).parents[2]
HOUSE_RULES = Path(__file__).with_name("house_rules.py").read_text()

REVIEWING = """
    -C --config --output --select --baseline --trust-repo --ai --token-ceiling --sandbox-python
    --provider=anthropic|bedrock|vertex|foundry
    --format=text|json|html|sarif|markdown|github|gitlab|rdjson
    --profile=chill|assertive --fail-on=error|warning|never
"""
WRITING = "--write-baseline --fix --unsafe-fixes --diff"
COMMANDS = {
    "": "--version",
    "diff": f"--base --head --staged {WRITING} {REVIEWING}",
    "audit": f"ARGUMENT --rev --all {WRITING} {REVIEWING}",
    "hook": f"ARGUMENT --claude-code {REVIEWING}",
    "github": f"--pr --dry-run {REVIEWING}",
    "init": "--action --claude-code --dry-run --yes -C",
    "replay": """
        ARGUMENT -n --commits -C --config --output --select --trust-repo --format=text|json|html --profile --fail-on
    """,
    "rules": "ARGUMENT --format=text|json -C --config --trust-repo",
    "config show": "ARGUMENT --rev -C --config",
}
SETTINGS = """
    profile=chill|assertive fail-on=error|warning|never allow-skipped exclude baseline custom-rules
    rules.*=off|note|warning|error paths.match paths.rules.*=off|note|warning|error paths.instructions
    copies.map copies.sources docstrings.convention=google|numpy|pep257 configs.parent-keys configs.variant-keys
    recipes.units recipes.required-files recipes.readme-mentions recipes.entry-points
    model.id model.token-budget model.call-budget model.time-budget model.can-block
    hooks.*.run hooks.*.description hooks.*.paths hooks.*.timeout hooks.*.required
    github.mode=automatic|on-request github.drafts github.max-comments github.diagram
    checks.title=off|warning|error checks.title-pattern checks.description checks.sign-off checks.tests
    checks.docstrings checks.min-docstring-percent checks.size checks.max-lines checks.one-thing
    checks.custom.*.instructions checks.custom.*.level=off|warning|error
"""
RULES = """
    argument-not-forwarded argument-order broken-defaults broken-interpolation call-signature config-missing-key
    config-target config-undeclared-read config-unknown-key copy-drift copy-paste divisibility docstring-list
    docstring-signature duplicate-entry duplicate-helper duplicate-key incomplete-enumeration license-header
    main-block-script makedirs-race mdformat missed-copy missing-f-prefix missing-return missing-sibling-guard
    none-check possibly-unbound private-attribute-write pydocstyle rank-as-device rank-guarded-collective
    recipe-import recipe-layout reduce-dtype redundant-override ruff stale-baseline stale-loop-variable
    stale-reference syntax-error torch-load undefined-attribute unresolved-import untracked-todo unused-waiver
"""
ACTION = """
    inputs.github-token inputs.config inputs.report-format inputs.anthropic-api-key inputs.anthropic-base-url
    inputs.provider
    inputs.token-ceiling inputs.sandbox inputs.sandbox-python inputs.python inputs.install inputs.cache
    outputs.passed outputs.complete outputs.errors outputs.warnings outputs.notes outputs.commit outputs.report
"""
COMMENT_COMMANDS = ("review", "full review", "pause", "resume", "resolve", "ignore", "docstrings", "tests", "help")
REPORT = {
    "": "version findings dismissed skipped notices usage gate",
    "findings": """
        rule severity status confidence verdict path line end_line message also evidence cause fingerprint fix
    """,
    "findings.also": "path line end_line fingerprint",
    "findings.evidence": "text path line",
    "findings.cause": "path line end_line",
    "findings.fix": "description safe edits copies",
    "findings.fix.edits": "path line end_line text",
    "findings.fix.copies": "path source",
    "dismissed": "rule path line message reason",
    "skipped": "path rule reason",
    "notices": "kind text path line details",
    "gate": "passed complete reasons",
}
USAGE = "model calls input_tokens output_tokens cache_read_tokens cache_write_tokens"
RULE_LIST = "version rules.id rules.severity rules.summary rules.manual"


def missing(promised, present):
    """`name=a|b` promises the name and those values."""
    words = (word.partition("=") for word in promised.split())
    wanted = {f"{name}{sign}{value}" for name, sign, values in words for value in values.split("|")}
    return sorted(wanted - set(present))


def dotted_keys(value, prefix=""):
    if isinstance(value, list):
        for item in value:
            yield from dotted_keys(item, prefix)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield prefix + key
            yield from dotted_keys(item, f"{prefix}{key}.")


def settings_keys(schema, definitions, key=""):
    yield key
    yield from (f"{key}={value}" for value in schema.get("enum", ()))
    same = [*schema.get("anyOf", ()), schema.get("items"), definitions.get(schema.get("$ref", "").rpartition("/")[2])]
    for inner in filter(None, same):
        yield from settings_keys(inner, definitions, key)
    for name, inner in (schema.get("properties", {}) | {"*": schema.get("additionalProperties")}).items():
        if inner:
            yield from settings_keys(inner, definitions, f"{key}.{name}".lstrip("."))


@pytest.mark.parametrize("name", COMMANDS)
def test_commands_and_flags(name):
    command = root_command
    for word in name.split():
        command = command.get_command(click.Context(command), word)
    present = set()
    for parameter in command.params:
        for flag in parameter.opts if isinstance(parameter, click.Option) else ["ARGUMENT"]:
            present |= {flag, *(f"{flag}={choice}" for choice in getattr(parameter.type, "choices", ()))}
    assert missing(COMMANDS[name], present) == []


def test_settings():
    """Another test holds the schema equal to the code."""
    schema = json.loads((ROOT / "docs/settings.schema.json").read_text())
    assert missing(SETTINGS, settings_keys(schema, schema["$defs"])) == []


def test_rule_ids():
    listed = json.loads(reviewer("rules", "--format", "json").out)
    assert missing(RULE_LIST, dotted_keys(listed)) == []
    assert missing(RULES, (rule["id"] for rule in listed["rules"])) == []


def test_the_action_and_the_hook():
    assert missing(ACTION, dotted_keys(yaml.safe_load((ROOT / "action.yml").read_text()))) == []
    assert set(COMMENT_COMMANDS) <= set(Verb)
    assert "reviewer" in [hook["id"] for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())]


def test_json_fields(project):
    before = {"reviewer.toml": '[copies.sources]\n"a.txt" = ["b.txt", "c.txt"]\n', "a.txt": "1", "b.txt": "1"}
    loads = "torch.load(a)\ntorch.load(b)  # reviewer: ignore[torch-load] ours\n"
    after = {"a.txt": "2", "b.txt": None, "io.py": loads, "old_io.py": loads, "broken.py": "def"}
    report = project.review(before | {"c.txt": "1"}, after, "--select", "torch-load,copy-drift").report
    promised = " ".join(f"{part}.{field}".lstrip(".") for part, fields in REPORT.items() for field in fields.split())
    assert (report["version"], missing(promised, dotted_keys(report))) == (1, [])
    assert missing(USAGE, msgspec.structs.asdict(Usage("model"))) == []


def test_python(project):
    make = "import torch as t\n\n\ndef make():\n    return t.ones(1, device='cuda')\n"
    before = {
        "reviewer.toml": 'custom-rules = "house"\n',
        "house/rules.py": HOUSE_RULES,
        "run.py": "def train(): ...\n",
        "steps.txt": "train\n",
    }
    after = {"run.py": "def fit(): ...\n", "make.py": make, "test_make.py": make, "empty.py": "# Soon\n", "a.bin": ""}
    report = project.review(before, after, "--trust-repo", "--select", "our-*").report

    assert {
        one["rule"]: (one["severity"], one["path"], one["line"], one["message"], one["cause"] and one["cause"]["path"])
        for one in report["findings"]
    } == {
        "our-fixed-device": (
            "error",
            "make.py",
            5,
            "error: t.ones is used in `return t.ones(1, device='cuda')`.",
            None,
        ),
        "our-empty-file": ("warning", "empty.py", 1, "It is empty.", None),
        "our-unknown-step": ("warning", "steps.txt", 1, "train is not defined.", "run.py"),
        "our-renamed-function": ("warning", "run.py", 1, "It was `def train(): ...`.", "run.py"),
    }
    device = report["findings"][0]
    assert (device["also"], device["evidence"]) == ([], [{"text": "1 call", "path": "make.py", "line": 4}])
    assert (device["fix"]["safe"], device["fix"]["edits"][0]["text"]) == (True, "    return t.ones(1, device=None)\n")
    assert report["skipped"] == [{"path": "a.bin", "reason": "it is compiled", "rule": "our-unknown-step"}]
    assert project.run("rules", "test", "--trust-repo").out == "6 examples of 4 rules: 0 failed.\n"


def test_the_house_rules_use_all_that_the_guide_promises():
    tables = (ROOT / "docs/writing-rules.md").read_text().partition("## The API")[2]
    first_cells = "".join(re.findall(r"^\|(.*?)\|", tables, re.MULTILINE))
    promised = set(re.findall(r"(?:`|self\.)(\w+)(?=[(=`])", first_cells))
    assert len(promised) > 40
    assert promised - set(re.findall(r"\w+", HOUSE_RULES)) == set()
