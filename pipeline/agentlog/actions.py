"""An agent's tool calls."""

import msgspec

# Enough for a click or a URL. A pasted document would bloat `pairs`.
MAX_ACTION_CHARS = 200


class Action(msgspec.Struct, frozen=True, gc=False):
    """`arguments` is JSON, and `words` a caption."""

    name: str
    arguments: str
    words: str


class _Call(msgspec.Struct, gc=False):
    tool_name: str
    arguments: msgspec.Raw = msgspec.Raw()


class _Block(msgspec.Struct, gc=False):
    type: str = ""
    name: str = ""
    input: msgspec.Raw = msgspec.Raw()


class _Response(msgspec.Struct, gc=False):
    content: list[_Block]


_decode_call = msgspec.json.Decoder(_Call).decode
_decode_response = msgspec.json.Decoder(_Response).decode


def action_of(kind: str, payload: msgspec.Raw) -> Action | None:
    """The call that a `tool_call` makes, or the last one that a `chat_response` asks for."""
    try:
        if kind == "tool_call":
            call = _decode_call(payload)
            return _action(call.tool_name, call.arguments)
        for block in reversed(_decode_response(payload).content):
            if block.type == "tool_use":
                return _action(block.name, block.input)
    except (RecursionError, ValueError):
        pass  # The screens alone must do where a trace has no action.
    return None


def _action(name: str, raw: msgspec.Raw) -> Action:
    arguments = msgspec.json.decode(raw or b"{}")
    if isinstance(arguments, dict):
        listed = ", ".join(f"{key}={_json(value)}" for key, value in sorted(arguments.items()))
    else:
        listed = _json(arguments)
    text = f"{name}({listed})"
    words = text if len(text) <= MAX_ACTION_CHARS else text[: MAX_ACTION_CHARS - 1] + "…"
    return Action(name, _json(arguments), words)


def _json(value: object) -> str:
    return msgspec.json.encode(value, order="sorted").decode()
