"""Loading a model asks the Hub some twenty questions, even when it is cached. A worker asks each only once."""

from huggingface_hub import get_session

ANSWERS = {}
LASTING = (200, 302, 307, 404)


def remember_answers(monkeypatch):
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
