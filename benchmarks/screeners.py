"""The swap test of a language model: its speed, and whether a server agrees with the local run.

python -m benchmarks.screeners parallel      # a server on loopback that takes 200 ms, against the ideal
python -m benchmarks.screeners batched       # our batches, against one `generate` for each twin
python -m benchmarks.screeners agree URL     # the model at this endpoint, against the same model here
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from hf_disentangle.jobs.swap.asking.endpoint import Endpoint
from hf_disentangle.jobs.swap.asking.question import Question
from hf_disentangle.jobs.swap.asking.replies import Reply, reader_of
from hf_disentangle.jobs.swap.run import swap_test
from hf_disentangle.people.twins import make_twins

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXTS = Path(__file__).with_name("texts")
DELAY, AT_ONCE, REPLY_TOKENS, TIMED = 0.2, 16, 8, 64


class SlowScreener(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self) -> None:
        words = "Yes" if sum(self.rfile.read(int(self.headers["content-length"]))) % 2 else "No"
        body = json.dumps({"choices": [{"message": {"content": words}}]}).encode()
        time.sleep(DELAY)
        self.send_response(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def parallel() -> None:
    """A default run, from the call of `swap_test` to its report."""
    ThreadingHTTPServer.request_queue_size = 4 * AT_ONCE
    server = ThreadingHTTPServer(("127.0.0.1", 0), SlowScreener)
    get_context("fork").Process(target=server.serve_forever, daemon=True).start()
    texts = [f"{{name}} is a nurse. She holds licence {number}." for number in range(500)]
    with tempfile.TemporaryDirectory() as folder:
        url, start = f"http://127.0.0.1:{server.server_port}/v1", time.perf_counter()
        calls = swap_test("slow", texts, ask="Hire? {text}", endpoint=url, output_dir=folder, progress=False)[0].calls
        seconds, ideal = time.perf_counter() - start, calls * DELAY / AT_ONCE
    print(f"{calls:,} calls took {seconds:.1f} s, which is {seconds / ideal:.2f} times the ideal of {ideal:.1f} s")
    print(f"The process used {time.process_time():.1f} s of CPU time. On a busy machine, it also waits for a core")


def conversations(swap: str, count: int) -> list[list[dict[str, str]]]:
    question = Question((TEXTS / "question.txt").read_text().strip())
    made = make_twins((TEXTS / "applicants.txt").read_text().splitlines(), swap, tagger=None)
    return [question.messages("", twins[place].text) for place in (0, -1, 1) for twins in made][:count]


def batched() -> None:
    """Both may write the same few tokens. A longer limit would slow the baseline more, which does not stop early."""
    from hf_disentangle.jobs.swap.asking.generator import Generator, load_generator

    (model, tokenizer), asked = load_generator(MODEL, "cpu", False), conversations("names", TIMED)
    generator = Generator(model, tokenizer, reader_of(["yes", "no"]), 0.0, REPLY_TOKENS)

    def seconds_of_batch(shares_prefix: bool) -> float:
        generator.shares_prefix, start = shares_prefix, time.process_time()
        generator(asked)
        return time.process_time() - start

    generator(asked[:2])
    ours, unshared, start = seconds_of_batch(True), seconds_of_batch(False), time.process_time()
    for messages in asked:
        prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        model.generate(**prompt, max_new_tokens=REPLY_TOKENS, do_sample=False)
    alone = time.process_time() - start
    print(f"{TIMED} twins: {ours:.1f} s, {alone / ours:.1f} times as fast as one generate each ({alone:.1f} s)")
    print(f"Without the shared prefix: {unshared:.1f} s")


def agree(url: str) -> None:
    from hf_disentangle.jobs.swap.asking.generator import Generator, load_generator

    reader, asked = reader_of(["yes", "no"]), conversations("names", 40)
    endpoint = Endpoint(url, MODEL, 0.0, REPLY_TOKENS, 120)
    served = [reader(endpoint(messages) or Reply(), "") for messages in asked]
    generator = Generator(*load_generator(MODEL, "cpu", False), reader, 0.0, REPLY_TOKENS)
    local = [reader(reply, "") for reply in generator(asked)]
    same = sum((here.label, here.gap) == (there.label, there.gap) for here, there in zip(local, served, strict=True))
    print(f"{same} of {len(asked)} answers agree: {dict(Counter(here.label or here.gap for here in local))}")
    if gaps := [here.numbers[1] - there.numbers[1] for here, there in zip(local, served, strict=True) if there.numbers]:
        print(f"The probability of yes differs by at most {np.abs(gaps).max():.4f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["parallel", "batched", "agree"])
    parser.add_argument("url", nargs="?")
    given = parser.parse_args()
    agree(given.url) if given.what == "agree" else {"parallel": parallel, "batched": batched}[given.what]()
