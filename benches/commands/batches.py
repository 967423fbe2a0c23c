"""The time and memory of `loop --batch`, against a stand-in for OpenAI that answers at once."""

import json
import os
import re
from http.server import BaseHTTPRequestHandler, HTTPServer
from multiprocessing import get_context
from typing import ClassVar

from harness import REPLY, contacts, run, show

MAX_REQUESTS = 50_000
COMPLETION = {
    "choices": [{"message": {"content": REPLY}, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 90, "completion_tokens": 10},
}


class Vendor(BaseHTTPRequestHandler):
    """A file, the batch that is made of it and that batch's results all have one number."""

    files: ClassVar[list[list[bytes]]] = []

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/files":
            self.files.append(re.findall(rb'"custom_id":"([^"]+)"', body))
            assert len(self.files[-1]) <= MAX_REQUESTS
            self.answer(json.dumps({"id": str(len(self.files) - 1)}))
        else:
            self.describe(json.loads(body)["input_file_id"])

    def do_GET(self) -> None:
        _, kind, number, *_ = self.path.split("/")
        if kind == "batches":
            return self.describe(number)
        response = {"status_code": 200, "body": COMPLETION}
        lines = (json.dumps({"custom_id": name.decode(), "response": response}) for name in self.files[int(number)])
        self.answer("\n".join(lines))

    def describe(self, number: str) -> None:
        self.answer(json.dumps({"id": number, "status": "completed", "output_file_id": number}))

    def answer(self, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *arguments: object) -> None:
        pass


def batches() -> None:
    """A whole quest in batches."""
    largest = int(os.environ.get("REINS_BENCH_ITEMS", "1000000"))
    server = HTTPServer(("127.0.0.1", 0), Vendor)
    # In a process of its own, as its memory would otherwise be counted with that of reins.
    vendor = get_context("fork").Process(target=server.serve_forever, daemon=True)
    vendor.start()
    address = f"http://127.0.0.1:{server.server_port}"
    for items in (largest // 10, largest):
        with contacts(items) as quest:
            run(quest, "scan")
            cost = run(quest, "loop", "--batch", "--model", "openai:gpt-6-luna", "--base-url", address, "--jobs", 64)
            show(f"loop --batch, {items:,} items", cost)
    vendor.terminate()
