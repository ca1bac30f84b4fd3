"""Fills a settings dataclass from a command's arguments, and from a YAML file. The arguments win."""

import argparse
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import MISSING
from typing import Any, NoReturn, TypeVar

from ..errors import UsageError, suggestion, whole_message
from ..options import with_home
from . import COMMANDS, EXAMPLES
from .config import read_config
from .flags import TRUTHS, Flag, flags_of

Settings = TypeVar("Settings")
#: By field, its values as they were typed.
Given = dict[str, list[str]]
HELP_WIDTH = 100


def parse_settings(
    command: str, settings: type[Settings], arguments: Sequence[str], claim: Callable[[str], object] | None = None
) -> Settings:
    """A gate gives `claim`, which gets the output folder before a mistake in any other setting can stop the run."""
    if claim and not {"-h", "--help"} & {*arguments} and (folder := output_dir_in(arguments)):
        claim(folder)
    return settings_in(settings, FlagParser(command, flags_of(settings)).given(arguments))


def output_dir_in(arguments: Sequence[str]) -> str | None:
    """Among arguments that may not be readable as a whole."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--output_dir", "--output-dir", nargs="?")
    parser.add_argument("--config", nargs="?", action="append", default=[])
    found = parser.parse_known_args(arguments)[0]
    folders = [found.output_dir]
    for config in filter(None, found.config):
        with suppress(UsageError, OSError):
            folders += read_config(config).get("output_dir") or []
    return next((with_home(folder) for folder in folders if folder and "\0" not in folder), None)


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
        inherited = textwrap.fill(" ".join(flag.spelling for flag in flags.values() if flag.inherited), HELP_WIDTH)
        super().__init__(
            f"hf-disentangle {command}",
            usage=" ".join(["%(prog)s", *usage, "[--config YAML] [options]"]),
            description=f"{COMMANDS[command]}.",
            epilog=inherited and f"These flags of transformers.TrainingArguments work too:\n{inherited}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        self.command, self.flags, self.field_of = command, flags, dict[str, str]()
        titles = sorted(
            dict.fromkeys(flag.group for flag in flags.values()), key=lambda title: title == "seldom needed"
        )
        groups = {title: self.add_argument_group(title) if title else self for title in titles}
        for name, flag in flags.items():
            add = groups[flag.group].add_argument
            text = argparse.SUPPRESS if flag.inherited else flag.help.replace("%", "%%")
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
        self.add_argument("--config", metavar="YAML", action="append", help="A file of settings. Flags win over it.")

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
        configured = Given()
        for config in parsed.pop("config") or ():
            for name, words in self.given_in(config).items():
                if configured.setdefault(name, words) != words:
                    raise UsageError(f"{config} sets {name}, and an earlier --config sets it otherwise. Keep one.")
        given = {name: value for name, value in parsed.items() if value or value == ""}
        typed = {name: [value] if isinstance(value, str) else value for name, value in given.items()}
        return configured | typed | switches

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

    def given_in(self, config: str) -> Given:
        given, fields = Given(), {spelling[2:]: name for spelling, name in self.field_of.items()}
        fields |= {flag.field.metadata.get("former_key", name): name for name, flag in self.flags.items()}
        for key, value in read_config(config).items():
            if (name := fields.get(key, key)) not in self.flags:
                raise UsageError(f"{config} has an unknown setting {key!r}.{suggestion(key, self.flags)}")
            if name in given:
                raise UsageError(f"{config} sets {name} under two names. Keep one.")
            if value is not None:
                given[name] = value
            elif self.flags[name].is_limit:
                raise UsageError(f"{config} gives {key} no value. Give the limit, or remove the line to have none.")
        return given


def shown_in_usage(flag: Flag) -> str:
    values = f"{flag.metavar} [{flag.metavar} ...]" if flag.several else flag.metavar
    return values if flag.positional else f"{flag.spelling} {values}"
