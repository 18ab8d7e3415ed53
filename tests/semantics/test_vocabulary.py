import pytest

from reviewer.semantics.vocabulary import Vocabulary, is_typo_of
from tests.support.programs import program_of


@pytest.mark.parametrize("word", ["warmp_steps", "warmupp_steps", "warmip_steps", "wamrup_steps", "warmupsteps"])
def test_one_slip_is_a_typo(word):
    assert is_typo_of(word, "warmup_steps")


@pytest.mark.parametrize(
    "pair", ["fc_1 fc_2", "norm norm2", "layer layers", "q_proj k_proj", "bos_id eos_id", "_size size", "lr lrr", "a a"]
)
def test_names_that_differ_by_design_are_not(pair):
    one, other = pair.split()
    assert not is_typo_of(one, other)
    assert not is_typo_of(other, one)


@pytest.mark.parametrize(
    ("files", "meant"),
    [
        ({"other.py": "max_stps_seen = 1"}, "max_steps"),
        ({"other.py": "max_stps = 1"}, None),
        ({"run.yaml": "max_stps: 1"}, None),
        ({"run.sh": "train --max-stps 1"}, None),
        ({"README.md": "Set `max_stps`."}, None),
    ],
)
def test_a_word_that_occurs_elsewhere_is_no_typo(files, meant, tmp_path, analyser):
    tree = program_of({"main.py": "print(args.max_stps)", **files}, tmp_path, analyser).tree
    assert tree.shared(Vocabulary).meant_by("max_stps", "main.py", [1], ["lr", "max_steps"]) == meant
