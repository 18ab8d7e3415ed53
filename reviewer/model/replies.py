"""A reply of the Messages API, put together from the events of its stream.

The SDK's own accumulator adds fields to blocks and guesses at unfinished input, while blocks must go back as they came.
"""

from typing import Any

import msgspec
from msgspec import Struct

from reviewer.model.budget import Tokens

Json = dict[str, Any]

_APPENDED = {"text_delta": "text", "thinking_delta": "thinking", "signature_delta": "signature"}


class Reply(Struct, frozen=True):
    """The SDK does not validate replies, so we do."""

    content: list[Json]
    stop_reason: str
    usage: Tokens


class Assembly:
    """What has come of one reply so far. A malformed one raises ValueError, LookupError or TypeError."""

    def __init__(self) -> None:
        self.is_whole = False
        self._message: Json = {"content": [], "usage": {"input_tokens": 0, "output_tokens": 0}}
        self._inputs: dict[int, str] = {}

    @property
    def cost(self) -> Tokens:
        """What is known to be billed, even if the stream breaks."""
        try:
            return msgspec.convert(self._message.get("usage"), Tokens)
        except msgspec.ValidationError:
            return Tokens(0, 0)

    def take_whole(self, body: bytes) -> None:
        """Take a reply that came in one piece, as some gateways send it."""
        self._message, self.is_whole = msgspec.json.decode(body, type=Json), True

    def take(self, event: Json) -> None:
        """Take one event. Kinds that we do not know are passed over, as the API asks."""
        blocks = self._message["content"]
        match event:
            case {"type": "message_start", "message": {"usage": dict(usage)}}:
                self._message["usage"] |= usage
            case {"type": "content_block_start", "content_block": dict(block)}:
                blocks.append(block)
            case {"type": "content_block_delta", "index": index, "delta": {"partial_json": str(text)}}:
                self._inputs[index] = self._inputs.get(index, "") + text
            case {"type": "content_block_delta", "index": index, "delta": {"type": kind} as delta} if kind in _APPENDED:
                field = _APPENDED[kind]
                blocks[index][field] = blocks[index].get(field, "") + delta[field]
            case {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": dict(usage)}:
                self._message["stop_reason"] = reason
                self._message["usage"] |= {name: count for name, count in usage.items() if count is not None}
            case {"type": "message_stop"}:
                self.is_whole = True

    def reply(self) -> Reply:
        """The whole reply. The calls of one that stopped short have no input."""
        for index, text in self._inputs.items() if self._message.get("stop_reason") in ("tool_use", "end_turn") else ():
            self._message["content"][index]["input"] = msgspec.json.decode(text or "{}")
        return msgspec.convert(self._message, Reply)
