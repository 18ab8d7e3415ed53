"""Small changes that several tests review, and what the scripted model says of them."""

from tests.model.messages_server import submit

BATCHES = """
def count_batches(samples, size):
    return (samples + size - 1) // size
"""
FLOORED = BATCHES.replace("(samples + size - 1)", "samples")
FLOOR = {"path": "batches.py", "line": 2, "code": "return samples // size"}
WAS = {"path": "batches.py", "line": 2, "code": "return (samples + size - 1) // size", "revision": "base"}
DROPS_A_BATCH = {"message": "The last, partial batch is never trained on.", "kind": "breaks", "place": FLOOR}
CEILING = "    return -(-samples // size)"

# A rule of the repository's own, so that these tests do not depend on how sure a built-in rule is.
WITH_RULE = {
    "reviewer.toml": 'custom-rules = "checks"\n',
    "checks/slow_sleep.py": '''
        from reviewer import PythonRule, Severity


        class SlowSleep(PythonRule):
            """A sleep may hold up every rank."""

            id = "slow-sleep"
            severity = Severity.ERROR
            question = "Does this run in the training loop?"

            def on_call(self, call, file):
                if file.name_of(call.func) == "time.sleep":
                    unsure = file.code(call) != "time.sleep(999)"
                    yield self.finding(file.locate(call), "Every rank waits here.", suspected=unsure)
        ''',
}
SUSPECTED = {"train.py": "import time\n\n\ndef step():\n    time.sleep(1)\n"}
CERTAIN = {"wait.py": "import time\n\ntime.sleep(999)\n"}
SLEEP = {"path": "train.py", "line": 5, "code": "time.sleep(1)"}
STEP = {"path": "train.py", "line": 4, "code": "def step():"}
RULE_ONLY = ("--trust-repo", "--select", "slow-sleep")


def verdict(verdict, *quotes, reason="It follows from these lines.", **rest):
    return submit(verdict=verdict, reason=reason, quotes=[quote | {"shows": "This line."} for quote in quotes], **rest)


def fix(text, path="batches.py", line=2, end_line=2):
    return {"description": "Round up", "edits": [{"path": path, "line": line, "end_line": end_line, "text": text}]}


def review_floored(project, *flags, files=None):
    before = {"batches.py": BATCHES, **(files or {})}
    return project.review(before, {"batches.py": FLOORED}, "--ai", "--select", "model", *flags)


def review_suspected(project, *flags, files=None):
    return project.review(WITH_RULE | (files or {}), SUSPECTED, "--ai", *RULE_ONLY, *flags)


def skips(outcome, rule="model"):
    return [item["reason"] for item in outcome.report["skipped"] if item["rule"] == rule]


def proof(finding):
    return [step["text"] for step in finding["evidence"]]
