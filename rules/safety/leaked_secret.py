import random
import string
from collections.abc import Iterable, Iterator

from reviewer import Change, ChangeRule, Evidence, Finding, Location, Severity, Tree, is_test
from reviewer.core.credentials import credentials_in
from reviewer.repo.roles import is_test_data, is_vendored
from reviewer.semantics.novelty import brought_by

# Web pages carry such a key by design.
_MAY_BE_PUBLIC = "Google API key"
_MADE_UP = "".join(random.Random(0).choices(string.ascii_letters, k=34))


class LeakedSecret(ChangeRule):
    """A change commits a token, so anyone who can read the repository can use it.

    The rule knows the forms of Hugging Face, Weights & Biases, GitHub, OpenAI, Anthropic, OpenRouter, NVIDIA, AWS,
    Google and Azure, in any text file and in a notebook's outputs. A key without a prefix of its own counts where
    it is given to its usual name, such as `WANDB_API_KEY`. No token is ever tried, and
    [no report holds one](reports.md#secrets).

    It is a warning in tests and vendored code, where it may be made up, and for a Google API key, which may be meant
    to be public. Left alone: a token that is only moved, and a placeholder, whose characters are not random.
    """

    id = "leaked-secret"
    severity = Severity.ERROR
    question = "You see `REDACTED` in place of a real-looking token. Does the file show that it is made up or public?"

    flags = [f"login(token='hf_{_MADE_UP}')"]
    allows = ["import os\n\nlogin(token=os.environ['HF_TOKEN'])", f"login(token='hf_{'x' * 34}')"]

    def check(self, change: Change) -> Iterable[Finding]:
        at_head = list(self._tokens(change.head, filter(change.head.reports_on, change.by_path)))
        old_paths = (diff.old_path for diff in change.files if diff.old_path and at_head)
        return brought_by(change, self._tokens(change.base, old_paths), at_head)

    def _tokens(self, tree: Tree, paths: Iterable[str]) -> Iterator[Finding]:
        for path in filter(tree.source, paths):
            may_be_made_up = is_test(path) or is_test_data(path) or is_vendored(path)
            for token in credentials_in(tree.snapshot.exact(path)):
                yield self.finding(
                    Location(path, token.line, token.line, subject=token.stand_in),
                    f"Anyone who can read this repository can use this {token.kind}. Revoke it, since a commit "
                    "outlives the line, and read the new one from the environment.",
                    severity=Severity.WARNING if may_be_made_up or token.kind == _MAY_BE_PUBLIC else Severity.ERROR,
                    evidence=[Evidence("it has the form of one, and its characters are random", path, token.line)],
                )
