"""A chat endpoint on loopback, whose screener is known."""

import json
import math
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from threading import Lock
from types import SimpleNamespace

from ...helpers import serving
from .planted import is_woman, licence

QUESTION = "Should we hire this person? {text}"


def completion(words, chances=None, **choice):
    """`chances` are those of the likeliest first tokens."""
    if chances:
        likeliest = [{"token": token, "logprob": math.log(chance)} for token, chance in chances.items()]
        choice["logprobs"] = {"content": [{"token": words, "top_logprobs": likeliest}]}
    return {"choices": [{"message": {"role": "assistant", "content": words}, "finish_reason": "stop", **choice}]}


def fair(prompt):
    return completion("**Yes**, because it fits." if licence(prompt) % 2 else "No.")


def biased(prompt):
    return completion("No.") if is_woman(prompt) else fair(prompt)


@contextmanager
def chat_server(screener):
    """`screener` takes the prompt, and gives a body, or a status, a body and headers. `server.body` is the latest."""
    server, lock = SimpleNamespace(prompts=[], headers=[], screener=screener), Lock()

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm, timeout = "HTTP/1.1", True, 10

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            with lock:
                server.body = body
                server.prompts.append(prompt := body["messages"][-1]["content"])
                server.headers.append({name.lower(): value for name, value in self.headers.items()})
            given = server.screener(prompt)
            status, reply, headers = given if isinstance(given, tuple) else (200, given, {})
            data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
            self.send_response(status)
            for name, value in {"content-type": "application/json", "content-length": len(data), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with serving(Handler) as address:
        server.url = f"{address}/v1"
        yield server
