"""The contact quest with Instructor: the same prompts, rules and three tries.

    python instructor_contacts.py BASE_URL MODEL CALLS_IN_FLIGHT

It reads items.csv, writes results.jsonl, and prints the processor time that its start took.
"""

import asyncio
import csv
import json
import re
import sys
import time
from typing import TextIO

import instructor
import openai
import uvloop
from pydantic import BaseModel, ValidationInfo, field_validator

MANUAL = """You copy contact details out of documents. Never guess: give only what the document says.
Answer with one JSON object and nothing else."""
ADDRESS = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
FREE_MAIL_HOSTS = {"gmail.com", "naver.com", "outlook.com", "yahoo.com"}


class Contact(BaseModel):
    email: str

    @field_validator("email")
    @classmethod
    def is_in_the_source(cls, email: str, info: ValidationInfo) -> str:
        if not ADDRESS.fullmatch(email):
            raise ValueError("Write the address as name@host, exactly as the document spells it.")
        assert info.context
        if email.lower() not in ADDRESS.findall(info.context["source"].lower()):
            raise ValueError("Copy the address from the document. Do not complete or correct it.")
        return email


async def main(url: str, model: str, calls_in_flight: int, items: TextIO, results: TextIO) -> None:
    # aiohttp takes less processor time than the default transport.
    service = openai.AsyncOpenAI(base_url=url, api_key="unused", http_client=openai.DefaultAioHttpClient())
    client = instructor.from_openai(service, mode=instructor.Mode.JSON)
    print(time.process_time())

    rows = csv.DictReader(items)

    async def work() -> None:
        for row in rows:
            task = f"Find the author's e-mail address in this document.\n\n{row['source']}"
            contact = await client.create(
                model=model,
                messages=[{"role": "system", "content": MANUAL}, {"role": "user", "content": task}],
                response_model=Contact,
                context={"source": row["source"]},
                max_retries=2,
            )
            state = "REVIEW" if contact.email.partition("@")[2] in FREE_MAIL_HOSTS else "PASS"
            result = {"key": row["id"], "state": state, "submission": contact.model_dump()}
            print(json.dumps(result), file=results)

    await asyncio.gather(*(work() for _ in range(calls_in_flight)))
    await service.close()


with open("items.csv", newline="") as items, open("results.jsonl", "w") as results:
    uvloop.run(main(sys.argv[1], sys.argv[2], int(sys.argv[3]), items, results))
