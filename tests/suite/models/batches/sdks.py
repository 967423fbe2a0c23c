"""Holds a stand-in, and what reins sent it, to a vendor's own SDK: sdks.py VENDOR ADDRESS SENT."""

import io
import json
import sys
from pathlib import Path

import pydantic

vendor, address, path = sys.argv[1:]
sent = [call for call in json.loads(Path(path).read_text()) if call["method"] == "POST"]


def plain(value):
    """Also runs the checks that pydantic puts off until an iterable is read."""
    if isinstance(value, dict):
        return {name: plain(part) for name, part in value.items()}
    if isinstance(value, str) or not hasattr(value, "__iter__"):
        return value
    return [plain(part) for part in value]


def fits(kind, value):
    """A field that the type lacks is dropped, and so makes a difference."""
    adapter = pydantic.TypeAdapter(kind)
    assert plain(adapter.validate_python(value)) == value, value


def lines_in(text):
    return [json.loads(line) for line in text.split("\n") if line.startswith("{")]


def as_file(lines):
    return io.BytesIO("".join(json.dumps(line) + "\n" for line in lines).encode())


def check_openai():
    import openai
    from openai.types import BatchCreateParams
    from openai.types.chat import ChatCompletion
    from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming

    lines = [line for call in sent[::2] for line in lines_in(call["body"])]
    for line in lines:
        fits(CompletionCreateParamsNonStreaming, line["body"])
    for call in sent[1::2]:
        fits(BatchCreateParams, json.loads(call["body"]))

    client = openai.OpenAI(base_url=f"{address}/v1", api_key="none", _strict_response_validation=True)
    file = client.files.create(file=("a.jsonl", as_file(lines)), purpose="batch")
    made = client.batches.create(input_file_id=file.id, endpoint=lines[0]["url"], completion_window="24h")
    batches = list(client.batches.list())
    assert len(batches) == 4 and batches[-1].metadata["reins"]
    for batch in batches:
        for line in lines_in(client.files.content(client.batches.retrieve(batch.id).output_file_id).text):
            ChatCompletion.model_validate(line["response"]["body"])
    assert client.batches.cancel(made.id).status == "cancelled"


def check_anthropic():
    import anthropic
    from anthropic.types.messages import MessageBatchIndividualResponse
    from anthropic.types.messages.batch_create_params import Request

    requests = [request for call in sent for request in json.loads(call["body"])["requests"]]
    for request in requests:
        fits(Request, request)
        assert len(request["custom_id"]) <= 64

    client = anthropic.Anthropic(base_url=address, api_key="none", _strict_response_validation=True)
    made = client.messages.batches.create(requests=requests)
    batches = list(client.messages.batches.list())
    assert len(batches) == 4
    for batch in batches:
        for result in client.messages.batches.results(batch.id):
            MessageBatchIndividualResponse.model_validate(result.to_dict())
    assert client.messages.batches.cancel(made.id).cancel_initiated_at


def check_gemini():
    from google import genai
    from google.genai import types

    lines = [line for call in sent[1::3] for line in lines_in(call["body"])]
    for line in lines:
        request = dict(line["request"])
        types.GenerationConfig.model_validate(request.pop("generationConfig"))
        for content in [request.pop("systemInstruction"), *request.pop("contents")]:
            types.Content.model_validate(content)
        assert not request, request

    client = genai.Client(api_key="none", http_options={"base_url": address, "api_version": "v1beta"})
    file = client.files.upload(file=as_file(lines), config={"mime_type": "application/jsonl"})
    made = client.batches.create(model="m", src=file.name, config={"display_name": "mine"})
    batches = list(client.batches.list())
    assert len(batches) == 4 and batches[0].display_name == "mine"
    for batch in batches:
        batch = client.batches.get(name=batch.name)
        assert batch.state == types.JobState.JOB_STATE_SUCCEEDED
        for line in lines_in(client.files.download(file=batch.dest.file_name).decode()):
            types.InlinedResponse.model_validate({name: line[name] for name in line if name != "key"})
    client.batches.cancel(name=made.name)
    assert client.batches.get(name=made.name).state == types.JobState.JOB_STATE_CANCELLED


{"openai": check_openai, "anthropic": check_anthropic, "gemini": check_gemini}[vendor]()
