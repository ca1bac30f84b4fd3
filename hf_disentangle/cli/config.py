"""Reads a `--config` file."""

import json
from collections import Counter
from pathlib import Path

import yaml

from ..data.text_files import open_text
from ..errors import UsageError, first_line
from ..options import with_home

LARGEST_CONFIG = 100_000  # characters


def read_config(config: str) -> dict[str, list[str] | None]:
    """Values as they were written, to be read as flags are. YAML itself takes 1e-3 for text, and `no` for false."""
    if not config:
        raise UsageError("--config has an empty path. Give a YAML file, or leave the flag out.")
    with open_text(Path(with_home(config)), "utf-8") as stream:
        text = stream.read(LARGEST_CONFIG + 1)
    if len(text) > LARGEST_CONFIG:
        raise UsageError(f"{config} is over {LARGEST_CONFIG:,} characters, too large for a config. Check the path.")
    try:
        has_alias = any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text))
        root = None if has_alias else yaml.compose(text, yaml.SafeLoader)
        pairs = root.value if isinstance(root, yaml.MappingNode) else []
        entries = [(written(key), values_in(node)) for key, node in pairs]
    except (yaml.YAMLError, RecursionError, ValueError, TypeError) as error:
        line = f" at line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise UsageError(f"{config} is not YAML{line}: {first_line(error)}.") from error
    if has_alias:
        raise UsageError(f"{config} uses a YAML alias (*name). Write the value out.")
    if not entries:
        raise UsageError(f"{config} has no settings. It must hold lines such as `seed: 1`.")
    for key, count in Counter(key for key, _ in entries).most_common(1):
        if count > 1:
            raise UsageError(f"{config} sets {key} {count} times. Keep one.")
    return dict(entries)


def values_in(node: yaml.Node) -> list[str] | None:
    if node.tag.endswith(":null"):
        return None
    return list(map(written, node.value if isinstance(node, yaml.SequenceNode) else [node]))


def written(node: yaml.Node) -> str:
    is_scalar = isinstance(node, yaml.ScalarNode)
    return node.value if is_scalar else json.dumps(yaml.safe_load(yaml.serialize(node)), default=str)
