import json
from pathlib import Path

from .atomic import write_atomically


def write_json(path: Path, content: object) -> None:
    write_atomically(path, json.dumps(content, indent=2, ensure_ascii=False) + "\n")
