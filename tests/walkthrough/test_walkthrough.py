import pytest

from reviewer.checks.walkthrough import Walkthrough, walkthrough
from reviewer.checks.walkthrough.codeowners import owners_of, read_codeowners
from reviewer.core.findings import Report
from reviewer.engine.jobs import Options, commits_job, job_for, opened
from reviewer.engine.review import Review
from reviewer.repo.repository import Repository
from reviewer.repo.snapshot import Snapshot
from tests.support.project import Project


@pytest.fixture
def walk(analyser):
    """The walkthrough of a change held in memory, which has no history."""

    def of(before, after, **pull_request):
        base = Snapshot.of({path: text.encode() for path, text in before.items()})
        head = base.overlay({path: text and text.encode() for path, text in after.items()})
        return walkthrough(Review(job_for(head, base, base, Options()), analyser), Report(), **pull_request)

    return of


def of_last_commit(project, **pull_request):
    repository = Repository.find(project.root)
    with opened(commits_job(repository, repository.resolve("HEAD~"), repository.resolve("HEAD"), Options())) as review:
        return walkthrough(review, Report(), **pull_request)


def test_an_audit_has_no_walkthrough(analyser):
    tree = Snapshot.of({"a.py": b""})
    assert walkthrough(Review(job_for(tree, None, tree, Options()), analyser), Report()) == Walkthrough()


BEFORE = """\
LIMIT = 1
def same(): ...
def gone(): ...
class Model:
    def step(self):
        def inner():
            return 1
        self.x = 1
    def shrunk(self):
        a = 1
        return 2
"""
AFTER = """\
LIMIT = 2
def same(): ...
class Model:
    def step(self):
        def inner():
            return 2
        self.x = 1
    def shrunk(self):
        return 2

    def extra(self): ...
class New:
    def member(self): ...
if __name__ == "__main__":
    usage = "run me"
"""


def test_definitions_are_named_at_the_level_that_a_reader_cares_about(walk):
    (area,) = walk({"pkg/m.py": BEFORE}, {"pkg/m.py": AFTER}).areas
    assert [(item.how, item.name) for item in area.definitions] == [
        ("changed", "LIMIT"),
        ("changed", "Model.step"),
        ("changed", "Model.shrunk"),
        ("added", "Model.extra"),
        ("added", "New"),
        ("removed", "gone"),
    ]


def test_a_file_that_no_longer_parses_has_not_lost_its_definitions(walk):
    (area,) = walk({"m.py": BEFORE}, {"m.py": "def (\n"}).areas
    assert (area.paths, area.definitions) == (("m.py",), ())


def test_config_values_are_compared_by_meaning(walk):
    before = {"conf/a.yml": "optim:\n  lr: 1e-4\n  name: adam\nseed: 1\n", "conf/broken.yaml": "a: 1\n"}
    after = {
        "conf/a.yml": "# tuned\noptim: {lr: 0.0001, name: lion}\nlayers: [1, 2]\n",
        "conf/broken.yaml": "a: [\n",
        "conf/new.yaml": "b: 1\n",
    }
    (area,) = walk(before, after).areas
    assert [(value.key, value.before, value.after) for value in area.values] == [
        ("optim.name", '"adam"', '"lion"'),
        ("layers", None, "[1, 2]"),
        ("seed", "1", None),
    ]


def test_a_recipe_is_one_area_and_the_largest_comes_first(walk):
    before = {"all/recipes/esm/requirements.txt": "torch\n", "all/recipes/esm/train.py": "a = 1\n"}
    after = {"all/recipes/esm/train.py": "a = 2\n", "all/recipes/esm/data/load.py": "b = 1\n", "a/x.md": "x\n"}
    areas = walk(before, after).areas
    assert [(area.name, area.added, area.removed) for area in areas] == [("all/recipes/esm", 2, 1), ("a", 1, 0)]


def test_src_is_no_area_even_with_a_dockerfile(walk):
    areas = walk({"src/Dockerfile": "FROM a\n"}, {"src/pkg/launch/deep/a.py": "a = 1\n"}).areas
    assert [area.name for area in areas] == ["src/pkg/launch"]


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ({"a.sh": "x\n"}, 1),
        ({"uv.lock": "x\n" * 5000}, 1),
        ({"a.sh": "x\n" * 60}, 2),
        ({f"copy{number}/a.sh": "x\n" * 60 for number in range(9)}, 2),
        ({"README.md": "x\n" * 600}, 2),
        ({"a.sh": "x\n" * 200}, 3),
        ({"a.sh": "x\n" * 600}, 4),
        ({"a.sh": "x\n" * 5000}, 5),
    ],
)
def test_effort_follows_what_there_is_to_read(walk, after, expected):
    assert walk({}, after).effort == expected


@pytest.mark.parametrize(
    ("title", "paths", "labels"),
    [
        ("fix(data)!: drop the old format", ["a.sh", "README.md"], ("breaking-change", "bug")),
        ("[esm] Add a sampler", ["a.sh", "requirements-dev.txt"], ("enhancement", "dependencies")),
        ("[Bug][moe] The bias is doubled", ["a.sh"], ("bug",)),
        ("Add more tests", ["tests/test_a.py"], ("tests",)),
        ("Fixture names", ["README.md", ".github/workflows/ci.yml"], ("ci", "documentation")),
    ],
)
def test_labels(walk, title, paths, labels):
    assert walk({}, dict.fromkeys(paths, "x\n"), title=title).labels == labels


CODEOWNERS = """\
# Everything else
*   @org/all
*.md @writer docs@example.invalid  # not @this
/top/ @top
logs @logs
shallow/* @shallow
a/**/z.py @deep
with\\ space/ @space
[x].py @bracket
/top/free.py
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_codeowners_follows_githubs_rules(encoding, newline):
    text = CODEOWNERS.replace("\n", newline).encode(encoding)
    codeowners = read_codeowners(Snapshot.of({".github/CODEOWNERS": text, "CODEOWNERS": b"* @ignored"}))
    expected = {
        "x.py": ("org/all",),
        "b/c.md": ("writer", "docs@example.invalid"),
        "top/b/c.py": ("top",),
        "b/top/c.py": ("org/all",),
        "b/logs/c/d": ("logs",),
        "shallow/c.py": ("shallow",),
        "shallow/b/c.py": ("org/all",),
        "a/z.py": ("deep",),
        "a/b/c/z.py": ("deep",),
        "with space/c.py": ("space",),
        "[x].py": ("bracket",),
        "top/free.py": (),
    }
    assert {path: owners_of(path, codeowners) for path in expected} == expected


def test_owners_come_from_the_base_and_leave_out_the_author_and_bots(walk):
    before = {"CODEOWNERS": "* @Author @org/team @release-bot @abbot\n"}
    reviewers = walk(before, {"CODEOWNERS": "* @friend\n"}, author="author").reviewers
    assert [(item.name, item.reason) for item in reviewers] == [
        ("org/team", "owns 1 changed file"),
        ("abbot", "owns 1 changed file"),
    ]


@pytest.fixture
def with_history(project, monkeypatch):
    def commit_as(name, email, message, *paths):
        monkeypatch.setenv("GIT_AUTHOR_NAME", name)
        monkeypatch.setenv("GIT_AUTHOR_EMAIL", email)
        project.commit(dict.fromkeys(paths, f"# {message!r}\n"), message)

    ours = "odd [name]*.py"
    commit_as("founder", "founder@example.invalid", "Start (#1)", ours, "b.py")
    commit_as("Expert Name", "7+expert@users.noreply.github.com", "Tune the loader (#2)", ours)
    commit_as("sweeper", "sweeper@example.invalid", "Reformat (#3)", ours, *(f"s{number}.py" for number in range(40)))
    commit_as("pre-commit-ci[bot]", "ci@example.invalid", "Autofix (#4)", ours)
    project.git("checkout", "-qb", "topic")
    commit_as("author", "old-address@example.invalid", "Seed it", ours, "b.py")
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--no-ff", "topic", "-m", "Merge pull request #5 from fork/topic\n\nSeed the loader")
    commit_as("stranger", "stranger@example.invalid", "Elsewhere (#6)", "b.py")
    commit_as("author", "author@example.invalid", "fix: the loader", ours)
    return project


def test_history_gives_reviewers_and_related_pull_requests(with_history):
    found = of_last_commit(with_history)
    assert [item.name for item in found.reviewers] == ["expert", "sweeper"]
    assert [(item.number, item.title) for item in found.related] == [(2, "Tune the loader"), (5, "Seed the loader")]
    assert found.related[0].paths == ("odd [name]*.py",)
    assert found.labels == ("bug",)
    assert [item.name for item in of_last_commit(with_history, author="Expert").reviewers] == ["sweeper"]


def test_an_owner_is_not_suggested_again_under_the_name_in_their_commits(project, monkeypatch):
    project.commit({"CODEOWNERS": "* @owner\n"})
    with monkeypatch.context() as patch:
        patch.setenv("GIT_AUTHOR_NAME", "Full Name")
        patch.setenv("GIT_AUTHOR_EMAIL", "owner@example.invalid")
        project.commit({"a.sh": "one\n"})
    project.commit({"a.sh": "two\n"})
    assert [item.name for item in of_last_commit(project).reviewers] == ["owner"]


def test_the_cut_off_commit_of_a_shallow_clone_is_credited_with_nothing(with_history, tmp_path):
    with_history.git("clone", "-q", "--depth=2", with_history.root.as_uri(), tmp_path / "shallow")
    found = of_last_commit(Project(tmp_path / "shallow"))
    assert (found.reviewers, found.related, len(found.areas)) == ((), (), 1)
