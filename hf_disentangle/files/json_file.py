import json
from pathlib import Path

from .atomic import write_atomically


def write_json(path: Path, content: object) -> None:
    """A setting that was given as one of NumPy's numbers is written as a plain one."""
    text = json.dumps(content, indent=2, ensure_ascii=False, default=lambda number: number.item())
    write_atomically(path, text + "\n")
