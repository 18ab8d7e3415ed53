"""Store what the first release writes for each case that has no record yet. See README.md."""

import json
import os
import tempfile
from contextlib import closing
from pathlib import Path

from scene import ASSERTIVE, BASELINE, CASES, cases_of, open_pull

from tests.github.pull import Pull
from tests.github.server import GitHub


def record(rule, case, folder):
    with closing(GitHub(folder / "server")) as github:
        pull = Pull(github, folder)
        open_pull(pull, rule, case)
        pull.author.audit({}, "--select", rule, *ASSERTIVE, "--write-baseline", folder / BASELINE)
        step = pull.run(*ASSERTIVE)
        assert step.status in (0, 1), step.err
        threads = [
            {"path": first["path"], "line": first["line"], "marker": first["body"].partition("\n")[0]}
            for first in pull.threads
        ]
    return case | {"baseline": (folder / BASELINE).read_text().splitlines(), "threads": threads}


def main():
    os.environ["no_proxy"] = "127.0.0.1"
    for file in sorted(CASES.glob("*.json")):
        recorded = []
        for case in cases_of(file.stem):
            with tempfile.TemporaryDirectory() as folder:
                recorded.append(case if "baseline" in case else record(file.stem, case, Path(folder)))
        file.write_text(json.dumps(recorded, indent=1) + "\n")


if __name__ == "__main__":
    main()
