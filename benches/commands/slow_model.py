"""An OpenAI-compatible server on loopback that takes a fixed time over every reply.

It has a process of its own, so that its work is not counted as a client's.
"""

import asyncio
import json
import re
import resource
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

MODEL = "gpt-4o-mini"
RIGHT = "kim@example.com"
# The model gives these before the right address, to a document that asks for one slip or two.
SLIPS = ("kim at example", "kim@example.org")

CONTENT_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)
SLIPS_WANTED = re.compile(rb"\(slips: (\d)\)")
STREAM_WANTED = re.compile(rb'"stream": ?true')


def address_for(request: bytes) -> str:
    """A retry quotes the last slip, so the server needs no memory."""
    wanted = SLIPS_WANTED.search(request)
    if not wanted:
        return RIGHT
    made = max((count for count, slip in enumerate(SLIPS, 1) if slip.encode() in request), default=0)
    return SLIPS[made] if made < int(wanted[1]) else RIGHT


@cache
def response(address: str, is_streamed: bool) -> bytes:
    content = json.dumps({"email": address})
    message = {"role": "assistant", "content": content}
    usage = {"prompt_tokens": 80, "completion_tokens": 9, "total_tokens": 89}
    envelope = {"id": "chatcmpl-1", "created": 1, "model": MODEL}
    if is_streamed:
        events: list[dict[str, object]] = [
            {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
            {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]},
            {"choices": [], "usage": usage},
        ]
        data = [json.dumps(envelope | {"object": "chat.completion.chunk"} | event) for event in events]
        kind, body = "text/event-stream", "".join(f"data: {each}\n\n" for each in [*data, "[DONE]"])
    else:
        choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
        whole = envelope | {"object": "chat.completion", "choices": choices, "usage": usage}
        kind, body = "application/json", json.dumps(whole)
    return f"HTTP/1.1 200 OK\r\ncontent-type: {kind}\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode()


class Connection(asyncio.Protocol):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.unread = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self.unread += data
        head, _, body = self.unread.partition(b"\r\n\r\n")
        length = CONTENT_LENGTH.search(head)
        if length and len(body) >= int(length[1]):
            self.unread = b""
            reply = response(address_for(body), bool(STREAM_WANTED.search(body)))
            asyncio.get_running_loop().call_later(self.seconds, self.transport.write, reply)


async def serve(listener: socket.socket, seconds: float) -> None:
    loop = asyncio.get_running_loop()
    await loop.create_server(lambda: Connection(seconds), sock=listener, backlog=4096)
    print(listener.getsockname()[1], flush=True)
    await loop.run_in_executor(None, sys.stdin.read)


@contextmanager
def slow_model(seconds: float) -> Iterator[str]:
    """Gives the base URL. The server ends when its input is closed."""
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, __file__, str(seconds)], stdin=pipe, stdout=pipe, text=True) as server:
        assert server.stdout
        yield f"http://127.0.0.1:{int(server.stdout.readline())}/v1"


def allow_many_connections() -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 10_240), most_files))


if __name__ == "__main__":
    allow_many_connections()
    asyncio.run(serve(socket.create_server(("127.0.0.1", 0)), float(sys.argv[1])))
