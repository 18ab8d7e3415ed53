#!/usr/bin/env python3
"""A Messages API on loopback whose model is an outside player, reached through files. It needs no key.

    benchmarks/relay.py FOLDER -- reviewer diff --base main --ai

This runs the command against the relay, and exits with its status. It serves any release, streaming or not.

Each conversation gets a folder, such as FOLDER/02-verify. Turn N appears there as N.request.md: the first has the
system prompt, the tools and the task, and later ones only what is new. The player answers with N.reply.json:

    [{"name": "read_file", "input": {"path": "train.py"}}, {"name": "search", "input": {"text": "seed"}}]

A reply that is not such a list is renamed, and N.error.txt says why. FOLDER/done appears at the end, and
FOLDER/tokens.json has the counts so far. There is no tokenizer here: a token is taken to be four bytes, and the prompt
cache to hold all that a conversation has already sent. The player's thinking is not counted.
"""

import argparse
import json
import os
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]

BYTES_PER_TOKEN = 4
SECONDS_BETWEEN_LOOKS = 0.2
# A task is known by a field that only its `submit` tool has.
TASKS = {"verdict": "verify", "problems": "review", "outcome": "check", "summary": "describe"}


class Relay(ThreadingHTTPServer):
    """Serves within a `with` block."""

    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = folder
        self.ended = threading.Event()
        self.tokens: Counter[str] = Counter()
        self._conversations: dict[str, Path] = {}
        self._sent: Counter[Path] = Counter()
        self._lock = threading.Lock()

    def __enter__(self) -> "Relay":
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.ended.set()
        self.shutdown()
        self.server_close()
        (self.folder / "done").touch()

    @property
    def environment(self) -> dict[str, str]:
        """Ours, with the relay as the model. A real key is not passed on."""
        url = f"http://127.0.0.1:{self.server_port}"
        return {**os.environ, "ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "relay", "no_proxy": "127.0.0.1"}

    def ask(self, request: Json) -> Path:
        """Hand a request over, and give the file in which its reply is awaited."""
        opening = request["messages"][0]["content"][0]["text"]
        fields = request["tools"][-1]["input_schema"]["properties"]
        task = next((TASKS[name] for name in fields if name in TASKS), "other")
        with self._lock:
            folder = self.folder / f"{len(self._conversations) + 1:02}-{task}"
            folder = self._conversations.setdefault(task + opening, folder)
            folder.mkdir(exist_ok=True)
            turn = len(list(folder.glob("*.request.md"))) + 1
            write(folder / f"{turn}.request.md", "\n\n".join(as_text(request)))
        return folder / f"{turn}.reply.json"

    def message(self, request: Json, calls: list[Json], file: Path) -> Json:
        """The player's calls as the API's reply, counted."""
        size = tokens_in([request["system"], request["tools"], request["messages"]])
        with self._lock:
            cached = min(self._sent[file.parent], size)
            self._sent[file.parent] = size
            usage = {
                "input_tokens": size - cached,
                "cache_read_input_tokens": cached,
                "output_tokens": tokens_in(calls),
            }
            self.tokens.update(usage, calls=1)
            write(self.folder / "tokens.json", json.dumps(self.tokens, indent=1))
        turn = len(request["messages"])
        content = [{"type": "tool_use", "id": f"toolu_{turn}_{n}", **call} for n, call in enumerate(calls)]
        start = {"id": f"msg_{turn}", "type": "message", "role": "assistant", "model": request["model"]}
        return start | {"content": content, "stop_reason": "tool_use", "usage": usage}


class Handler(BaseHTTPRequestHandler):
    server: Relay

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        file, streams = self.server.ask(request), request.get("stream")
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if streams else "application/json")
        self.end_headers()
        try:
            while not (calls := calls_in(file)):
                if self.server.ended.wait(SECONDS_BETWEEN_LOOKS):
                    return
                # A player may take longer than a client waits in silence. Both forms allow blank lines.
                self.wfile.write(b"\n")
            message = self.server.message(request, calls, file)
            events = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events_of(message))
            self.wfile.write(("".join(events) if streams else json.dumps(message)).encode())
        except ConnectionError:
            write(file.with_name(file.name.replace("reply.json", "error.txt")), "The reviewer has stopped waiting.")

    def log_message(self, *_: object) -> None:
        pass


def calls_in(file: Path) -> list[Json]:
    """The reply, once it is there and whole."""
    try:
        before = file.read_bytes()
    except FileNotFoundError:
        return []
    try:
        return parsed(before)
    except ValueError as error:
        if stays(file, before):
            file.replace(file.with_suffix(".refused"))
            write(file.with_name(file.name.replace("reply.json", "error.txt")), f"Write the reply again: {error}")
        return []


def parsed(reply: bytes) -> list[Json]:
    """A reply's calls. Raises ValueError."""
    with suppress(TypeError, KeyError):
        if calls := [{"name": str(call["name"]), "input": dict(call["input"])} for call in json.loads(reply)]:
            return calls
    raise ValueError("a reply is a list of calls, each with a `name` and an `input`")


def stays(file: Path, data: bytes) -> bool:
    """Whether a file is no longer being written."""
    time.sleep(1)
    return file.read_bytes() == data


def as_text(request: Json) -> Iterator[str]:
    """What the player has not yet seen."""
    if len(request["messages"]) == 1:
        yield from ("======== SYSTEM", *(block["text"] for block in request["system"]), "======== TOOLS")
        yield from map(json.dumps, request["tools"])
    for number, block in enumerate(request["messages"][-1]["content"], 1):
        if block["type"] == "tool_result":
            yield from (f"======== RESULT {number}{' (error)' * block.get('is_error', False)}", block["content"])
        else:
            yield from ("======== USER", block["text"])


def events_of(message: Json) -> Iterator[Json]:
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": block | {"input": {}}}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": message["usage"]}
    yield {"type": "message_stop"}


def tokens_in(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False).encode(errors="replace")) // BYTES_PER_TOKEN


def write(file: Path, text: str) -> None:
    """So that the player never sees half of it."""
    draft = file.with_name(f".{file.name}.draft")
    draft.write_text(text, encoding="utf-8", errors="replace")
    draft.replace(file)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="a new or empty folder")
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    if any(args.folder.iterdir()):
        parser.error(f"{args.folder} is not empty, and an old reply would answer a new request")
    with Relay(args.folder) as relay:
        try:
            return subprocess.run(args.command, env=relay.environment, check=False).returncode
        except OSError as error:
            parser.error(str(error))


if __name__ == "__main__":
    sys.exit(main())
