import textwrap

import pytest

from reviewer.engine.jobs import Options, job_for
from reviewer.engine.pipeline import run
from reviewer.engine.review import Review
from reviewer.repo.edits import fixed_files, whole_fix
from reviewer.repo.snapshot import Snapshot

OLD = '''\
def restore(loader, folder, rank):
    """Resume."""
    path = Path(folder) / f"loader_{rank}.pt"
    if not path.exists():
        logger.warning("No state, so starting afresh")
        return loader
    state = torch.load(path)
    seen = state["seen"] * loader.batch_size
    loader.load_state_dict(state["loader"], skip=seen)
    loader.sampler.set_epoch(state["epoch"], seed=state["seed"] + rank, shuffle=loader.shuffle)
    return loader
'''
NEW = OLD.replace("load(path)", "load(path, weights_only=True)")
GUARDED = OLD.replace("    seen =", "    if not state:\n        return loader\n    seen =")


def snapshot(files):
    return Snapshot.of({path: text.encode() for path, text in files.items()})


def as_method(code):
    return "class Resumer:\n" + textwrap.indent(code, "    ")


@pytest.fixture
def review(analyser):
    def findings(before, written):
        base, head = snapshot(before), snapshot(before | written)
        return run(
            Review(job_for(head, base, base, Options(select=["missed-copy"], profile="assertive")), analyser)
        ).findings

    return findings


def test_the_stale_lines_are_the_location_and_the_edit_is_the_cause(review):
    (finding,) = review(dict.fromkeys(["a.py", "b.py", "c.py"], OLD), {"a.py": NEW})
    assert [(one.location.path, one.location.line) for one in finding.occurrences] == [("b.py", 7), ("c.py", 7)]
    assert (finding.severity, finding.suspected, finding.cause.path, finding.cause.line) == (
        "warning",
        False,
        "a.py",
        7,
    )


@pytest.mark.parametrize("edited", [NEW, GUARDED])
@pytest.mark.parametrize(
    "restyle",
    [
        str,
        as_method,
        lambda code: code.replace("def restore", "def resume").replace("\n", "\r\n"),
        lambda code: (
            "\ufeff" + code.replace('["seen"] * loader.batch_size', "[\n'seen'\n] * loader.batch_size  # so far")
        ),
    ],
)
def test_the_fix_makes_the_same_edit_in_a_sibling_of_another_style(review, edited, restyle):
    before = {"a.py": OLD, "b.py": restyle(OLD)}
    (finding,) = review(before, {"a.py": edited})
    assert not finding.suspected
    assert fixed_files(snapshot(before), [whole_fix(finding)]) == {"b.py": restyle(edited).encode()}


def test_a_sibling_that_already_differed_is_suspected_and_gets_the_same_edit(review):
    old, new = (code.replace("    path =", "    barrier()\n    path =") for code in (OLD, NEW))
    before = {"a.py": OLD, "b.py": old}
    (finding,) = review(before, {"a.py": NEW})
    assert finding.suspected
    assert fixed_files(snapshot(before), [whole_fix(finding)]) == {"b.py": new.encode()}


@pytest.mark.parametrize(
    ("old", "new", "suspected"),
    [
        ("* loader", "// loader", False),
        ('state["epoch"]', 'state["epoch"] + 1', False),
        ("not path.exists()", "path.exists()", False),
        ("load(path)", "load(path, map_location=rank)", True),
        ('state["seen"] * loader.batch_size', 'state["seen"].sum() * loader.batch_size', True),
        (", skip=seen", "", True),
        ("skip=seen", "skip=rank", True),
        ("skip=seen", "skip=seen, strict=False", True),
    ],
)
def test_an_edit_that_changes_an_operand_is_only_suspected(review, old, new, suspected):
    (finding,) = review({"a.py": OLD, "b.py": OLD}, {"a.py": OLD.replace(old, new)})
    assert finding.suspected == suspected


def test_a_sibling_in_the_same_file(review):
    twin = OLD.replace("def restore", "def resume")
    (finding,) = review({"a.py": OLD + twin}, {"a.py": NEW + twin})
    assert (finding.location.symbol, finding.location.line) == ("resume", 18)


def test_the_other_branch_of_one_function_is_suspected(review):
    def branches(first, second):
        one, other = (textwrap.indent(code.partition('"""\n')[2], "    ") for code in (first, second))
        return f"def restore(loader, folder, rank):\n    if rank:\n{one}    else:\n{other}"

    (finding,) = review({"a.py": branches(OLD, OLD)}, {"a.py": branches(NEW, OLD)})
    assert (finding.suspected, finding.location.line) == (True, 17)


def test_no_fix_where_the_edit_moved_the_lines_after_it(review):
    wrapped = OLD.replace("    loader.load_state", "    if seen:\n        loader.load_state")
    (finding,) = review({"a.py": OLD, "b.py": OLD}, {"a.py": wrapped})
    assert finding.fix is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Resume.", "Go on."),
        ("state = torch.load(path)", "state: dict = torch.load(\n        path,\n    )  # all of it"),
        ("starting afresh", "beginning again"),
        ("logger.warning", "logger.info"),
        ("    seen =", "    print(state)\n    seen ="),
        ("path", "file"),
        ("rank):", "rank: int) -> Loader:"),
        ("torch.load(path)", "read_state(path)"),
        ("load(path)", "load(path, mmap=mmap)"),
        ("loader.batch_size", "loader.batch_size * config['accumulation']"),
        ("loader.batch_size", "self.config.global_batch"),
    ],
)
def test_cosmetic_edits_and_those_that_need_something_new_are_silent(review, old, new):
    assert review({"a.py": OLD, "b.py": OLD}, {"a.py": OLD.replace(old, new)}) == ()


def test_a_new_parameter_is_a_feature(review):
    edited = NEW.replace("rank):", "rank, strict=True):")
    assert review({"a.py": OLD, "b.py": OLD}, {"a.py": edited}) == ()


@pytest.mark.parametrize(
    "other",
    [
        {"third_party/b.py": OLD},
        {"legacy/b.py": OLD},
        {"tests/test_b.py": OLD},
        {"b.py": f"# Forked from a.py to read old checkpoints.\n{OLD}"},
        {"b.py": f"{OLD}", "reviewer.toml": '[copies.sources]\n"a.py" = ["b.py"]'},
        {"b.py": f"{OLD}", "reviewer.toml": '[copies.sources]\n"b.py" = ["a.py"]'},
        {"b.py": OLD.replace("load(path)", "load(path)  # reviewer: ignore[missed-copy] holds objects")},
        {"b.py": "def peek(path):\n    state = torch.load(path)\n    return state\n"},
        {"b.py": "def broken(:\n    state = torch.load(path)\n  '''"},
    ],
)
def test_places_that_are_no_stale_copy(review, other):
    assert review({"a.py": OLD} | other, {"a.py": NEW}) == ()


def test_a_sibling_that_was_edited_in_its_own_way_is_silent(review):
    own = OLD.replace("load(path)", "load(path, weights_only=False)")
    assert review({"a.py": OLD, "b.py": OLD}, {"a.py": NEW, "b.py": own}) == ()


def test_code_that_moved_to_a_new_function_is_silent(review):
    moved = OLD.replace("def restore", "def _restore") + NEW
    assert review({"a.py": OLD}, {"a.py": moved}) == ()


def test_support_for_one_more_option_is_only_suspected(review):
    old = OLD.replace("not path.exists()", 'not path.exists() or loader.mode == "fresh"')
    (finding,) = review({"a.py": old, "b.py": old}, {"a.py": old.replace('== "fresh"', 'in ("fresh", "new")')})
    assert finding.suspected


def test_half_of_an_edit_is_only_suspected_and_has_no_fix(review):
    before = {"a.py": OLD, "b.py": OLD.replace("* loader.batch_size", "* 8")}
    (finding,) = review(before, {"a.py": NEW.replace("* loader", "// loader")})
    assert (finding.suspected, finding.fix) == (True, None)


def test_an_edit_that_uses_a_helper_from_the_same_change_is_only_suspected(review):
    twin = OLD.replace("def restore", "def resume")
    edited = "from lib import checked\n" + OLD.replace("load(path)", "load(checked(path))")
    (finding,) = review({"a.py": OLD + twin}, {"a.py": edited + twin})
    assert finding.suspected


def exporter(role, header="export(self, folder, remote)"):
    return f"""\
class {role.title()}:
    def {header}:
        weights = gather(self.{role}_net)
        os.makedirs(folder, exist_ok=True, mode=self.settings.folder_mode)
        self.tokenizer.save(folder, legacy_format=False)
        self.{role}_net.save(folder, weights)
        if remote is not None and self.rank == 0:
            store.makedirs(remote, exist_ok=True, retries=self.retries)
            store.copy(source=folder, target=remote)
        self.{role}_net.unload()
        barrier(self.group, timeout=self.settings.timeout)
        self.{role}_steps = 0
"""


@pytest.mark.parametrize(
    ("header", "lines"),
    [("export(self, folder, remote)", [9]), ("backup(self, folder, remote)", []), ("export(self, remote)", [])],
)
def test_the_same_method_of_another_class_need_share_only_half(review, header, lines):
    before = {"a.py": exporter("student"), "b.py": exporter("teacher", header)}
    findings = review(before, {"a.py": before["a.py"].replace("target=remote", "target=remote, overwrite=True")})
    assert [(one.location.line, one.suspected) for one in findings] == [(line, True) for line in lines]
