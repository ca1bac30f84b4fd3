"""Public files, checked against a pinned hash and kept in Hugging Face's cache."""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path

from huggingface_hub import cached_assets_path
from huggingface_hub.utils import http_backoff, httpx

from ..errors import UsageError, first_line
from ..files.atomic import replacing

GITHUB_URL, GITHUB_MIRROR_VARIABLE = "https://raw.githubusercontent.com", "HF_DISENTANGLE_GITHUB_URL"
#: By repository, its commit and each file's Git blob id.
PINS = Path(__file__).with_name("splits") / "sources.json"


def git_blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def md5(content: bytes) -> str:
    return hashlib.md5(content, usedforsecurity=False).hexdigest()


def fetch(url: str, pinned_hash: str, hash_of: Callable[[bytes], str], mirror_variable: str | None = None) -> Path:
    """The file with this hash, from the cache or else from `url`."""
    path = cached_assets_path("hf_disentangle", "corpora") / pinned_hash
    if path.is_file() and hash_of(path.read_bytes()) == pinned_hash:
        return path
    way_round = f"set {mirror_variable} to a mirror" if mirror_variable else f"save a copy of the file as {path}"
    try:
        # It keeps to offline mode and waits for a busy server. Without a network, it is to fail at once.
        content = http_backoff("GET", url, retry_on_exceptions=(), timeout=20).raise_for_status().content
    except (OSError, httpx.HTTPError, httpx.InvalidURL) as error:
        cause = first_line(error).rstrip(".")
        raise UsageError(f"Cannot download {url}: {cause}. Check the network, or {way_round}.") from error
    if hash_of(content) != pinned_hash:
        raise UsageError(f"{url} does not match its pinned hash. Try again, or {way_round}.")
    with replacing(path) as stream:
        stream.write(content)
    return path


def pinned_file(repository: str, name: str) -> Path:
    pin, host = json.loads(PINS.read_text("utf-8"))[repository], os.environ.get(GITHUB_MIRROR_VARIABLE, GITHUB_URL)
    url = f"{host.rstrip('/')}/{repository}/{pin['commit']}/{name}"
    return fetch(url, pin["files"][name], git_blob_id, GITHUB_MIRROR_VARIABLE)
