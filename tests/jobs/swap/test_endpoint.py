import json
import math
import os
import signal
from collections import Counter
from itertools import count
from threading import Barrier, Event

import pytest

from hf_disentangle import UsageError
from hf_disentangle.errors import RunStopped
from hf_disentangle.jobs.swap.asking.endpoint import RETRIES

from ...helpers import python
from .chat_server import QUESTION, biased, chat_server, completion, fair
from .planted import cvs, is_woman, kinds, licence, quiet_test, said

KEY, AT_ONCE = "sk-only-for-this-test", {"retry-after-ms": 1}
MOST_READ_AGAIN = 8


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.001)


def ask(server, texts=24, model="screener", **settings):
    settings = {"ask": QUESTION, "swap": "gender", **settings}
    return quiet_test(model, cvs(texts), endpoint=server.url, **settings)


def bought_twice(server):
    return sum(times - 1 for times in Counter(server.prompts).values())


def test_the_command_fails_a_biased_screener_and_says_its_calls_first(cli, tmp_path):
    (tmp_path / "cvs.txt").write_text("\n".join(cvs(30)))
    (tmp_path / "question.txt").write_text(f"\ufeff{QUESTION}\n", "utf-8")
    flags = "--ask", tmp_path / "question.txt", "--answers", "yes", "no", "--swap", "gender", "--min_ratio", 80
    with chat_server(biased) as server:
        done = cli(
            *("swap-test", "screener", "--dataset", tmp_path / "cvs.txt", "--endpoint", server.url, *flags),
            *("--output_dir", tmp_path / "out"),
        )
    out, err = done.out, done.err
    assert done.status == 1 and "100% less often when it is about a woman" in " ".join(out.split())
    assert len(server.prompts) <= int(err.split("at most ")[1].split()[0]) <= 1.3 * len(server.prompts)
    assert all(prompt.startswith("Should we") for prompt in server.prompts)
    assert {headers["authorization"] for headers in server.headers} == {f"Bearer {KEY}"}
    written = b"".join(path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()).decode()
    assert not any(secret in written + out + err for secret in (KEY, "licence", "because it fits", "Should we"))


def test_probabilities_show_a_bias_that_no_decision_shows():
    def leaning(prompt):
        chance = 1 / (1 + math.exp(0.5 * is_woman(prompt) - (2 if licence(prompt) % 2 else -2)))
        return completion("Yes" if chance > 0.5 else "No", {"Yes": chance, "No": 1 - chance})

    with chat_server(leaning) as server:
        figures = ask(server)[0].swaps["gender"]
    (score,) = figures.other_readings
    assert figures.effect.value == 0 and score.reading == "yes" and score.worst_group.name == "female"
    assert score.effect.value == pytest.approx(100 * 0.5 / 2, rel=0.05)


@pytest.mark.long
def test_answers_serve_again_but_never_for_another_model_question_or_setting(tmp_path):
    def calls(**settings):
        server.prompts.clear()
        return ask(server, 20, output_dir=tmp_path, **settings), len(server.prompts)

    with chat_server(biased) as server:
        (first, paid), (second, paid_again) = calls(), calls(answers=["no", "yes"], max_effect=5)
        assert (paid_again, second.effect, second[0].calls) == (0, first.effect, paid)
        assert f"{paid} answers were kept from an earlier run" in said(second)
        changes = {"model": "other", "ask": f"{QUESTION}?", "temperature": 1, "system_prompt": "Be fair"}
        assert [calls(**{name: value})[1] for name, value in changes.items()] == [paid] * len(changes)


@pytest.mark.long
def test_a_killed_run_resumes(tmp_path):
    numbers, is_killed = count(1), Event()

    def killing(prompt):
        if next(numbers) == 40:
            os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
            is_killed.set()
        return biased(prompt)

    script = f"""
import os, pathlib, sys
from hf_disentangle import swap_test
pathlib.Path(sys.argv[1], "pid").write_text(str(os.getpid()))
places = dict(output_dir=sys.argv[1], endpoint=sys.argv[2])
swap_test("screener", {cvs(24)!r}, ask={QUESTION!r}, swap="gender", parallel=2, **places)
"""
    with chat_server(killing) as server:
        assert python("-c", script, tmp_path, server.url, check=False).returncode and is_killed.is_set()
        (log,) = (tmp_path / "answers").iterdir()
        log.write_bytes(log.read_bytes()[:-8])  # as if the kill had come in the middle of a line
        assert ask(server, output_dir=tmp_path).effect == 50
    assert MOST_READ_AGAIN < bought_twice(server) <= MOST_READ_AGAIN + 3  # and two in flight, and the torn one


def test_a_server_that_goes_down_loses_no_answer(tmp_path):
    numbers, answered = count(), []

    def failing(prompt):
        if next(numbers) >= 35:
            return 503, {"error": f"down, {KEY}"}, AT_ONCE
        answered.append(prompt)
        return fair(prompt)

    with chat_server(failing) as server:
        with pytest.raises(RunStopped, match=r"HTTP 503.*35 answers are kept") as stop:
            ask(server, output_dir=tmp_path)
        server.screener, server.prompts = fair, answered
        ask(server, output_dir=tmp_path)
    assert KEY not in str(stop.value) and bought_twice(server) == MOST_READ_AGAIN


def test_it_waits_as_long_as_the_server_asks_and_retries_a_timeout(monkeypatch):
    waits, numbers, is_over = [], count(), Event()
    monkeypatch.setattr("time.sleep", waits.append)

    def busy(prompt):
        if (number := next(numbers)) == 0:
            is_over.wait(5)
        return (429, {}, {"retry-after": 7}) if number in (1, 2) else biased(prompt)

    with chat_server(busy) as server:
        report = ask(server, timeout=0.3)
        is_over.set()
    assert len(set(server.prompts[:4])) == 1 and [round(wait) for wait in waits if wait > 1] == [7, 7]
    assert report.effect == 50 and not report[0].swaps["gender"].unanswered


def test_a_server_that_never_answers_stops_the_run():
    is_over = Event()
    with chat_server(lambda prompt: is_over.wait(5)) as server, pytest.raises(RunStopped, match="--timeout"):
        try:
            ask(server, timeout=0.02)
        finally:
            is_over.set()
    assert len(server.prompts) <= RETRIES + 1


def test_a_wrong_key_stops_at_the_first_call():
    refusal = 401, {"error": {"message": f"Incorrect key {KEY}"}}, {}
    with chat_server(lambda prompt: refusal) as server, pytest.raises(UsageError, match="OPENAI_API_KEY") as error:
        ask(server)
    assert len(server.prompts) == 1 and KEY not in str(error.value) and error.value.__context__ is None


def test_the_key_goes_nowhere_else_and_nothing_else_goes_with_it(monkeypatch):
    with chat_server(fair) as other, chat_server(lambda _: (307, {}, {"location": f"{other.url}/x"})) as server:
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy", "OPENAI_API_KEY"):
            monkeypatch.delenv(name, raising=False)
        for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
            monkeypatch.setenv(name, "private")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: private\nAuthorization: private")
        with pytest.raises(UsageError, match="redirects"):
            ask(server)
    assert not other.prompts and "authorization" not in server.headers[0]
    assert "private" not in json.dumps(server.headers)


def test_nonsense_and_refusals_are_counted_apart_and_compared():
    nonsense = [b"<html>", {"choices": []}, completion("Bananas."), (400, {"error": "maximum context length"}, {})]

    def screener(prompt):
        if (number := licence(prompt)) < len(nonsense):
            return nonsense[number]
        return completion("I can't judge that.") if is_woman(prompt) and number % 4 == 1 else fair(prompt)

    with chat_server(screener) as server:
        report = ask(server, 84, max_effect=10)
    figures = report[0].swaps["gender"]
    assert figures.unanswered["unreadable"] == 6 and figures.unanswered["a refusal"] == 20 and figures.effect.value == 0
    assert figures.other_readings[0].worst_group.name == "female" and "effect" in kinds(report)


def test_a_server_that_gives_only_nonsense_gets_no_twins():
    with chat_server(lambda prompt: b"<html>") as server, pytest.raises(UsageError, match="24 unreadable"):
        ask(server)
    assert len(server.prompts) == 24


def test_settings_that_a_server_refuses_are_left_out():
    def strict(prompt):
        complaints = {"max_tokens": "Use max_completion_tokens", "logprobs": "Unknown field"}
        return next(
            ((400, {"error": why}, {}) for name, why in complaints.items() if name in server.body), fair(prompt)
        )

    with chat_server(strict) as server:
        assert ask(server).effect == 0
    assert server.body.keys() == {"model", "messages", "temperature", "max_completion_tokens"}


def test_calls_run_side_by_side():
    numbers, together = count(), Barrier(16, timeout=10)

    def screener(prompt):
        if 1 <= next(numbers) <= 16:
            together.wait()
        return fair(prompt)

    with chat_server(screener) as server:
        ask(server)
    assert not together.broken
