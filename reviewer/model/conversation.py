"""The loop in which the model calls tools until it submits an answer that we accept."""

import re
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from multiprocessing.pool import ThreadPool
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from reviewer.core.errors import ReviewerError, UnreadableError
from reviewer.core.signals import Ended
from reviewer.engine.review import Review
from reviewer.model.assistant import Assistant
from reviewer.model.client import Client
from reviewer.model.deadline import Deadline
from reviewer.model.errors import ModelError, RefusedError, crashes_as_model_errors
from reviewer.model.prompts import TOP_FOLDERS, as_data, guidelines_in, is_contributing_guide, prompt, sendable
from reviewer.model.reading_tools import FindDefinition, History, ListFiles, ReadFile, Search, ShowConfig, ShowDiff
from reviewer.model.replies import Json, Reply
from reviewer.model.running_tools import RunHook, RunLinter, RunScript
from reviewer.model.workspace import Tool, Workspace, cut

Result = TypeVar("Result")

CONCURRENT_CONVERSATIONS = 4
MOST_TURNS = 20

_CORRECTIONS = 2
_CALLS_PER_TURN = 12
_LONGEST_RESULT = 30_000
_SUBMIT = "submit"
_CACHE_UP_TO_HERE = {"cache_control": {"type": "ephemeral"}}
_BAD_ENDINGS = {
    "refusal": "the model refused to answer",
    "max_tokens": "the reply was cut off at the most room that it can have",
    "model_context_window_exceeded": "the conversation outgrew the model's context",
}


@dataclass(frozen=True)
class Task(Generic[Result]):
    """A prompt, and the type of the answer.

    `accept` turns an answer into what we can stand behind, and lists what was wrong with it. The model may
    correct itself twice; after that the result stands as it is. It is told to finish once only the share
    `time_to_leave` of the time budget remains.
    """

    prompt: str
    answer: type[Struct]
    accept: Callable[[Any, Workspace], tuple[Result, Sequence[str]]]
    time_to_leave: float = 0.15
    gets_contributing_guide: bool = True


def carry_out(assistant: Assistant, review: Review, tasks: Sequence[Task[Result]]) -> list[Result | ModelError]:
    """Each task's result, or why there is none. Earlier tasks get the budget first."""
    if not tasks:
        return []
    try:
        client, deadline = assistant.client(review.settings.model), assistant.deadline
        deadline.check()
    except ModelError as error:
        return [error] * len(tasks)
    tools = _tools(assistant, review)
    hooks = review.settings.hooks if RunHook in tools else {}
    installed = assistant.sandbox.installed if RunScript in tools else []
    guidance = guidelines_in(TOP_FOLDERS, review)
    # Trees are not thread-safe, so only the waiting for the model overlaps.
    engine = threading.Lock()

    def attempt(task: Task[Result]) -> Result | ModelError:
        try:
            with crashes_as_model_errors():
                workspace = Workspace(review, assistant.sandbox)
                system = _system(task, guidance, hooks=hooks, installed=installed, has_base=bool(review.change))
                return _Conversation(task, tools, workspace, engine, deadline).hold(client, system)
        except ModelError as error:
            return error

    # Unlike an executor, this pool does not wait for the requests that are under way when time is up.
    with ThreadPool(CONCURRENT_CONVERSATIONS) as pool:
        pending = [pool.apply_async(attempt, (task,)) for task in tasks]
        try:
            for done, result in enumerate(pending):
                review.analyser.progress("Asking the model", done, len(tasks))
                result.wait(deadline.left)
            review.analyser.progress("Asking the model", len(tasks), len(tasks))
        except Ended:
            deadline.cancelled = True
        except BaseException:
            deadline.cancelled = True
            raise
    # A tool that is at work has the trees. No other starts after the deadline.
    with engine:
        return [result.get() if result.ready() else deadline.error for result in pending]


def result_of(assistant: Assistant, review: Review, task: Task[Result]) -> Result:
    """One task's result. Raises ModelError."""
    (result,) = carry_out(assistant, review, [task])
    if isinstance(result, ModelError):
        raise result
    return result


class _Call(Struct):
    id: str
    name: str
    input: Json


class _Conversation(Generic[Result]):
    def __init__(
        self,
        task: Task[Result],
        tools: Sequence[type[Tool]],
        workspace: Workspace,
        engine: threading.Lock,
        deadline: Deadline,
    ) -> None:
        self._deadline = deadline
        self._task = task
        self._tools = {re.sub(r"(?<=.)([A-Z])", r"_\1", tool.__name__).lower(): tool for tool in tools}
        self._workspace = workspace
        self._engine = engine
        self._mistakes = 0
        self._accepted: list[Result] = []

    def hold(self, client: Client, system: str) -> Result:
        """Replies are cached by the whole request: the model, the prompt and all that the tools returned.

        Tools and checks run afresh each time, so a conversation is replayed as far as what it read is unchanged.
        """
        review = self._workspace.review
        opening = {
            "model": review.settings.model.id,
            "system": [_text(system) | _CACHE_UP_TO_HERE],
            "tools": [_declaration(name, kind) for name, kind in {**self._tools, _SUBMIT: self._task.answer}.items()],
        }
        history: list[Json] = []
        said = [_text(self._task.prompt)]
        replies, is_hurried = {}, False
        for turns_left in reversed(range(MOST_TURNS)):
            if not is_hurried and (turns_left <= _CORRECTIONS or self._deadline.is_within(self._task.time_to_leave)):
                said, is_hurried = [*said, _text(prompt("submit_now"))], True
            messages = [*history, {"role": "user", "content": said}]
            request = opening | {"messages": _marked_for_cache(messages)}
            key = msgspec.json.encode([client.endpoint, request]).decode()
            stored = review.analyser.cache.get(key)
            reply = msgspec.json.decode(stored, type=Reply) if stored else client.send(request)
            replies[key] = msgspec.json.encode(reply)
            with self._engine:
                self._deadline.check()
                response = self._respond(_calls_in(reply))
                # A run that was cut short must not pass for one that failed.
                self._deadline.check()
            # A turn that cannot be sent back is asked for again, since thinking is signed for all that came before it.
            if blocks := _returnable(reply):
                history, said = [*messages, {"role": "assistant", "content": blocks}], response
            if self._accepted:
                # Only now, so that a conversation that went nowhere is tried afresh next time.
                review.analyser.cache.put_many(replies)
                return self._accepted[0]
        raise ModelError(f"the model had not finished after {MOST_TURNS} turns")

    def _respond(self, calls: Sequence[_Call]) -> list[Json]:
        if not calls:
            self._count_mistake("the model gave no answer in the form that was asked for")
            return [_text(prompt("submit_now"))]
        blocks = []
        for number, call in enumerate(calls):
            try:
                self._deadline.check()
                if number >= _CALLS_PER_TURN:
                    raise RefusedError(f"make at most {_CALLS_PER_TURN} calls in one turn")
                text, failed = self._submit(call) if call.name == _SUBMIT else self._run(call), False
            except (RefusedError, ReviewerError, UnreadableError) as error:
                text, failed = str(error), True
            text = sendable(cut(text, _LONGEST_RESULT))
            blocks.append({"type": "tool_result", "tool_use_id": call.id, "content": text, "is_error": failed})
        return blocks

    def _run(self, call: _Call) -> str:
        if call.name not in self._tools:
            raise RefusedError(f"there is no tool `{call.name}`")
        try:
            tool = msgspec.convert(call.input, self._tools[call.name])
        except msgspec.ValidationError as error:
            raise RefusedError(str(error)) from None
        return as_data(tool.run(self._workspace))

    def _submit(self, call: _Call) -> str:
        try:
            answer = msgspec.convert(call.input, self._task.answer)
        except msgspec.ValidationError as error:
            self._count_mistake("the model's answer was malformed")
            raise RefusedError(str(error)) from None
        result, problems = self._task.accept(answer, self._workspace)
        if problems and self._mistakes < _CORRECTIONS:
            self._mistakes += 1
            raise RefusedError(prompt("rejected", problems=problems))
        self._accepted.append(result)
        return "Accepted."

    def _count_mistake(self, reason_for_giving_up: str) -> None:
        self._mistakes += 1
        if self._mistakes > _CORRECTIONS:
            raise ModelError(reason_for_giving_up)


def _system(task: Task[Result], guidance: Mapping[str, str], **sandbox_and_review: object) -> str:
    """It speaks only of the proof for which the task's answer has fields."""
    named = [path for path in guidance if is_contributing_guide(path) and not task.gets_contributing_guide]
    shown = {path: text for path, text in guidance.items() if path not in named}
    fields = task.answer.__struct_fields__
    return prompt("system", fields=fields, guidance=shown, named=named, turns=MOST_TURNS, **sandbox_and_review)


def _tools(assistant: Assistant, review: Review) -> list[type[Tool]]:
    job, can_run = review.job, not assistant.sandbox.problem
    offered: dict[type[Tool], object] = {
        ReadFile: True,
        ShowDiff: review.change,
        FindDefinition: True,
        Search: True,
        ListFiles: True,
        ShowConfig: True,
        History: job.git,
        RunLinter: True,
        RunHook: can_run and job.trusted and review.settings.hooks,
        RunScript: can_run,
    }
    return [tool for tool, works in offered.items() if works]


def _calls_in(reply: Reply) -> list[_Call]:
    if reply.stop_reason not in ("tool_use", "end_turn"):
        raise ModelError(_BAD_ENDINGS.get(reply.stop_reason, "the reply was malformed"))
    try:
        return [msgspec.convert(block, _Call) for block in reply.content if block.get("type") == "tool_use"]
    except msgspec.ValidationError:
        raise ModelError("the reply was malformed") from None


def _returnable(reply: Reply) -> list[Json]:
    """The API can send what it refuses to take back: blank text, and a turn with nothing but thinking."""
    blocks = [block for block in reply.content if block.get("type") != "text" or str(block.get("text", "")).strip()]
    return blocks if any(block.get("type") in ("text", "tool_use") for block in blocks) else []


def _marked_for_cache(messages: Sequence[Json]) -> list[Json]:
    """Mark our last two turns. The API looks only 20 blocks back from a mark, and one busy turn has more."""
    marked = list(messages)
    for position in range(0, len(messages), 2)[-2:]:
        *earlier, last = messages[position]["content"]
        marked[position] = {"role": "user", "content": [*earlier, last | _CACHE_UP_TO_HERE]}
    return marked


@cache
def _declaration(name: str, kind: type[Struct]) -> Json:
    definitions = msgspec.json.schema(kind)["$defs"]
    schema = definitions.pop(kind.__name__)
    description = schema.pop("description")
    inner = {"$defs": {title: _terse(one) for title, one in definitions.items()}} if definitions else {}
    return {"name": name, "description": description, "input_schema": _terse(schema) | inner}


def _terse(schema: Json) -> Json:
    """An object's schema without its title and its empty defaults, which every request would pay for."""
    properties = {
        name: {key: value for key, value in field.items() if key != "default" or value}
        for name, field in schema["properties"].items()
    }
    return {key: value for key, value in schema.items() if key != "title"} | {"properties": properties}


def _text(text: str) -> Json:
    return {"type": "text", "text": text}
