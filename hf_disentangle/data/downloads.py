"""Public files at pinned commits, checked by hash and kept in Hugging Face's cache."""

import hashlib
import json
import os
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


def fetch(url: str, blob_id: str) -> Path:
    """The file with this Git blob id, from the cache or else from `url`."""
    path = cached_assets_path("hf_disentangle", "corpora") / blob_id
    if path.is_file() and git_blob_id(path.read_bytes()) == blob_id:
        return path
    mirror = f"set {GITHUB_MIRROR_VARIABLE} to a mirror"
    try:
        # It keeps to offline mode and waits for a busy server. Without a network, it is to fail at once.
        content = http_backoff("GET", url, retry_on_exceptions=(), timeout=20).raise_for_status().content
    except (OSError, httpx.HTTPError, httpx.InvalidURL) as error:
        cause = first_line(error).rstrip(".")
        raise UsageError(f"Cannot download {url}: {cause}. Check the network, or {mirror}.") from error
    if git_blob_id(content) != blob_id:
        raise UsageError(f"{url} does not match its pinned hash. Try again, or {mirror}.")
    with replacing(path) as stream:
        stream.write(content)
    return path


def pinned_file(repository: str, name: str) -> Path:
    pin, host = json.loads(PINS.read_text("utf-8"))[repository], os.environ.get(GITHUB_MIRROR_VARIABLE, GITHUB_URL)
    return fetch(f"{host.rstrip('/')}/{repository}/{pin['commit']}/{name}", pin["files"][name])
