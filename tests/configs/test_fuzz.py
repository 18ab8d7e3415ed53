"""Damaged input gets an answer or a refusal from every parser here, never a traceback."""

from random import Random

import pytest
import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from reviewer.checks.walkthrough.codeowners import owners_of, read_codeowners
from reviewer.configs.effects import config_effects
from reviewer.configs.references import references_in
from reviewer.core.errors import UnreadableError
from reviewer.repo.snapshot import Snapshot
from reviewer.syntax.source import Source
from reviewer.syntax.yaml import read_yaml
from tests.configs.checking import Checked
from tests.configs.composing import typed
from tests.configs.random_trees import hydra_tree, path_tree
from tests.configs.test_effects import change_of

PIECES = [
    *"\n\n  \t\r\x85\u2028\ufeffé:-[]{},#'\"|>?/.@$*!\\",
    *("\n  ", ": ", "- ", "&a ", "*a", "<<: ", "*shared", "!t ", "!!set ", "!!int ", "---\n", "? ", "???", "null"),
    *("${", "${..a}", "${a[0]}", "${model}", "$x.a", "../", "_self_", "_global_", "override ", "optional ", "**"),
    *("\ndefaults: ", "\nproducts:\n- a: 1\n", "\n_base_: c0.yaml\n", "# @package ", "_delete_: true"),
]
RULES = ("redundant-override", "broken-defaults", "broken-interpolation", "duplicate-key")


def noise(random, most):
    return "".join(random.choices(PIECES, k=random.randint(1, most)))


def damaged(random, text):
    for _ in range(random.randint(1, 2)):
        at = random.randint(0, len(text))
        text = text[:at] + noise(random, 2) + text[at + random.choice((0, 0, 1, 5)) :]
    return text


@pytest.mark.parametrize("seed", range(4))
def test_yaml_that_is_read_has_lines_inside_its_file(seed):
    random = Random(seed)
    for text in [*path_tree(random).values()] * 50:
        source = Source(damaged(random, text).encode())
        try:
            documents = read_yaml(source).documents
        except UnreadableError:
            continue
        for _, node in (found for document in documents for found in document.walk()):
            assert 1 <= node.line <= node.end_line <= len(source.lines), source.text
            assert isinstance(node.shown(), str)


@pytest.mark.parametrize("seed", range(2))
def test_damaged_yaml_that_both_read_means_what_it_means_to_omegaconf(seed):
    random, compared = Random(seed), 0
    for text in (damaged(random, text) for text in [*path_tree(random).values()] * 25):
        try:
            documents, real = read_yaml(Source(text.encode())).documents, OmegaConf.create(text)
        except (UnreadableError, yaml.YAMLError, OmegaConfBaseException, TypeError, ValueError):
            continue
        # What a tag means is up to the loader.
        if documents and documents[0].kind == "mapping" and "!" not in text:
            compared += 1
            assert typed(documents[0].plain()) == typed(OmegaConf.to_container(real)), text
    assert compared


@pytest.mark.parametrize("seed", range(12))
def test_damaged_trees_are_checked_and_their_fixes_leave_valid_yaml(seed, analyser):
    random = Random(seed)
    files = (path_tree if seed % 4 else hydra_tree)(random)
    edits = {path: damaged(random, files[path]) for path in random.sample(sorted(files), 3)}
    assert all(notice.path in edits for notice in config_effects(change_of(files, edits, analyser)))
    for rule in RULES:
        for text in (
            Checked(rule, analyser, {path: text.encode() for path, text in (files | edits).items()}).fixed().values()
        ):
            assert list(yaml.parse(text, yaml.CSafeLoader))


def test_a_reference_that_is_found_reads_back_as_itself():
    random = Random(0)
    found = [reference for _ in range(2000) for reference in references_in(noise(random, 8))]
    assert found
    assert all(list(references_in(f"${{{reference}}}")) == [reference] for reference in found)


def test_no_line_of_codeowners_hides_a_later_one_or_fails():
    random = Random(0)
    for _ in range(500):
        text = f"{noise(random, 5)} @one\n/ours/ @two\n"
        codeowners = read_codeowners(Snapshot.of({"CODEOWNERS": text.encode()}))
        assert owners_of("ours/a.py", codeowners) == ("two",)
        assert "two" not in owners_of("a/é.py", codeowners)
