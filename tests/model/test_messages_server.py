"""The other tests mean something only if the scripted server is strict."""

import anthropic
import pytest

from tests.model.messages_server import KEY, thinking

TEXT = {"type": "text", "text": "Hello."}
ASKS = {"role": "user", "content": [TEXT]}
CALLS = {"type": "tool_use", "id": "toolu_1", "name": "submit", "input": {}}
SUBMIT = {"name": "submit", "input_schema": {"type": "object", "properties": {"problems": {}}}}
REQUEST = {"model": "claude-sonnet-5-6", "max_tokens": 9, "system": [TEXT], "tools": [SUBMIT], "messages": [ASKS]}
THINKS = thinking(REQUEST, 1)


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"tool_choice": {"type": "any"}}, "cannot be forced"),
        ({"extra_body": {"temperature": 0}}, "temperature is not accepted"),
        ({"messages": [ASKS, {"role": "assistant", "content": [THINKS, TEXT]}]}, "prefill"),
        ({"messages": [ASKS, {"role": "assistant", "content": [THINKS, CALLS]}, ASKS]}, "needs its tool_result"),
        ({"messages": [ASKS, {"role": "assistant", "content": [TEXT]}, ASKS]}, "thinking blocks"),
        (
            {"messages": [ASKS | {"content": [TEXT] * 2}, {"role": "assistant", "content": [THINKS, TEXT]}, ASKS]},
            "unchanged",
        ),
        ({"system": [TEXT | {"cache_control": {"type": "ephemeral"}}] * 5}, "at most 4"),
        ({"tools": [{"name": "submit", "input_schema": {"$ref": "#/$defs/Answer"}}]}, "must be an object"),
    ],
)
def test_a_request_that_breaks_the_api_s_rules_is_rejected(server, change, why):
    with anthropic.Anthropic(api_key=KEY, base_url=server.url) as sdk:
        assert sdk.messages.create(**REQUEST).stop_reason == "tool_use"
        with pytest.raises(anthropic.BadRequestError, match=why):
            sdk.messages.create(**REQUEST | change)
    server.rejected.clear()


def test_the_sdk_makes_the_same_message_of_its_stream(server):
    with anthropic.Anthropic(api_key=KEY, base_url=server.url) as sdk, sdk.messages.stream(**REQUEST) as stream:
        streamed, whole = stream.get_final_message(), sdk.messages.create(**REQUEST)
    assert [block.to_dict() for block in streamed.content] == [block.to_dict() for block in whole.content]
    assert (streamed.stop_reason, streamed.usage.output_tokens) == ("tool_use", 100)
