"""An OpenAI-compatible server on loopback that takes a fixed time over every reply."""

import asyncio
import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from harness import REPLY

BODY = json.dumps({"choices": [{"message": {"content": REPLY}, "finish_reason": "stop"}]}).encode()
RESPONSE = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n%s" % (len(BODY), BODY)


@contextmanager
def slow_model(seconds: float) -> Iterator[str]:
    """Gives the base URL."""

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while length := re.search(rb"(?i)content-length: (\d+)", await reader.readuntil(b"\r\n\r\n")):
                await reader.readexactly(int(length[1]))
                await asyncio.sleep(seconds)
                writer.write(RESPONSE)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    events = asyncio.new_event_loop()
    server = events.run_until_complete(asyncio.start_server(serve, "127.0.0.1", 0, backlog=1024))
    threading.Thread(target=events.run_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
    events.call_soon_threadsafe(server.close)
