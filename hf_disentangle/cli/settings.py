"""Fills a settings dataclass from a YAML file and from flags. Flags win."""

import argparse
import inspect
import json
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, Generic, TypeVar

import yaml
from transformers import HfArgumentParser, TrainingArguments

from ..data.files import open_text
from ..errors import UsageError, first_line, suggestion
from ..workflows.runs.arguments import RunArguments
from .parsing import Parser

Arguments = TypeVar("Arguments", bound=RunArguments)
LARGEST_CONFIG = 100_000  # characters


class SettingsParser(Parser, Generic[Arguments]):
    def __init__(self, command: str, settings: type[Arguments]) -> None:
        super().__init__(command)
        self.settings = settings
        label = "--label_column L " if "label_column" in settings.__dataclass_fields__ else ""
        self.usage = f"%(prog)s --dataset D --attribute_column C {label}--output_dir O [--config YAML] [options]"
        self.add_argument("--config", type=Path, help="A YAML file of these settings. Flags win over it.")
        stock = {field.name: field for field in fields(TrainingArguments)}
        declared: dict[str, list[Any]] = {}
        for action in HfArgumentParser(settings)._actions:
            declared.setdefault(action.dest, []).append(action)
        # The class's own settings first, then its parents'.
        names = [name for kind in settings.__mro__ for name in inspect.get_annotations(kind) if name in declared]
        inherited = []
        for name in dict.fromkeys(names):
            for index, action in enumerate(declared[name]):
                if stock.get(name) is settings.__dataclass_fields__[name]:
                    inherited.append(f"--{name}")
                    action.help = argparse.SUPPRESS
                else:
                    default = "" if action.default in ("", None, []) else f" (default: {action.default})"
                    action.help = argparse.SUPPRESS if index else action.help + default
                action.default = argparse.SUPPRESS
                self._add_action(action)
                del action.option_strings[1:]  # the spelling with dashes still works
        self.formatter_class = argparse.RawDescriptionHelpFormatter
        self.epilog = "Every flag of transformers.TrainingArguments works too:\n" + textwrap.fill(
            " ".join(dict.fromkeys(inherited)), 110, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
        )

    def parse_settings(self, arguments: Sequence[str]) -> Arguments:
        values = vars(self.parse(arguments))
        if config := values.pop("config"):
            values = vars(self.parse(self.flags_in(config))) | values
            del values["config"]
        try:
            return self.settings(**values)
        except UsageError:
            raise
        except (ValueError, TypeError, ImportError) as error:  # from the stock checks
            raise UsageError(" ".join(str(error).split())) from error

    def flags_in(self, config: Path) -> list[str]:
        """A config's values pass through the same parsers as flags. YAML alone would read 1e-3 as text."""
        with open_text(config, "utf-8") as stream:
            text = stream.read(LARGEST_CONFIG + 1)
        if len(text) > LARGEST_CONFIG:
            raise UsageError(f"{config} is over {LARGEST_CONFIG:,} characters, too large for a config. Check the path.")
        try:
            if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text)):
                raise UsageError(f"{config} uses a YAML alias (*name). Write the value out.")
            entries, root = yaml.safe_load(text) or {}, yaml.compose(text, yaml.SafeLoader)
        except (yaml.YAMLError, RecursionError) as error:
            line = f" at line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
            raise UsageError(f"{config} is not YAML{line}: {first_line(error)}.") from error
        if not isinstance(entries, dict):
            raise UsageError(f"{config} must hold lines such as `mi_weight: 1.0`.")
        for key, count in Counter(str(key.value) for key, _ in root.value).most_common(1) if root else ():
            if count > 1:
                raise UsageError(f"{config} sets {key} {count} times. Keep one.")
        known, flags = [field.name for field in fields(self.settings)], []
        for key, value in entries.items():
            if key not in known:
                raise UsageError(f"{config} has an unknown setting {key!r}.{suggestion(str(key), known)}")
            if isinstance(value, list):
                flags += [f"--{key}", *map(str, value)]
            elif value is False and self._option_string_actions[f"--{key}"].choices:
                flags.append(f"--{key}=no")  # YAML reads `no` as false
            elif value is not None:
                flags.append(f"--{key}={json.dumps(value) if isinstance(value, dict) else value}")
        return flags
