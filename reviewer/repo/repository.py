"""A git repository's commits, index and work tree as snapshots."""

import os
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from reviewer.core.errors import ReviewerError
from reviewer.repo.folder import disk_entry, is_generated
from reviewer.repo.git import Git, GitError
from reviewer.repo.snapshot import Entry, Kind, Snapshot, parents

_KINDS: dict[str, Kind] = {"100755": "executable", "120000": "link", "160000": "submodule"}
_USUAL_BASES = ("main", "master", "trunk", "develop")


class UnrelatedError(ReviewerError):
    """Two commits have no ancestor in common."""


class _Index(NamedTuple):
    """Git never compares `unwatched` (assume-unchanged) and `optional` (skip-worktree) files with the disk."""

    entries: dict[str, Entry]
    conflicts: set[str]
    unwatched: set[str]
    optional: set[str]


class Repository:
    """`root` is the work tree's top folder, or None for a bare repository."""

    def __init__(self, git: Git, root: Path | None) -> None:
        self.git = git
        self.root = root

    @classmethod
    def find(cls, directory: Path) -> "Repository | None":
        """The repository that holds a folder, if any."""
        git = Git(directory)
        try:
            in_work_tree = git.run("rev-parse", "--is-inside-work-tree").strip() == b"true"
        except GitError as error:
            if "dubious ownership" in str(error):
                raise ReviewerError(f"{error}; add it to git's safe.directory setting if you trust it") from None
            if "not a git repository" in str(error):
                return None
            raise
        if not in_work_tree:
            return cls(git, None)
        root = Path(git.ask("rev-parse", "--show-toplevel") or directory)
        # Git hands hooks these paths relative to where it starts them.
        for name in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"):
            if name in git.environment and (directory / git.environment[name]).exists():
                git.environment[name] = str((directory / git.environment[name]).resolve())
        return cls(Git(root, git.environment), root)

    def ignores(self, folder: Path) -> bool:
        """Whether a folder of the work tree is ignored and holds no tracked file."""
        if self.root is None or folder == self.root:
            return False
        # check-ignore takes no pathspec magic, not even "literal".
        plain = Git(self.root, self.git.environment)
        del plain.environment["GIT_LITERAL_PATHSPECS"]
        return plain.ask("check-ignore", "--", str(folder)) is not None

    def resolve(self, revision: str) -> str:
        """The commit that a revision names."""
        if commit := self.git.commit(revision):
            return commit
        raise ReviewerError(f"{revision!r} is not a commit in this repository; check the name or fetch it first")

    def merge_base(self, base: str, head: str) -> str:
        """Where two commits' histories part. A shallow clone that cannot prove it is an error, never a guess."""
        found = self.git.ask("merge-base", base, head)
        cut_off = set(self._commits_in("shallow"))
        if found and not (
            cut_off and cut_off & set(self.git.run("rev-list", base, head, f"^{found}").decode().split())
        ):
            return found
        if cut_off:
            raise ReviewerError("this clone is too shallow to hold the merge base; run `git fetch --unshallow`")
        raise UnrelatedError(f"{base[:12]} and {head[:12]} share no history; give a --base that the change grew from")

    def default_base(self) -> str | None:
        """The branch that work here is usually merged into."""
        names = ["origin/HEAD", *(f"origin/{name}" for name in _USUAL_BASES), *_USUAL_BASES]
        return next(filter(None, map(self.git.commit, names)), None)

    def main_branches(self) -> list[str]:
        """The full name of each remote's main branch, and of the local one."""
        prefixes = [*(f"refs/remotes/{remote}" for remote in (self.git.ask("remote") or "").split()), "refs/heads"]
        named = ((f"{prefix}/{name}" for name in ("HEAD", *_USUAL_BASES)) for prefix in prefixes)
        return [found for names in named if (found := next(filter(self.git.commit, names), None))]

    def merging(self) -> list[str]:
        """The commits that a merge in progress brings in."""
        return self._commits_in("MERGE_HEAD")

    def at(self, commit: str | None) -> Snapshot:
        """The files of a commit; none before the first commit."""
        entries = {}
        for record in self.git.records("ls-tree", "-r", "-z", "--full-tree", commit) if commit else []:
            details, _, path = record.partition("\t")
            mode, _, blob = details.split()
            # Git's own checkout refuses such names, and a scratch copy must too.
            if not {"", ".", "..", ".git"} & set(path.split("/")):
                entries[path] = self._entry(mode, blob)
        return Snapshot(entries, commit)

    def staged(self) -> Snapshot:
        """What the next commit would hold."""
        entries, conflicts, _, _ = self._index()
        if conflicts:
            raise ReviewerError(f"{min(conflicts)} has an unresolved merge conflict; resolve and stage it first")
        # The index lists a `git add -N` file as empty, though a commit leaves it out.
        for path in self.unlike_index("--diff-filter=A"):
            entries.pop(path, None)
        return Snapshot(entries)

    def working(self) -> Snapshot:
        """The work tree, with the untracked files that git does not ignore."""
        root = self._work_tree()
        entries, conflicts, unwatched, optional = self._index()
        touched = [*self.unlike_index(), *unwatched, *(path for path in optional if os.path.lexists(root / path))]
        untracked = self.git.records("ls-files", "-z", "--others", "--exclude-standard")
        generated = cache(lambda folder: is_generated(root / folder))
        linked = cache(lambda folder: (root / folder).is_symlink())
        wanted = (path for path in untracked if not any(map(generated, parents(path)[:-1])))
        for path in {*conflicts, *touched, *wanted}:
            entries.pop(path, None)
            if not any(map(linked, parents(path)[:-1])) and (entry := disk_entry(root / path)):
                entries[path] = entry
        return Snapshot(entries)

    def _index(self) -> _Index:
        self._work_tree()
        index = _Index({}, set(), set(), set())
        for record in self.git.records("ls-files", "-z", "--stage", "-v"):
            details, _, path = record.partition("\t")
            tag, mode, blob, stage = details.split()
            index.entries[path] = self._entry(mode, blob)
            if stage != "0":
                index.conflicts.add(path)
            elif tag != "H" and index.entries[path].kind != "submodule":
                (index.optional if tag in "Ss" else index.unwatched).add(path)
        return index

    def unlike_index(self, *options: str) -> list[str]:
        """The files that may differ from the index. Git would run the repository's clean filters to find out."""
        filters = self.git.ask("config", "-z", "--name-only", "--get-regexp", r"^filter\.") or ""
        git = self.git.configured(dict.fromkeys(filters.split("\0")[:-1], ""))
        return git.records("diff-files", "-z", "--name-only", "--ignore-submodules", *options)

    def _work_tree(self) -> Path:
        if self.root is None:
            raise ReviewerError("this repository has no work tree; name the commit with --head or --rev")
        return self.root

    def _entry(self, mode: str, blob: str) -> Entry:
        return Entry(_KINDS.get(mode, "file"), blob, partial(self.git.read_blob, blob))

    def _commits_in(self, name: str) -> list[str]:
        """The ids in one of git's own files."""
        listing = self.git.directory / (self.git.ask("rev-parse", "--git-path", name) or name)
        return listing.read_text("ascii").split() if listing.is_file() else []
