"""What the mocks share: the HTTP server, the script of replies and the record of requests."""

import json
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Literal

Json = dict[str, Any]

# A turn is the agent at work, a summary is a compaction, and the rest (titles, token counts, a
# model-written handoff) is on the side.
Kind = Literal["turn", "summary", "side"]


@dataclass(frozen=True)
class Request:
    kind: Kind
    body: Json
    # Every string in the conversation, without the system prompt and the tools.
    text: str


@dataclass(frozen=True)
class Reply:
    """Text, or a call of `tool`. The agent believes that its context holds `tokens`."""

    text: str = "Done."
    tool: str | None = None
    arguments: Json = field(default_factory=dict)
    tokens: int = 1000
    # For Claude Code: counts that replace those which follow from `tokens`.
    usage: Json = field(default_factory=dict)
    # Any other status makes it a refusal, with `text` as the cause.
    status: int = 200


class RefusalError(Exception):
    """A scripted reply that is an HTTP error."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(reply.text)
        self.status = reply.status


Step = Reply | Callable[[Request], Reply]


class Mock(ABC):
    """Turns take their replies from `script`, in order. A step may be a function of the request."""

    # The field of a request that holds the conversation.
    conversation: str

    def __init__(self) -> None:
        self.script: list[Step] = []
        self.summary = "The work so far, in short."
        self.side = Reply()
        self._requests: list[Request] = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self._answer))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def requests(self, kind: Kind = "turn") -> list[Request]:
        return [request for request in self._requests if request.kind == kind]

    def forget(self, kind: Kind) -> None:
        self._requests = [request for request in self._requests if request.kind != kind]

    def sent(self, index: int = -1) -> str:
        """The conversation as the model saw it in one turn, by default the latest."""
        return self.requests()[index].text

    @abstractmethod
    def classify(self, path: str, body: Json) -> Kind: ...

    @abstractmethod
    def encode(self, request: Request, reply: Reply) -> Json | list[Json]:
        """A JSON body, or a list of server-sent events."""

    def _answer(self, path: str, body: Json) -> Json | list[Json]:
        request = Request(self.classify(path, body), body, text_of(body.get(self.conversation)))
        self._requests.append(request)
        reply = self._reply(request)
        if reply.status != Reply.status:
            raise RefusalError(reply)
        return self.encode(request, reply)

    def _reply(self, request: Request) -> Reply:
        if request.kind != "turn":
            return Reply(self.summary) if request.kind == "summary" else self.side
        step = self.script.pop(0) if self.script else Reply()
        return step(request) if callable(step) else step


def text_of(value: object) -> str:
    """Every string in a JSON value, one after another."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(map(text_of, value))
    return value if isinstance(value, str) else ""


def _handler(answer: Callable[[str, Json], Json | list[Json]]) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            try:
                reply = answer(self.path.partition("?")[0], body)
            except RefusalError as refusal:
                error = {"type": "error", "error": {"message": str(refusal)}}
                self.send("application/json", json.dumps(error).encode(), refusal.status)
                return
            if isinstance(reply, list):
                self.send("text/event-stream", "".join(_frames(reply)).encode())
            else:
                self.send("application/json", json.dumps(reply).encode())

        def send(self, media_type: str, data: bytes, status: int = 200) -> None:
            # An agent may give up on a request, as when it exits.
            with suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Content-Type", media_type)
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

        def log_message(self, format: str, *args: object) -> None:
            """Requests are recorded by the mock, not printed."""

    return Handler


def _frames(events: list[Json]) -> Iterable[str]:
    for event in events:
        name = f"event: {event['type']}\n" if "type" in event else ""
        yield f"{name}data: {json.dumps(event)}\n\n"
