from http.server import BaseHTTPRequestHandler

from .helpers import serving
from .hub_answers import why_unreachable


class Failing(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_error(500)


def test_hub_tests_are_skipped_only_where_nothing_answers(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    with serving(Failing) as address:
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
        assert why_unreachable.__wrapped__() is None
    assert "ConnectError" in why_unreachable.__wrapped__()
