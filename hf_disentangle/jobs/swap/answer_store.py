"""Keeps a model's answers on disk as they come, so that none is lost or bought twice.

A line holds the hash of an input, and the answer, encrypted with a key that only this input gives. So the file tells
nothing to somebody who does not have the texts.
"""

import base64
import json
import zlib
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from hashlib import blake2b, shake_256
from pathlib import Path
from secrets import token_bytes
from threading import Lock
from typing import Any

import numpy as np

from ...data.labels import label_name
from .answers import without_torch

ANSWERS_FOLDER, FORMAT_VERSION = "answers", 1
NONCE, ARRAY = 16, "\0array"


def digest(*parts: Any) -> bytes:
    return blake2b(json.dumps(parts).encode(), digest_size=32).digest()


def with_keystream(data: bytes, key: bytes) -> bytes:
    """Encrypts, and decrypts."""
    return (np.frombuffer(data, np.uint8) ^ np.frombuffer(shake_256(key).digest(len(data)), np.uint8)).tobytes()


def as_json(output: Any) -> Any:
    """Whatever a model gives, in a form that is read as the output itself is. Nothing is pickled."""
    if output is None or type(output) in (str, int, float, bool):
        return output
    output = without_torch(output)
    if isinstance(output, np.ndarray) and output.dtype.kind in "biuf":
        return {ARRAY: [output.dtype.str, output.shape, base64.b64encode(output.tobytes()).decode()]}
    if isinstance(output, Mapping):
        return {str(key): as_json(value) for key, value in output.items()}
    if np.iterable(output) and not isinstance(output, str):
        return list(map(as_json, output))
    if hasattr(output, "item"):
        return as_json(output.item())
    return output if isinstance(output, int | float) else label_name(output)


def from_json(fields: dict[str, Any]) -> Any:
    if ARRAY not in fields:
        return fields
    dtype, shape, data = fields[ARRAY]
    return np.frombuffer(base64.b64decode(data), dtype).reshape(shape).copy()


class AnswerStore:
    """One model's answers. `identity` has all that decides an answer but the input.

    A model that it cannot tell from another is not `lasting`: its answers only finish a run that stopped.
    """

    def __init__(self, output_dir: str | Path, identity: Any, lasting: bool) -> None:
        self.identity, self.lasting = digest(FORMAT_VERSION, identity).hex(), lasting
        self.path = Path(output_dir, ANSWERS_FOLDER, f"{digest(self.identity).hex()[:32]}.log")
        lines = self.path.read_bytes().split(b"\n") if self.path.is_file() else []
        self.earlier = {name: sealed for name, _, sealed in (line.partition(b" ") for line in lines) if sealed}
        self.writing = Lock()

    def keys_of(self, draw: int, item: Hashable) -> tuple[bytes, bytes]:
        """The answer's name in the file, and its secret."""
        secret = digest(self.identity, draw, item)
        return blake2b(secret, digest_size=16).hexdigest().encode(), secret

    def get(self, draw: int, item: Hashable) -> Any:
        """What an earlier run got, or None. A line that a kill cut off fails its checksum."""
        if self.earlier:
            name, secret = self.keys_of(draw, item)
            with suppress(KeyError, ValueError, zlib.error):
                sealed = base64.b64decode(self.earlier[name])
                plain = zlib.decompress(with_keystream(sealed[NONCE:], secret + sealed[:NONCE]))
                return json.loads(plain, object_hook=from_json)
        return None

    def add(self, draw: int, answers: Iterable[tuple[Hashable, Any]]) -> None:
        """None stands for a call that failed, which is worth another try."""
        lines = []
        for item, output in answers:
            if output is not None:
                (name, secret), nonce = self.keys_of(draw, item), token_bytes(NONCE)
                sealed = with_keystream(zlib.compress(json.dumps(as_json(output)).encode(), 1), secret + nonce)
                lines.append(b"\n%s %s" % (name, base64.b64encode(nonce + sealed)))
        with self.writing:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as stream:
                stream.write(b"".join(lines))

    def finish(self) -> None:
        if not self.lasting:
            self.path.unlink(missing_ok=True)
            with suppress(OSError):  # it holds another model's
                self.path.parent.rmdir()
