from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewer import Change, Evidence, Finding, PythonFile, Severity, keyword_argument
from reviewer.rule import ProgramRule
from reviewer.semantics.calls.sites import CALLS, CallSite
from reviewer.semantics.loading.unpickling import OpenLoad, open_loads
from reviewer.semantics.program import Program
from reviewer.semantics.values.summary import SUMMARY
from reviewer.semantics.values.terms import Term
from reviewer.syntax.python.comments import comment_on

_WORDS = ("pickle", "dill", "joblib", "Loader", "unsafe_load")
_TRUST = "trust_remote_code"
# bandit's and ruff's ways to accept such a load.
_ACCEPTING = ("nosec", "S301", "S506")
_FROM = {
    "download": "it is downloaded here",
    "request": "it comes from a request to this server",
    "command line": "the command line names it",
    "caller": "a caller names it",
}


class UnsafeLoad(ProgramRule):
    """Data from outside is read in a way that can run code.

    A pickle may call anything, whether `pickle`, `dill`, `cloudpickle`, `joblib`, `pandas.read_pickle` or NumPy's
    `allow_pickle=True` reads it. So may YAML that is read with `yaml.Loader` or `yaml.unsafe_load`. The data is
    followed back through variables, attributes, helpers and the calls within a file.

    | What is read | Pickle | YAML |
    | -- | -- | -- |
    | a download, or a request to a server | warning | warning |
    | a file that the command line names | note | warning |
    | a file that a caller names | suspected | warning |

    A hard-coded `trust_remote_code=True` runs the code of whichever repository is named. It is a note when a change
    adds it without a `revision`, and in an audit only in the assertive profile.

    Left alone: what the same file writes, a fixed path, a download with a checksum, bytes that a program's own
    processes exchange, a line marked `nosec`, and tests. [`torch-load`](#torch-load) is about checkpoints.
    """

    id = "unsafe-load"
    question = "Can the data come from anyone but this program and the person who runs it?"
    facts = [CALLS, SUMMARY]
    checks_tests = False

    flags = [
        """
        import pickle

        from huggingface_hub import hf_hub_download

        def statistics(repository):
            with open(hf_hub_download(repository, "stats.pkl"), "rb") as stream:
                return pickle.load(stream)
        """,
        "import yaml\n\ndef read(path):\n    return yaml.load(open(path), Loader=yaml.Loader)",
        "model = AutoModel.from_pretrained(name, trust_remote_code=True)",
    ]
    allows = [
        "import yaml\n\ndef read(path):\n    return yaml.safe_load(open(path))",
        "import pickle\n\ndef clone(value):\n    return pickle.loads(pickle.dumps(value))",
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        tree = program.tree
        for path in tree.facts(CALLS, tree.mentioning(_WORDS, paths)):
            for load in open_loads(path, program):
                is_exchanged = load.format == "bytes" and load.whence not in ("download", "request")
                file = None if is_exchanged else tree.python(path)
                if file and not comment_on(load.site.node_in(file), _ACCEPTING, file):
                    yield self._runs_code(load, file)
        for path, sites in tree.facts(CALLS, tree.mentioning([f"{_TRUST}=True", f"{_TRUST} = True"], paths)).items():
            for site in filter(_trusts_any_revision, sites):
                if file := tree.python(path):
                    yield self._trusts(site, file)

    def in_change(self, finding: Finding, change: Change) -> Finding:
        return replace(super().in_change(finding, change), assertive_only=False)

    def _runs_code(self, load: OpenLoad, file: PythonFile) -> Finding:
        call, origin = load.site.node_in(file), load.origin
        is_yaml = load.format == "yaml"
        remedy = "Use `yaml.safe_load`." if is_yaml else "Keep it as JSON, safetensors or plain arrays instead."
        return self.finding(
            file.locate(call),
            f"Whoever wrote this data can run any code when `{load.route}` reads it. {remedy}",
            severity=Severity.NOTE if load.whence == "command line" and not is_yaml else Severity.WARNING,
            suspected=load.whence == "caller" and not is_yaml,
            evidence=[
                Evidence(_FROM[load.whence], origin.path, origin.term.line)
                if origin.term.line
                else file.evidence(call, _FROM[load.whence])
            ],
        )

    def _trusts(self, site: CallSite, file: PythonFile) -> Finding:
        argument = keyword_argument(call := site.node_in(file), _TRUST) or call
        return self.finding(
            file.locate(argument),
            "This runs whatever code the named repository holds, and its user cannot say no. "
            "Make `trust_remote_code` an option, or pin a `revision`.",
            severity=Severity.NOTE,
            assertive_only=True,
            evidence=[file.evidence(argument, "it is always true")],
            group=_TRUST,
        )


def _trusts_any_revision(site: CallSite) -> bool:
    call = site.term
    return call.argument(None, _TRUST) == Term("constant", "True") and not call.argument(None, "revision")
