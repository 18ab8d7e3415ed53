"""What a folder is to us: part of a git repository, or a plain tree of files."""

from pathlib import Path
from typing import NamedTuple

from reviewer.core.errors import ReviewerError
from reviewer.repo.folder import folder_snapshot
from reviewer.repo.git import Git
from reviewer.repo.repository import Repository
from reviewer.repo.snapshot import Snapshot


class Place(NamedTuple):
    """`root` is the folder to which paths are relative, or None for a bare repository."""

    root: Path | None
    repository: Repository | None

    @property
    def git(self) -> Git | None:
        """The repository's git, if there is one."""
        return self.repository.git if self.repository else None

    def snapshot(self, revision: str | None = None) -> Snapshot:
        """The files of a commit or, with none named, those on disk."""
        if self.repository:
            return self.repository.at(self.repository.resolve(revision)) if revision else self.repository.working()
        if revision or self.root is None:
            raise ReviewerError(f"{self.root} is not in a git repository, so it has no revisions; drop --rev")
        return folder_snapshot(self.root)


def place_at(directory: Path) -> Place:
    """The repository around a folder. A folder that it ignores, such as an installed package, stands alone."""
    repository = Repository.find(directory)
    if repository is None or repository.ignores(directory):
        return Place(directory, None)
    return Place(repository.root, repository)
