import posixpath
import re
from collections.abc import Iterator

from msgspec.structs import replace

from reviewer import Change, Evidence, Finding, Location, RepositoryRule, Tree
from reviewer.core import subjects
from reviewer.repo.paths import matches
from reviewer.semantics.units import Units

_README = re.compile(r"readme(\.\w+)?", re.IGNORECASE)
_SETTINGS = '[recipes]\nunits = ["recipes/*"]\nrequired-files = ["README.md"]\nreadme-mentions = ["export.py"]'


class RecipeLayout(RepositoryRule):
    """A recipe lacks a file that every recipe must have, or its README does not mention one.

    The rule runs only on the folders named in `[recipes] units`. `required-files` lists what each must
    hold, and `readme-mentions` the files that its README must name if it has them. Both are patterns as in
    `.gitignore`, from the top of the recipe's folder: `Dockerfile*`, `tests/`, `**/test_*.py`.
    """

    id = "recipe-layout"

    flags = [
        {"reviewer.toml": _SETTINGS, "recipes/bert/train.py": ""},
        {"reviewer.toml": _SETTINGS, "recipes/bert/README.md": "Run train.py.", "recipes/bert/export.py": ""},
    ]
    allows = [{"reviewer.toml": _SETTINGS, "recipes/bert/README.md": "Run export.py.", "recipes/bert/export.py": ""}]

    def check(self, tree: Tree) -> Iterator[Finding]:
        settings = tree.settings.recipes
        for unit in sorted(tree.shared(Units).declared) if settings.units else ():
            held = sorted(
                path.removeprefix(f"{unit}/") for path in tree.snapshot.entries if path.startswith(f"{unit}/")
            )
            readme = next((f"{unit}/{name}" for name in held if _README.fullmatch(name)), None)
            for pattern in settings.required_files:
                if not _matching(pattern, held):
                    yield self.finding(
                        Location(readme or f"{unit}/{held[0]}", 1, 1, unit, pattern),
                        f"The recipe `{unit}` is incomplete: it has no `{pattern}`.",
                        evidence=[Evidence(f"`[recipes] required-files` lists `{pattern}`")],
                    )
            source = tree.source(readme) if readme else None
            for name in (name for pattern in settings.readme_mentions for name in _matching(pattern, held)):
                if source and not re.search(rf"(?<![\w-]){re.escape(posixpath.basename(name))}\b", source.text):
                    yield self.finding(
                        Location(source.path, 1, 1, unit, subjects.unmentioned_file(name)),
                        f"Readers of `{unit}` will not find `{name}`: the README does not mention it.",
                        evidence=[Evidence("`[recipes] readme-mentions` asks for this file", f"{unit}/{name}")],
                    )

    def in_change(self, finding: Finding, change: Change) -> Finding:
        added = [step.path for step in finding.evidence if step.path and step.path not in change.base.snapshot]
        return replace(finding, cause=Location(added[0], 1, 1)) if added else finding


def _matching(pattern: str, names: list[str]) -> list[str]:
    return [name for name in names if matches((f"/{pattern.lstrip('/')}",), name)]
