"""Links, commands and messages that name a file which is not there."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from urllib.parse import quote, unquote

from msgspec.structs import replace

from reviewer.core.findings import Evidence
from reviewer.repo.snapshot import parents
from reviewer.semantics.commands.catalogue import Commands
from reviewer.semantics.commands.command import Command
from reviewer.semantics.commands.places import Places
from reviewer.semantics.libraries.launchers import READ_FILES
from reviewer.semantics.manifests import toml_of, value_at
from reviewer.semantics.references.mentions import Reference
from reviewer.semantics.references.stale import Stale, is_placeholder
from reviewer.syntax.shell.words import TOP, Word
from reviewer.tree import Tree

_ANY_FILE = re.compile(rf"{TOP}?[\w./-]+\.\w+")
_INPUT = re.compile(r"[\w./-]+\.(py|sh|ya?ml|toml)|[\w./-]*(requirements[\w.-]*\.txt|Dockerfile[\w.-]*)")
_OUTPUT_FLAG = re.compile(r"-o|--to|\d?>+|.*(out|save|dest|dst|dump|write|export|report|result|log).*", re.IGNORECASE)
_MAKES_FILE = r"(?:\w >+|\b(?:touch|tee|cp|mv|wget|curl|creat\w+|sav\w+|writ\w+|generat\w+|add|named|called))\s"
_SAVES_FILE = r"(?:write|save|dump|export)\w*\("
_FORGE_LINK = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+)/(?:blob|tree)/(?:main|master)/(.+)")
_SETUP_URL = re.compile(r"^\s*url\s*=\s*(\S+)", re.MULTILINE)
_SITE_CONFIGS = (
    *("mkdocs.yml", "mkdocs.yaml", "conf.py", "docs.yml", "docs.json", "_config.yml", "docusaurus.config.js"),
    *("docusaurus.config.ts", "myst.yml", "_toc.yml", "_toctree.yml", "_quarto.yml", "book.toml", "mint.json"),
)
_COMMON_NAMES = ("__init__.py", "README.md", "index.md", "utils.py", "config.yaml", "config.py", "model.py")


def stale_files(tree: Tree, page: str, references: Sequence[Reference], commands: Sequence[Command]) -> Iterator[Stale]:
    """The files that a page, script, config or program names and the tree lacks."""
    for reference in references:
        word = Word(reference.text, reference.line)
        if reference.kind == "link":
            yield from _dead_link(tree, page, reference)
        elif reference.kind == "path":
            yield from _missing(tree, page, word, None)
        elif reference.kind == "file" and not _OUTPUT_FLAG.fullmatch(reference.key) and _is_tracked(tree, page, word):
            yield from _missing(tree, page, word, None, "This setting names a file that is not there")
    for command in commands:
        for word, is_read in _files_named(command, tree):
            is_usual = _INPUT.fullmatch(word.text) or word is command.program
            for stale in _missing(tree, page, word, command) if is_usual or _is_tracked(tree, page, word) else ():
                # A variable may name a file that another command makes, and other kinds are often data.
                # An installed command is shown with the reader's files as often as with ours.
                is_shown = command.setting != "script" and command.kind == "name" and _is_ours(command, tree)
                is_plain = is_usual and not (word.borrowed or is_shown)
                has_moved = any(step.path for step in stale.evidence)
                yield stale._replace(sure=stale.sure and is_read and bool(is_plain or has_moved))


def _files_named(command: Command, tree: Tree) -> Iterator[tuple[Word, bool]]:
    """Each file that is no plain output, and whether it is surely read: one that follows another may be written."""
    is_a_tool = command.kind == "name" and not _is_ours(command, tree)
    if is_a_tool and not (command.launcher or command.program.text in READ_FILES):
        return
    if command.kind == "file" and command.program.is_known and not command.assumed:
        yield _from_the_top(command.program, tree), True
    for before, word in pairwise([Word("", 0), *command.environment, *command.launcher, *command.arguments]):
        flag, _, value = word.text.partition("::")[0].rpartition("=")
        is_a_file = _ANY_FILE.fullmatch(value) or _INPUT.fullmatch(value)
        if is_a_file and not _OUTPUT_FLAG.fullmatch(flag or before.text.partition("/")[0]):
            is_read = is_a_tool or bool(flag) or not _ANY_FILE.fullmatch(before.text)
            yield _from_the_top(replace(word, text=value), tree), is_read


def _is_ours(command: Command, tree: Tree) -> bool:
    return tree.shared(Commands).program_of(command) is not None


def _from_the_top(word: Word, tree: Tree) -> Word:
    """A path that a script makes from its own place, as it would be written from the root."""
    path = tree.snapshot.resolve(word.text[1:].lstrip("/")) if word.text.startswith(TOP) else word.text
    return word if path == word.text else replace(word, text=path or "/")


def _is_tracked(tree: Tree, page: str, word: Word) -> bool:
    """Whether a path is of a kind that is kept in the tree: its folder holds such files, or one has its name."""
    places = tree.shared(Places)
    path = places.anchored(word.text, page)
    return bool(path and (places.named_like(path) or _kind_in(path) in tree.shared(_kinds_by_folder)))


def _kinds_by_folder(tree: Tree) -> set[tuple[str, str]]:
    return set(map(_kind_in, tree.paths()))


def _kind_in(path: str) -> tuple[str, str]:
    return posixpath.dirname(path), posixpath.splitext(path)[1]


def _missing(tree: Tree, page: str, word: Word, command: Command | None, outcome: str = "") -> Iterator[Stale]:
    places, folder = tree.shared(Places), command.folder if command else ""
    if word.text.startswith("/") or is_placeholder(word.text):
        return
    if any(places.is_near(path, page) or "/" in word.text for path in places.find(word.text, page, folder)):
        return
    clone, _, inside = word.text.partition("/")
    # A reader who has cloned the repository stands beside its folder.
    if (
        not command
        and inside in tree.snapshot
        and any(one.endswith(f"/{clone}") for one in tree.shared(_own_repositories))
    ):
        return
    path = places.anchored(word.text, page, folder)
    is_bare_script = command and word is command.program and "/" not in word.text.removeprefix("./") and not folder
    if path is None and not is_bare_script:
        return
    if places.is_untracked(path or word.text) or _is_made_by(tree, page, word.text):
        return
    moved = _moved_to(tree, path) if path else None
    # In prose a path may be another project's, or an example, unless its folder is here or the file went elsewhere.
    has_folder = posixpath.dirname(path or "") in tree.snapshot.folders and not _links_to_twin(tree, page, word.text)
    looks_ours = has_folder or places.named_like(word.text)
    sure = path is not None and bool(moved or (command and looks_ours)) and _stays_in_tree(tree, folder)
    outcome = outcome or ("This command fails" if command else "Readers are sent to a file that is not there")
    replacement = None
    if path and moved and path.endswith(written := word.text.removeprefix("./")):
        replacement = word.text.removesuffix(written) + posixpath.relpath(moved, path.removesuffix(written) or ".")
    message = f"{outcome}: `{word.text}` does not exist."
    yield Stale(word.text, word.line, message, _proof(tree, path or word.text, moved), sure, replacement)


def _dead_link(tree: Tree, page: str, link: Reference) -> Iterator[Stale]:
    written = re.split("[#?]", link.text)[0]
    if (forge := _FORGE_LINK.fullmatch(written)) and forge[1].lower() in tree.shared(_own_repositories):
        written, start = forge[2], ""
    elif not written or re.match(r"[\w+.-]+:|//|www\.", written) or re.search(r"[<>{}$*@]|\.\.\.", written):
        return
    else:
        start = "" if written.startswith("/") else posixpath.dirname(page)
    snapshot, places = tree.snapshot, tree.shared(Places)
    path = snapshot.resolve(posixpath.join(start, unquote(written).lstrip("/")))
    if path is None or _exists(tree, path) or places.is_untracked(path):
        return
    if not forge and (_may_be_built(tree, page, written) or _is_written_by_its_code(tree, page, written)):
        return
    sure = "." in written or "/" in written
    message = f"This link is dead: `{path}` does not exist."
    if (moved := snapshot.resolve(unquote(written))) and "/" in moved and _exists(tree, moved):
        # Such links come by the dozen, and equal messages make them one comment.
        message = f"This link is dead: it starts at the repository's root, but links in `{page}` start beside it."
        proof = _proof(tree, path, None)
    else:
        moved = _moved_to(tree, path)
        proof = _proof(tree, path, moved)
    replacement = moved and (f"/{moved}" if written.startswith("/") else posixpath.relpath(moved, start or "."))
    replacement = replacement and quote(replacement, errors="surrogateescape")
    yield Stale(written, link.line, message, proof, sure, replacement)


def _exists(tree: Tree, path: str) -> bool:
    return path in tree.snapshot.entries or path in tree.snapshot.folders


def _moved_to(tree: Tree, path: str) -> str | None:
    """The one file of the same name that shares the most folders with a missing path."""
    folders = set(path.split("/")[:-1])
    shared = {other: len(folders.intersection(other.split("/"))) for other in tree.shared(Places).named_like(path)}
    most = max(shared.values(), default=0)
    best = [other for other, count in shared.items() if count == most]
    return best[0] if len(best) == 1 and posixpath.basename(path) not in _COMMON_NAMES else None


def _proof(tree: Tree, path: str, moved: str | None) -> tuple[Evidence, ...]:
    if moved:
        return (Evidence(f"a file of that name is at `{moved}`", moved),)
    folder = next(folder for folder in parents(path) if folder in tree.snapshot.folders)
    rest = path.removeprefix(folder).lstrip("/")
    return (Evidence(f"`{folder}/` holds no `{rest}`" if folder else f"the repository holds no `{rest}`"),)


def _is_made_by(tree: Tree, page: str, written: str) -> bool:
    """Whether the page itself has the reader create, copy or download the file."""
    source, name = tree.source(page), re.escape(posixpath.basename(written))
    made = rf"{_MAKES_FILE}[^\n]{{0,120}}{name}|^\s*#\s*[\w./-]*{name}\s*$|title=\S*{name}"
    return bool(source and re.search(made, source.text, re.IGNORECASE | re.MULTILINE))


def _is_written_by_its_code(tree: Tree, page: str, target: str) -> bool:
    """Whether a snippet on the page saves the file, as one that is run when the site is built saves its pictures."""
    source, name = tree.source(page), re.escape(target.removeprefix("./"))
    return bool(source and re.search(rf"""{_SAVES_FILE}[^\n]{{0,120}}["'](\./)?{name}["']""", source.text))


def _links_to_twin(tree: Tree, page: str, written: str) -> bool:
    """Whether the page links into another repository's folder of the name with which a path starts."""
    source, top = tree.source(page), re.escape(written.removeprefix("./").partition("/")[0])
    linked = re.findall(rf"github\.com/([\w.-]+/[\w.-]+)/(?:blob|tree)/[\w.-]+/{top}/", source.text if source else "")
    return any(name.lower() not in tree.shared(_own_repositories) for name in linked)


def _stays_in_tree(tree: Tree, folder: str) -> bool:
    """Whether `cd` led to a folder of ours, or to the clone itself."""
    name = posixpath.basename(folder)
    known = {posixpath.basename(path) for path in (*tree.snapshot.folders, *tree.shared(_own_repositories))}
    return name in known or name.lower() in known or name.startswith(".") or folder.startswith(TOP)


def _may_be_built(tree: Tree, page: str, target: str) -> bool:
    """Whether a site generator may supply the target: it adds routes and pages, and has a root of its own."""
    is_route = not re.search(r"\.(?!html)\w+$", target)
    if not _is_in_site(tree, page):
        return is_route and target.startswith("/")
    return is_route or target[0] == "/" or bool(tree.shared(Places).find(target, page)) or tree.shared(_generates_pages)


def _is_in_site(tree: Tree, page: str) -> bool:
    around = parents(page)
    in_docs = any(posixpath.basename(folder) in ("doc", "docs", "fern", "site", "website") for folder in around)
    configs = (posixpath.join(folder, name) for folder in around for name in _SITE_CONFIGS)
    return page.endswith(".mdx") or (in_docs and any(path in tree.snapshot for path in configs))


def _generates_pages(tree: Tree) -> bool:
    return bool(tree.mentioning(["gen-files", "monorepo"], tree.paths("mkdocs.yml", "mkdocs.yaml")))


def _own_repositories(tree: Tree) -> set[str]:
    """The `owner/name` of the addresses that the project gives as its own."""
    manifest, setups = toml_of("pyproject.toml", tree), ("setup.py", "setup.cfg")
    urls = [value_at(manifest, key) for key in ("project.urls", "tool.poetry.repository")]
    urls += [
        _SETUP_URL.findall(source.text) for path in setups if path in tree.snapshot and (source := tree.source(path))
    ]
    return {name.lower().removesuffix(".git") for name in re.findall(r"github\.com/([\w.-]+/[\w.-]+)", str(urls))}
