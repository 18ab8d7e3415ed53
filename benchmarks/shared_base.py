#!/usr/bin/env python3
"""Time the review of an edit to one base config that many Hydra configs share: shared_base.py [COUNT...]"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from speed import measure, show

BASE = "lr: 1\nsteps: 100\nname: base\nmodel:\n  width: 64\n  rate: ${lr}\n"
# The edit changes a value and removes a key.
EDITED = BASE.replace("lr: 1", "lr: 2").replace("steps: 100\n", "")
LAYOUTS = {
    "side by side": ("conf/run_{}.yaml", "defaults:\n  - base\n  - _self_\nname: run_{}\n"),
    "with a group": ("conf/run_{}.yaml", "defaults:\n  - base\n  - optim: adam\n  - _self_\nname: run_{}\n"),
    "each redundant": ("conf/run_{}.yaml", "defaults:\n  - base\n  - _self_\nname: run_{}\nlr: 2\n"),
    "each broken": ("conf/run_{}.yaml", "defaults:\n  - base\n  - _self_\nname: run_{}\nstop: ${{steps}}\n"),
    "a folder each": ("conf/run_{}/main.yaml", "# @package _global_\ndefaults:\n  - /base\n  - _self_\nname: run_{}\n"),
    "as options": ("conf/experiment/run_{}.yaml", "# @package _global_\ndefaults:\n  - /base\nname: run_{}\n"),
    "as broken options": (
        "conf/experiment/run_{}.yaml",
        "# @package _global_\ndefaults:\n  - /base\nname: run_{}\nstop: ${{steps}}\nlr: 2\n",
    ),
    "as overlays": (
        "conf/experiment/run_{}.yaml",
        "# @package _global_\ndefaults:\n  - /base\n  - override /optim: sgd\nname: run_{}\n",
    ),
}
AROUND = {
    "conf/optim/adam.yaml": "kind: adam\n",
    "conf/optim/sgd.yaml": "kind: sgd\n",
    "conf/train.yaml": "defaults:\n  - optim: adam\n  - experiment: null\n  - _self_\nseed: 0\n",
}


def commit(root: Path, files: dict[str, str]) -> None:
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    git = ["git", "-C", root, "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Edit"]):
        subprocess.run([*git, *arguments], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=int, nargs="*", default=[1000, 2000])
    parser.add_argument("--layout", choices=LAYOUTS, action="append", help="only this")
    args = parser.parse_args()
    for name in args.layout or LAYOUTS:
        path, text = LAYOUTS[name]
        for count in args.counts:
            with tempfile.TemporaryDirectory() as folder:
                runs = {path.format(number): text.format(number) for number in range(count)}
                commit(Path(folder), {**AROUND, **runs, "conf/base.yaml": BASE})
                commit(Path(folder), {"conf/base.yaml": EDITED})
                command = ["reviewer", "diff", "-C", folder, "--base", "HEAD^", "--head", "HEAD", "--format", "json"]
                show(f"{name}, {count:,} configs", measure(command))


if __name__ == "__main__":
    main()
