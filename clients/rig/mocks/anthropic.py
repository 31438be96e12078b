"""The Messages API, as Claude Code uses it."""

import json
import uuid

from .server import Json, Kind, Mock, Reply, Request, text_of

# The client takes a conversation with no output tokens to have nothing cached.
OUTPUT_TOKENS = 20


class Anthropic(Mock):
    conversation = "messages"

    def classify(self, path: str, body: Json) -> Kind:
        if path != "/v1/messages":
            return "side"
        prompt = text_of([message for message in body["messages"] if message["role"] == "user"][-1])
        if "<summary> block" in prompt:
            return "summary"
        return "turn" if body.get("tools") and "[SUGGESTION MODE" not in prompt else "side"

    def encode(self, request: Request, reply: Reply) -> Json | list[Json]:
        if "max_tokens" not in request.body:
            return {"input_tokens": len(request.text) // 4}
        message = {
            "id": f"msg_{uuid.uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": request.body["model"],
            "content": [_block(request, reply)],
            "stop_reason": "tool_use" if reply.tool else "end_turn",
            "stop_sequence": None,
            "usage": {
                "input_tokens": 0,
                "output_tokens": OUTPUT_TOKENS,
                "cache_read_input_tokens": 0,
                "cache_creation_input_tokens": reply.tokens - OUTPUT_TOKENS,
                **reply.usage,
            },
        }
        return _events(message) if request.body.get("stream") else message


def _block(request: Request, reply: Reply) -> Json:
    if reply.tool:
        call = f"toolu_{uuid.uuid4().hex}"
        return {"type": "tool_use", "id": call, "name": reply.tool, "input": reply.arguments}
    # Without these tags the client asks for the summary again.
    text = f"<summary>\n{reply.text}\n</summary>" if request.kind == "summary" else reply.text
    return {"type": "text", "text": text}


def _events(message: Json) -> list[Json]:
    [block] = message["content"]
    if block["type"] == "text":
        opening = {**block, "text": ""}
        delta = {"type": "text_delta", "text": block["text"]}
    else:
        opening = {**block, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    stop = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    return [
        {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": opening},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": message["usage"]},
        {"type": "message_stop"},
    ]
