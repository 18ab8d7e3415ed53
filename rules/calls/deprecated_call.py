from collections.abc import Iterable, Iterator

from reviewer import Change, ChangeRule, Evidence, Finding, Tree, is_test
from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.calls.deprecations import DEPRECATIONS
from reviewer.semantics.calls.reached import Reached
from reviewer.semantics.calls.sites import CALLS, CallSite
from reviewer.semantics.never_run import is_never_run
from reviewer.semantics.novelty import brought_by


class DeprecatedCall(ChangeRule):
    """A change adds a call to a function that this repository has deprecated.

    Users get a warning that they can do nothing about, and the call breaks when the function goes. A function counts
    if it has `@deprecated`, or if every call of it gives a `DeprecationWarning` or `FutureWarning`.

    Left alone: constructors, calls from the function's own file or from code that is deprecated too, and tests.
    """

    id = "deprecated-call"
    question = "Does the warning name a replacement that this caller could use?"

    flags = [
        {
            "old.py": "import warnings\n\ndef load():\n    warnings.warn('Use read.', FutureWarning)",
            "train.py": "from old import load\n\nload()",
        }
    ]
    allows = [
        {
            "old.py": "import warnings\n\ndef load(a=0):\n    if a:\n        warnings.warn('Drop a.', FutureWarning)",
            "train.py": "from old import load\n\nload()",
        }
    ]

    def check(self, change: Change) -> Iterator[Finding]:
        if at_head := list(self._calls(change.head, change.head.focused(".py"))):
            at_base = self._calls(change.base, change.base.focused(".py"))
            yield from (one for one in brought_by(change, at_base, at_head) if change.adds(one.location))

    def _calls(self, tree: Tree, paths: Iterable[str]) -> Iterator[Finding]:
        calls = tree.shared(Calls)
        for path, sites in tree.facts(CALLS, [path for path in paths if not is_test(path)]).items():
            for site in sites:
                match calls.targets(site.term, path):
                    case (Reached() as reached,) if reached.callee.path != path:
                        yield from self._deprecated(site, reached, path, tree)

    def _deprecated(self, site: CallSite, reached: Reached, path: str, tree: Tree) -> Iterator[Finding]:
        home, name = reached.callee.path, reached.definition.name
        if name.endswith(".__init__") or not (line := _deprecations(home, tree).get(name)):
            return
        going = (one.removesuffix(".__init__") for one in _deprecations(path, tree))
        if any(f"{site.symbol}.".startswith(f"{one}.") for one in going) or is_never_run(path, tree):
            return
        if file := tree.python(path):
            yield self.finding(
                file.locate(site.node_in(file).func),
                f"`{name}` is deprecated, so this call gives a warning now and fails once it is removed.",
                evidence=[Evidence(f"`{name}` says so here.", home, line)],
                group=f"{home}:{name}",
            )


def _deprecations(path: str, tree: Tree) -> dict[str, int]:
    return tree.readable_facts(DEPRECATIONS, tree.mentioning(["Warning", "deprecated"], [path])).get(path, {})
