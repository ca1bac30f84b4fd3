"""Writes results as they come, without harming an earlier file if the run fails."""

import sys
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from .atomic import replacing


def write_lines(lines: Iterable[str], path: Path | None) -> None:
    with replacing(path) if path else nullcontext(sys.stdout.buffer) as stream:
        for line in lines:
            stream.write(f"{line}\n".encode())
            stream.flush()


def write_vectors(vectors: Iterable[np.ndarray], path: Path) -> tuple[int, int]:
    """Writes a float32 .npy file, and returns its shape."""
    with replacing(path) as stream:

        def write_header(shape: tuple[int, int]) -> None:
            # NumPy pads the header so that the first axis can grow in place.
            np.lib.format.write_array_header_1_0(stream, {"descr": "<f4", "fortran_order": False, "shape": shape})

        shape = (0, 0)
        for rows, vector in enumerate(vectors, 1):
            shape = (rows, len(vector))
            if rows == 1:
                write_header(shape)
            stream.write(vector.astype("<f4").tobytes())
        stream.seek(0)
        write_header(shape)
    return shape
