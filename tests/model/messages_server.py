"""A scripted Messages API on loopback. It rejects what the real one is documented or reported to reject."""

import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jsonschema

KEY = "key-made-up-for-tests"
MODELS = ("claude-sonnet-5-6", "claude-opus-5-6")

# A task is known by the field that only its `submit` tool has.
_TASKS = {
    "verdict": "verify",
    "problems": "review",
    "outcome": "check",
    "text": "answer",
    "summary": "describe",
    "docstrings": "docstrings",
    "files": "tests",
}
_PARAMETERS = {
    "model",
    "stream",
    "max_tokens",
    "messages",
    "system",
    "tools",
    "tool_choice",
    "output_config",
    "cache_control",
}
_BLOCK_FIELDS = {
    "text": {"type", "text", "cache_control"},
    "thinking": {"type", "thinking", "signature"},
    "tool_use": {"type", "id", "name", "input", "cache_control"},
    "tool_result": {"type", "tool_use_id", "content", "is_error", "cache_control"},
}


@dataclass
class Says:
    """A reply of the model. With `breaks`, that event takes the place of the stream's end."""

    blocks: list
    stop_reason: str = "tool_use"
    breaks: dict | None = None

    def __add__(self, other):
        return Says(self.blocks + other.blocks)


@dataclass
class Http:
    """A raw response. With `hang`, none comes until the server closes."""

    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    hang: bool = False


def call(tool, /, **arguments):
    return Says([{"type": "tool_use", "name": tool, "input": arguments}])


def submit(**answer):
    return call("submit", **answer)


def error(status, message="failed", **headers):
    body = {"type": "error", "error": {"type": "api_error", "message": message}}
    return Http(status, json.dumps(body).encode(), {name.replace("_", "-"): value for name, value in headers.items()})


class MessagesServer:
    """`script(task, *replies)` gives a reply for each turn of a task. The last is repeated: the model insists.

    `faults` are served first, one for each request. `rejected` lists the requests that broke the API's rules.
    `cloud` turns the path, headers and body of a cloud's request into Anthropic's.
    """

    def __init__(self):
        self.requests = []
        self.rejected = []
        self.faults = []
        self.streams = True
        self.cloud = None
        self._scripts = [("review", "", (submit(problems=[]),))]
        self._closed = threading.Event()
        self._lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._http.shutdown()
        self._http.server_close()

    def script(self, task, *replies, when=""):
        """`when` is text that the task's prompt must hold. A reply may be a function of the request."""
        self._scripts.insert(0, (task, when, replies))

    def asked(self, task):
        return [request for request in self.requests if _task_of(request) == task]

    def prompt(self, task):
        return self.asked(task)[0]["messages"][0]["content"][0]["text"]

    def results(self, task):
        """What the tools returned in the task's longest conversation."""
        messages = max((request["messages"] for request in self.asked(task)), key=len)
        return [block["content"] for turn in messages for block in turn["content"] if block["type"] == "tool_result"]

    def respond(self, path, headers, request):
        if self.cloud:
            path, headers, request = self.cloud(path, headers, request)
        with self._lock:
            self.requests.append(request)
            reply = self.faults.pop(0) if self.faults else self._refusal(path, headers, request)
        reply = reply or self._scripted(request)
        if isinstance(reply, Says):
            return _message(reply, request, not self.streams)
        if reply.hang:
            self._closed.wait()
        return reply

    def _refusal(self, path, headers, request):
        if headers.get("x-api-key") != KEY and headers.get("authorization") != f"Bearer {KEY}":
            return error(401, "invalid key")
        if path != "/v1/messages" or request.get("model") not in MODELS:
            return error(404, f"model: {request.get('model')}")
        problems = [*_bad_parameters(headers, request), *_bad_tools(request), *_bad_turns(request)]
        self.rejected += problems
        return error(400, problems[0]) if problems else None

    def _scripted(self, request):
        opening = request["messages"][0]["content"][0]["text"]
        for task, when, replies in self._scripts:
            if task == _task_of(request) and when in opening:
                reply = replies[min(len(request["messages"]) // 2, len(replies) - 1)]
                return reply(request) if callable(reply) else reply
        self.rejected.append(f"no script for {_task_of(request)}")
        return error(400)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        response = self.server.owner.respond(self.path, self.headers, request)
        if not response.hang:
            self.send_response(response.status)
            headers = {"content-type": "application/json", "content-length": len(response.body), **response.headers}
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(response.body)

    def log_message(self, *_):
        pass


def _task_of(request):
    return next(_TASKS[name] for name in request["tools"][-1]["input_schema"]["properties"] if name in _TASKS)


def _message(reply, request, whole):
    turn = len(request["messages"])
    blocks = [
        block | {"id": f"toolu_{turn}_{number}"} if block["type"] == "tool_use" else block
        for number, block in enumerate(reply.blocks)
    ]
    message = {
        "id": f"msg_{turn}",
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": [thinking(request, turn), *blocks],
        "stop_reason": reply.stop_reason,
        "usage": {
            "input_tokens": 1000,
            "output_tokens": 100,
            "cache_read_input_tokens": 2000 if turn > 1 else None,
            "cache_creation_input_tokens": None,
        },
    }
    if not request.get("stream") or whole:
        return Http(200, json.dumps(message).encode())
    events = list(_events(message))
    events[-2:] = [reply.breaks] if reply.breaks else events[-2:]
    body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Http(200, body.encode(), {"content-type": "text/event-stream"})


def _events(message):
    start = message | {"content": [], "stop_reason": None, "usage": message["usage"] | {"output_tokens": 1}}
    yield {"type": "message_start", "message": start}
    yield {"type": "ping"}
    for index, block in enumerate(message["content"]):
        fields = [name for name in ("text", "thinking", "signature", "input") if name in block]
        empty = block | {name: {} if name == "input" else "" for name in fields}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        for name in fields:
            kind, key = ("input_json_delta", "partial_json") if name == "input" else (f"{name}_delta", name)
            text = json.dumps(block[name]) if name == "input" else block[name]
            pieces = [text] if name == "signature" else [text[:5], text[5:]]
            for piece in pieces[: 1 if message["stop_reason"] == "max_tokens" else None]:
                yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: piece}}
        yield {"type": "content_block_stop", "index": index}
    usage = {"output_tokens": message["usage"]["output_tokens"], "input_tokens": None}
    yield {"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": usage}
    yield {"type": "message_stop"}


def thinking(request, turns):
    """The block that opens the reply to so many turns. It is signed for all that came before it, less cache marks."""
    earlier = [request["system"], request["tools"], *(turn["content"] for turn in request["messages"][:turns])]
    unmarked = [[block | {"cache_control": None} for block in blocks] for blocks in earlier]
    signature = hashlib.sha256(json.dumps(unmarked, sort_keys=True).encode()).hexdigest()
    return {"type": "thinking", "thinking": "Let me look.", "signature": signature}


def _bad_parameters(headers, request):
    if not headers.get("anthropic-version"):
        yield "anthropic-version is required"
    yield from (f"{name} is not accepted" for name in set(request) - _PARAMETERS)
    if not 1 <= request.get("max_tokens", 0) <= 128_000:
        yield "max_tokens is out of range"
    if request.get("tool_choice", {}).get("type") in ("any", "tool"):
        yield "tool use cannot be forced"
    blocks = [*request["tools"], *request["system"], *(b for turn in request["messages"] for b in turn["content"])]
    if sum("cache_control" in block for block in blocks) > 4:
        yield "at most 4 blocks may have cache_control"


def _bad_tools(request):
    names = [tool["name"] for tool in request["tools"]]
    if len(set(names)) < len(names) or not all(re.fullmatch(r"[\w-]{1,64}", name) for name in names):
        yield "tool names must be unique and plain"
    for schema in (tool["input_schema"] for tool in request["tools"]):
        if schema.get("type") != "object" or {"anyOf", "oneOf", "allOf"} & set(schema):
            yield "input_schema must be an object at the top level"
        if not _is_schema(json.dumps(schema)):
            yield "input_schema must be valid JSON Schema"


def _bad_turns(request):
    messages = request["messages"]
    if [turn["role"] for turn in messages] != ["user", "assistant"] * (len(messages) // 2) + ["user"]:
        yield "turns must alternate, and a prefill is not accepted"
    awaited = []
    for position, turn in enumerate(messages):
        blocks = turn["content"]
        answered = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        if sorted(answered) != sorted(awaited) or any(b["type"] != "tool_result" for b in blocks[: len(answered)]):
            yield "each tool_use needs its tool_result at the start of the next turn"
        awaited = [block["id"] for block in blocks if block["type"] == "tool_use"]
        if not blocks or any(block["type"] == "text" and not block["text"].strip() for block in blocks):
            yield "content must not be empty"
        if any(block.get("is_error") and not block["content"] for block in blocks):
            yield "an error result needs content"
        if any(set(block) - _BLOCK_FIELDS[block["type"]] for block in blocks):
            yield "a block has an unknown field"
        if turn["role"] == "assistant" and blocks[0] != thinking(request, position):
            yield "thinking blocks, and all that came before them, must be sent back unchanged"
        if turn["role"] == "assistant" and blocks[-1]["type"] == "thinking":
            yield "a turn cannot end with thinking"


@cache
def _is_schema(text):
    schema = json.loads(text)
    defined = {f"#/$defs/{name}" for name in schema.get("$defs", {})}
    validator = jsonschema.Draft202012Validator
    return validator(validator.META_SCHEMA).is_valid(schema) and set(re.findall(r'"\$ref": "(.*?)"', text)) <= defined
