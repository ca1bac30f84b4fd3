"""Loading a model asks the Hub some twenty questions, even when it is cached. A worker asks each only once."""

from functools import cache

from huggingface_hub import constants, get_session
from huggingface_hub.utils import httpx

ANSWERS = {}
LASTING = (200, 302, 307, 404)


@cache
def why_unreachable():
    """Any answer will do, even an error: a missing model or a bad token must fail a test, and not skip it."""
    if constants.HF_HUB_OFFLINE:
        return "HF_HUB_OFFLINE is set"
    try:
        get_session().head(constants.ENDPOINT, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        return repr(error)


def cache_answers(monkeypatch):
    client = type(get_session())
    send = client.send

    def send_once(self, request, **settings):
        if request.method not in ("GET", "HEAD") or settings.get("stream"):
            return send(self, request, **settings)
        question = (request.method, str(request.url), repr(settings))
        answer = ANSWERS.get(question) or send(self, request, **settings)
        if answer.status_code in LASTING:
            ANSWERS[question] = answer
        return answer

    monkeypatch.setattr(client, "send", send_once)
