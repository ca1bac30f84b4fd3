"""A chat model behind an OpenAI-compatible endpoint."""

import json
import logging
import os
import re
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

from ....errors import RunStopped, UsageError
from ..answers import REFUSAL
from .replies import CUT_SHORT, TOO_LONG, Reply

logger = logging.getLogger(__name__)

KEY_VARIABLE = "OPENAI_API_KEY"
RETRIES, LIKELIEST, FEW_LIKELIEST, LONGEST_MESSAGE = 6, 20, 5, 300
# The client also sends what OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS hold, which may be for another.
SENT_HEADERS = frozenset({"accept", "accept-encoding", "content-length", "content-type", "user-agent"})
FILTERED = re.compile(r"(?i)content[_ ](filter|policy|management)")
OVERFLOWING = re.compile(r"(?i)context[_ ](length|size|window)|maximum.{0,20}length|too (long|many tokens)")


def check_endpoint(url: str) -> None:
    """No message repeats the address, which may hold a secret."""
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address or parts.path.rstrip("/").endswith("/completions"):
        raise UsageError("--endpoint is a base address, such as http://localhost:8000/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise UsageError(f"--endpoint takes no password and no `?`. Put the key into the variable {KEY_VARIABLE}.")


class Endpoint:
    """Its calls may run side by side. The client retries them, and waits as long as the server asks."""

    def __init__(self, url: str, model: str, temperature: float, most_tokens: int, timeout: float) -> None:
        try:
            import openai
        except ImportError as error:
            raise UsageError("--endpoint needs the extra `endpoint`: pip install openai.") from error
        self.url, self.model, self.key = url.rstrip("/"), model, os.environ.get(KEY_VARIABLE, "").strip()
        if not (self.key.isascii() and self.key.isprintable()):
            raise UsageError(f"{KEY_VARIABLE} holds a line break or a character that no key has. Set it again.")
        parts = urlsplit(url)
        if self.key and parts.scheme == "http" and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
            logger.warning(f"{KEY_VARIABLE} is sent to {parts.hostname} unencrypted. Use https, or unset it.")
        # A proxy could read a plain request. For https it only passes on what it cannot read.
        http = openai.DefaultHttpxClient(
            follow_redirects=False, trust_env=parts.scheme == "https", event_hooks={"request": [self.sign]}
        )
        # The client never holds the key, so it cannot log it.
        self.client = openai.OpenAI(
            api_key="-", base_url=self.url, timeout=timeout, max_retries=RETRIES, http_client=http
        )
        self.settings: dict[str, Any] = {"temperature": temperature, "max_tokens": most_tokens}
        self.settings |= {"logprobs": True, "top_logprobs": LIKELIEST}
        self.first_call, self.has_answered = Lock(), False
        self.stopped_by: Exception | None = None

    def stop(self, failure: Exception | None = None) -> Exception:
        """No request leaves after this, not even a retry."""
        self.stopped_by = self.stopped_by or failure or RunStopped("The run has stopped.")
        return self.stopped_by

    def sign(self, request: Any) -> None:
        if self.stopped_by:
            raise self.stopped_by
        for name in set(request.headers) - SENT_HEADERS:
            del request.headers[name]
        request.headers["host"] = request.url.netloc.decode()
        if self.key:
            request.headers["authorization"] = f"Bearer {self.key}"

    def __call__(self, messages: list[dict[str, str]]) -> Reply | None:
        """The first call goes alone, to learn whether the key is right and which settings the server takes."""
        with self.first_call:
            if not self.has_answered:
                reply, self.has_answered = self.ask(messages), True
                return reply
        return self.ask(messages)

    def ask(self, messages: list[dict[str, str]]) -> Reply | None:
        import openai

        body = {"model": self.model, "messages": messages, **self.settings}
        try:
            return reply_in(self.client.post("/chat/completions", body=body, cast_to=bytes))
        except openai.APIStatusError as error:
            status, said = error.status_code, " ".join(error.response.text.split())
            if status in (400, 413, 422) and (FILTERED.search(said) or OVERFLOWING.search(said) or status == 413):
                return Reply(stop=REFUSAL if FILTERED.search(said) else TOO_LONG)
            if status in (400, 403, 422) and not self.has_answered and self.give_way(said, status):
                return self.ask(messages)
            failure = self.failure(status, said)
        except openai.APITimeoutError:
            failure = RunStopped(f"{self.url} did not answer in time, in {RETRIES + 1} tries. Raise --timeout.")
        except openai.APIConnectionError:
            failure = RunStopped(f"Cannot reach {self.url}, in {RETRIES + 1} tries. Check --endpoint and the server.")
        raise self.stop(failure)  # outside the handler, since the client's error may quote the key

    def give_way(self, complaint: str, status: int) -> bool:
        """Changes the setting that the server does not take, if there is one."""
        settings = self.settings
        if "max_tokens" in settings and "max_completion_tokens" in complaint:
            settings["max_completion_tokens"] = settings.pop("max_tokens")
        elif "temperature" in settings and "temperature" in complaint:
            del settings["temperature"]
            logger.warning(f"{self.model} does not take this --temperature, and answers at its own.")
        elif "top_logprobs" in complaint and settings.get("top_logprobs") == LIKELIEST:
            settings["top_logprobs"] = FEW_LIKELIEST
        elif "logprobs" in settings and ("logprobs" in complaint or status != 403):
            del settings["logprobs"], settings["top_logprobs"]
        else:
            return False
        return True

    def failure(self, status: int, said: str) -> Exception:
        if status in (401, 403):  # the server's words often hold a part of the key
            cause = f"refused the key in {KEY_VARIABLE}" if self.key else f"wants a key, and {KEY_VARIABLE} is not set"
            return UsageError(f"{self.url} {cause} (HTTP {status}). Set it to a key that may use {self.model}.")
        if status < 400:
            return UsageError(
                f"{self.url} redirects (HTTP {status}), and the key is not sent on. Give the final address."
            )
        said = (said.replace(self.key, "[key]") if self.key else said)[:LONGEST_MESSAGE]
        if status in (408, 409, 429) or status >= 500:
            advice = "Lower --parallel, or wait." if status == 429 else "Check the server."
            return RunStopped(f"{self.url} goes on answering HTTP {status}: {said} {advice}")
        return UsageError(f"{self.url} answered HTTP {status}: {said} Check the model's name and --endpoint.")


def reply_in(body: bytes) -> Reply | None:
    """None where the body is no chat completion. That is not kept, so the next run asks again."""
    try:
        choice = json.loads(body)["choices"][0]
        message, reason = choice["message"], choice.get("finish_reason")
        if message.get("refusal") or reason == "content_filter":
            return Reply(stop=REFUSAL)
        text = message.get("content") or ""
        tokens = [
            (str(entry["token"]), likeliest_at(entry)) for entry in (choice.get("logprobs") or {}).get("content") or ()
        ]
        text = text if isinstance(text, str) else "".join(part.get("text", "") for part in text)
        return Reply(text, tokens, CUT_SHORT if reason == "length" else "")
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def likeliest_at(entry: dict[str, Any]) -> dict[str, float]:
    """The chosen token need not be among the likeliest. Two tokens may be spelt alike, and the likelier is kept."""
    listed = [each for each in (*(entry.get("top_logprobs") or ()), entry) if each.get("logprob") is not None]
    return {str(each["token"]): float(each["logprob"]) for each in sorted(listed, key=lambda each: each["logprob"])}
