#!/usr/bin/env python3
"""Play one role in all the reviews that wait at relays below a folder.

    benchmarks/player.py FOLDER review                  print the next request, waiting for one if need be
    benchmarks/player.py FOLDER review NAME <reply.json answer the request NAME, then do the same

Each relay has a folder FOLDER/CASE. The role is `review` for the proposer and `verify` for the verifier. A system
prompt's section or a tool that the player has seen is not printed again, and a long request comes in pages.
"""

import argparse
import json
import re
import sys
import time
from pathlib import Path

from relay import SECONDS_BETWEEN_LOOKS, parsed, write

PAGE_CHARACTERS = 27_000
SECONDS_TO_WAIT = 480


class Table:
    """What waits for one role, and what it has been shown."""

    def __init__(self, folder: Path, role: str) -> None:
        self._folder, self._role = folder, role
        self._memory = folder / f"{role}.json"
        self._seen, self._unread = json.loads(self._memory.read_text()) if self._memory.exists() else ([], "")

    def pending(self) -> dict[str, Path]:
        """The requests without a reply, by name."""
        files = sorted(self._folder.glob(f"*/*-{self._role}/*.request.md"))
        waiting = (file for file in files if not (reply_to(file).exists() or (file.parents[1] / "done").exists()))
        return {str(file.relative_to(self._folder)).removesuffix(".request.md"): file for file in waiting}

    def answer(self, name: str, reply: bytes) -> None:
        """Raises ValueError."""
        if name not in (pending := self.pending()):
            raise ValueError(f"no request {name} is waiting")
        write(reply_to(pending[name]), json.dumps(parsed(reply)))
        self._unread = ""

    def next_page(self, last: str) -> str:
        """The conversation of the request `last` goes on first, unless it has ended or is slow."""
        start = time.monotonic()
        while not self._unread:
            pending, waited = self.pending(), time.monotonic() - start
            own = [name for name in pending if Path(name).parent == Path(last).parent]
            if name := next(iter(own or (pending if waited > SECONDS_TO_WAIT or not self._runs(last) else ())), None):
                self._unread = f"REQUEST {name}\n\n{self._news(pending[name])}\n\nEND OF REQUEST {name}"
            elif all((case / "done").exists() for case in self._folder.glob("*/")):
                return "ALL IS OVER"
            elif waited > SECONDS_TO_WAIT:
                return "NOTHING YET: ask again"
            else:
                time.sleep(SECONDS_BETWEEN_LOOKS)
        end = self._unread.rfind("\n", 1, PAGE_CHARACTERS) if len(self._unread) > PAGE_CHARACTERS else len(self._unread)
        end = end if end > 0 else PAGE_CHARACTERS
        page, self._unread = self._unread[:end], self._unread[end:]
        write(self._memory, json.dumps([self._seen, self._unread]))
        return page + "\nMORE: ask again for the rest before you reply" * bool(self._unread)

    def _runs(self, name: str) -> bool:
        """Whether a turn must follow a request's reply. After an answer that is accepted, none does."""
        if not name or (self._folder / Path(name).parts[0] / "done").exists():
            return False
        return all(call["name"] != "submit" for call in parsed((self._folder / f"{name}.reply.json").read_bytes()))

    def _news(self, file: Path) -> str:
        text = file.read_text(encoding="utf-8")
        if not text.startswith("======== SYSTEM"):
            return text
        standing, _, task = text.partition("\n\n======== USER")
        sections = re.split(r'\n\n(?=# |======== |\{"name": )', standing)
        new = [section for section in sections if section not in self._seen]
        self._seen += new
        note = ["(The system prompt and the tools are as before, but for anything that follows.)"] * (new != sections)
        return "\n\n".join([*note, *new, f"======== USER{task}"])


def reply_to(request: Path) -> Path:
    return request.with_name(request.name.replace("request.md", "reply.json"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("role", choices=("review", "verify"))
    parser.add_argument("name", nargs="?", default="", help="the request that standard input answers")
    args = parser.parse_args()
    if not any(args.folder.glob("*/")):
        parser.error(f"{args.folder} holds no relay's folder")
    table = Table(args.folder, args.role)
    try:
        if args.name:
            table.answer(args.name, sys.stdin.buffer.read())
    except ValueError as error:
        parser.error(f"nothing was sent: {error}")
    print(table.next_page(args.name))


if __name__ == "__main__":
    main()
