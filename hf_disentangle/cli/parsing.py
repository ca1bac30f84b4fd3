import argparse
import re
from collections.abc import Sequence
from inspect import signature
from pathlib import Path
from typing import NoReturn, TypeVar

from ..errors import LARGEST_SEED, UsageError, suggestion
from . import COMMANDS, EXAMPLES
from .row_by_row import check_input_and_output, require_text_output  # noqa: F401

Filled = TypeVar("Filled")
EXAMPLE_WIDTH = 100


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one message, with the nearest flag."""

    def __init__(self, command: str) -> None:
        super().__init__(f"hf-disentangle {command}", description=f"{COMMANDS[command]}.", allow_abbrev=False)
        self.command = command

    def format_help(self) -> str:
        words = re.split(r" (?=--)", f"example: {self.prog} {EXAMPLES[self.command]}")
        lines = words[:1]
        for flag in words[1:]:
            lines[-1:] = (
                [f"{lines[-1]} {flag}"] if len(lines[-1] + flag) < EXAMPLE_WIDTH else [f"{lines[-1]} \\", f"  {flag}"]
            )
        return "\n".join([*lines, "", super().format_help()])

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")

    def parse(self, arguments: Sequence[str]) -> argparse.Namespace:
        flags = self._option_string_actions
        for flag in (argument.partition("=")[0] for argument in arguments if argument.startswith("--")):
            if flag not in flags and flag != "--" and " " not in flag:
                raise UsageError(f"There is no flag {flag}.{suggestion(flag, flags)} See {self.prog} --help.")
        return self.parse_args(arguments)

    def add_reading_flags(self) -> None:
        self.add_argument("--text_column", default="text", help="a table's column with the text (default: text)")
        self.add_argument("--encoding", default="utf-8", help="the encoding of text files (default: utf-8)")

    def add_prompt(self) -> None:
        self.add_argument(
            "--prompt", help="what goes before each text, such as 'query: ', or the name of one of the model's prompts"
        )

    def add_rewrite_files(self, needs_styles: bool = True) -> None:
        add = self.add_argument
        add("rewrites", nargs="+", type=Path, help="text files or tables, with one rewrite for each row of the split")
        add("--dataset", required=True, help="the data that was rewritten")
        add("--attribute_column", required=needs_styles, help="the column with each row's own style")
        add("--split", help="the split that was rewritten (default: test, else validation, else the only one)")
        add(
            "--rewrites_column", default="text", help="the column to read when the rewrites are a table (default: text)"
        )
        target = self.add_mutually_exclusive_group()
        target.add_argument(
            "--to", metavar="LABEL", help="the target (default: the next, or opposite, style of each row)"
        )
        target.add_argument("--to_column", metavar="COLUMN", help="a column with each row's target")
        add("--seed", type=seed_number, default=0, help="(default: 0)")
        self.add_reading_flags()

    def add_model_and_input(self, batch_size: int, other_input: str = "") -> None:
        self.add_argument("model", help="a folder or a Hub id")
        kinds = f"a table, a text file with one row a line, {other_input}or - for standard input"
        self.add_argument("input", type=Path, help=kinds)
        self.add_reading_flags()
        self.add_argument("--batch_size", type=positive_integer, default=batch_size, help="(default: %(default)s)")
        self.add_argument("--device", help="such as cpu or cuda:1 (default: the best at hand)")


def seed_number(text: str) -> int:
    if not text.isdecimal() or int(text) > LARGEST_SEED:
        raise argparse.ArgumentTypeError(f"expected a whole number of 0 or more, up to {LARGEST_SEED}, not {text!r}")
    return int(text)


def positive_integer(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def settings_from(args: argparse.Namespace, settings: type[Filled]) -> Filled:
    """A dataclass, filled from the flags that have its fields' names."""
    return settings(**{name: value for name, value in vars(args).items() if name in signature(settings).parameters})
