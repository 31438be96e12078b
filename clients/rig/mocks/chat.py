"""The Chat Completions API, as OpenCode and Copilot CLI use it."""

import json
import uuid

from .server import Json, Kind, Mock, Reply, Request, text_of


class Chat(Mock):
    """The system prompt is one of the messages. `summary_cue` is in a request for a summary."""

    conversation = "messages"

    def __init__(self, summary_cue: str) -> None:
        super().__init__()
        self._summary_cue = summary_cue

    def classify(self, path: str, body: Json) -> Kind:
        if self._summary_cue in text_of(body["messages"][-1]):
            return "summary"
        return "turn" if body.get("tools") else "side"

    def encode(self, request: Request, reply: Reply) -> Json | list[Json]:
        name = uuid.uuid4().hex
        message: Json = {"role": "assistant", "content": reply.text}
        if reply.tool:
            function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
            call = {"index": 0, "id": name, "type": "function", "function": function}
            message = {"role": "assistant", "content": None, "tool_calls": [call]}
        usage = {
            "prompt_tokens": reply.tokens,
            "completion_tokens": 0,
            "total_tokens": reply.tokens,
        }
        choice = {"index": 0, "finish_reason": "tool_calls" if reply.tool else "stop"}
        head = {"id": name, "created": 0, "model": "mock", "usage": usage}
        if request.body.get("stream"):
            return [{**head, "choices": [{**choice, "delta": message}]}]
        return {**head, "choices": [{**choice, "message": message}]}
