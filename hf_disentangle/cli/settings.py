"""Fills a settings dataclass from a command's arguments, and from a YAML file. The arguments win."""

import argparse
import json
import re
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import MISSING
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import yaml

from ..data.files import open_text
from ..errors import UsageError, first_line, suggestion, whole_message
from . import COMMANDS, EXAMPLES
from .flags import TRUTHS, Flag, flags_of

Settings = TypeVar("Settings")
#: By field, its values as they were typed.
Given = dict[str, list[str]]
LARGEST_CONFIG = 100_000  # characters
HELP_WIDTH = 100


def parse_settings(command: str, settings: type[Settings], arguments: Sequence[str]) -> Settings:
    return settings_in(settings, FlagParser(command, flags_of(settings)).given(arguments))


def settings_in(settings: type[Settings], given: Given) -> Settings:
    flags = flags_of(settings)
    values = {name: flag.read(given[name]) for name, flag in flags.items() if name in given}
    for name, flag in flags.items():
        if flag.default is MISSING and values.get(name, []) == []:
            raise UsageError(f"{flag.spelling} is required: {flag.help}")
    try:
        return settings(**values)
    except UsageError:
        raise
    except (ValueError, TypeError, ImportError) as error:  # from the checks of TrainingArguments
        raise UsageError(whole_message(error)) from error


class FlagParser(argparse.ArgumentParser):
    """Sorts the arguments by field. It reports a mistake in one message, with the nearest flag."""

    def __init__(self, command: str, flags: Mapping[str, Flag]) -> None:
        usage = [
            f"[{shown_in_usage(flag)}]" if flag.default is not MISSING else shown_in_usage(flag)
            for flag in flags.values()
            if flag.positional or flag.default is MISSING
        ]
        stock = " ".join(flag.spelling for flag in flags.values() if flag.stock)
        super().__init__(
            f"hf-disentangle {command}",
            usage=" ".join(["%(prog)s", *usage, "[--config YAML] [options]"]),
            description=f"{COMMANDS[command]}.",
            epilog=stock and f"Every flag of transformers.TrainingArguments works too:\n{textwrap.fill(stock, 110)}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        self.command, self.flags, self.field_of = command, flags, dict[str, str]()
        self.add_argument("--config", metavar="YAML", help="A file of these settings. Flags win over it.")
        titles = dict.fromkeys(flag.field.metadata.get("group") for flag in flags.values())
        groups = {title: self.add_argument_group(title) if title else self for title in titles}
        for name, flag in flags.items():
            add = groups[flag.field.metadata.get("group")].add_argument
            text = argparse.SUPPRESS if flag.stock else flag.help.replace("%", "%%")
            if flag.positional:  # never required here, since a config may give it
                add(name, nargs="*" if flag.several else "?", metavar=flag.metavar, help=text)
                continue
            spellings = [flag.spelling, *flag.field.metadata.get("aliases", ())]
            self.field_of |= dict.fromkeys(spellings, name)
            if flag.kind is bool:
                add(*spellings, action="store_true", help=text)  # for the help: `sorted_out` reads these
            else:
                values: Any = {"nargs": "+", "action": "extend"} if flag.several else {}
                add(*spellings, dest=name, metavar=flag.metavar, help=text, **values)

    def format_help(self) -> str:
        words = re.split(r" (?=--)", f"example: {self.prog} {EXAMPLES[self.command]}")
        lines = words[:1]
        for flag in words[1:]:
            fits = len(lines[-1] + flag) < HELP_WIDTH
            lines[-1:] = [f"{lines[-1]} {flag}"] if fits else [f"{lines[-1]} \\", f"  {flag}"]
        return "\n".join([*lines, "", super().format_help()])

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")

    def given(self, arguments: Sequence[str]) -> Given:
        switches, others = self.sorted_out(list(arguments))
        parsed = vars(self.parse_intermixed_args(others))
        config = parsed.pop("config")
        typed = {name: [own] if isinstance(own, str) else own for name, own in parsed.items() if own or own == ""}
        return (self.given_in(Path(config)) if config else {}) | typed | switches

    def sorted_out(self, arguments: list[str]) -> tuple[Given, list[str]]:
        """The switches and the other arguments. A switch may have a value, for which argparse would take a MODEL."""
        switches, others = Given(), list[str]()
        truths = ("true", "false") if any(flag.positional for flag in self.flags.values()) else TRUTHS
        off = {f"--no_{name}": name for name, flag in self.flags.items() if flag.kind is bool}
        while arguments and arguments[0] != "--":
            typed, equals, value = (argument := arguments.pop(0)).partition("=")
            spelling = f"--{typed[2:].replace('-', '_')}"
            if not typed.startswith("--") or " " in typed or typed in ("--help", "--config"):
                others.append(argument)
            elif spelling in off and not equals:
                switches[off[spelling]] = ["false"]
            elif spelling not in self.field_of:
                nearest = suggestion(spelling, [*self.field_of, *off, "--config"])
                raise UsageError(f"There is no flag {typed}.{nearest} See {self.prog} --help.")
            elif self.flags[name := self.field_of[spelling]].kind is not bool:
                others.append(spelling + equals + value)
            elif not equals and arguments and arguments[0].lower() in truths:
                switches[name] = [arguments.pop(0)]
            else:
                switches[name] = [value if equals else "true"]
        return switches, others + arguments

    def given_in(self, config: Path) -> Given:
        given, fields = Given(), {spelling[2:]: name for spelling, name in self.field_of.items()}
        fields |= {flag.field.metadata.get("former_key", name): name for name, flag in self.flags.items()}
        for key, value in read_config(config).items():
            if (name := fields.get(key, key)) not in self.flags:
                raise UsageError(f"{config} has an unknown setting {key!r}.{suggestion(key, self.flags)}")
            given[name] = value
        return given


def shown_in_usage(flag: Flag) -> str:
    values = f"{flag.metavar} [{flag.metavar} ...]" if flag.several else flag.metavar
    return values if flag.positional else f"{flag.spelling} {values}"


def read_config(config: Path) -> Given:
    """Values as they were written, to be read as flags are. YAML itself takes 1e-3 for text, and `no` for false."""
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
        raise UsageError(f"{config} must hold lines such as `seed: 1`.")
    nodes = [(str(key.value), node) for key, node in root.value] if root and entries else []
    for key, count in Counter(key for key, _ in nodes).most_common(1):
        if count > 1:
            raise UsageError(f"{config} sets {key} {count} times. Keep one.")

    def written(node: yaml.Node) -> str:
        is_scalar = isinstance(node, yaml.ScalarNode)
        return node.value if is_scalar else json.dumps(yaml.safe_load(yaml.serialize(node)), default=str)

    return {
        key: list(map(written, node.value if isinstance(node, yaml.SequenceNode) else [node]))
        for key, node in nodes
        if entries.get(key, "") is not None
    }
