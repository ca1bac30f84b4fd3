"""One field of a settings dataclass as a flag: how it is spelled, described and read."""

import inspect
from collections.abc import Sequence
from dataclasses import MISSING, Field, dataclass
from enum import Enum
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from ..errors import UsageError, check_seed, suggestion
from ..options import Count, with_home

#: For fields that mean the same in every command, and have no description of their own.
USUAL_HELP = {
    "dataset": "A file, a folder of splits, a Hub id or a named corpus.",
    "text_column": "The column with the text.",
    "group_column": "Such as the author. A group stays on one side of every split.",
    "vectors_column": "The column or array with the vectors, in a file that has several.",
    "encoding": "The encoding of text files.",
    "seed": "Fixes every random choice.",
    "batch_size": "Texts at a time.",
    "device": "Such as cpu or cuda:1. (default: the best at hand)",
    "trust_remote_code": "Run code that comes with the model.",
    "prompt": "What goes before each text, such as 'query: ', or the name of one of the model's prompts.",
}
#: `--help` lists these after a command's everyday flags, unless they have a group of their own.
SELDOM_NEEDED = ("vectors_column", "encoding", "seed", "batch_size", "device", "trust_remote_code")
#: And these before them.
FIRST = ("dataset", "output_dir", "output")
TRUTHS = dict.fromkeys(("true", "yes", "on", "t", "y", "1"), True)
TRUTHS |= dict.fromkeys(("false", "no", "off", "f", "n", "0"), False)
EXPECTED = {int: "a whole number", float: "a number", bool: "true or false", Count: "a whole number above 0"}


@dataclass(frozen=True)
class Flag:
    field: Field[Any]
    kind: Any  # of one value
    several: bool
    inherited: bool  # from transformers as it is

    @property
    def positional(self) -> bool:
        return "positional" in self.field.metadata

    @property
    def group(self) -> str | None:
        """Its heading in `--help`, or None for an everyday flag."""
        return self.field.metadata.get("group", "seldom needed" if self.field.name in SELDOM_NEEDED else None)

    @property
    def is_limit(self) -> bool:
        """Whether a gate or a budget is off without it."""
        return self.default is None and self.field.name.startswith(("max_", "min_", "leakage_"))

    @property
    def spelling(self) -> str:
        return self.metavar if self.positional else self.field.metadata.get("flag", f"--{self.field.name}")

    @property
    def metavar(self) -> str:
        return self.field.metadata.get("metavar", self.field.name.rpartition("_")[2].upper())

    @property
    def default(self) -> Any:
        return self.field.default if self.field.default_factory is MISSING else self.field.default_factory()

    @property
    def choices(self) -> list[str]:
        if isinstance(self.kind, type) and issubclass(self.kind, Enum):
            return [str(member.value) for member in self.kind]
        literals = get_args(self.kind) if get_origin(self.kind) is Literal else ()
        return list(map(str, self.field.metadata.get("choices") or literals))

    @property
    def help(self) -> str:
        text, default = self.field.metadata.get("help") or USUAL_HELP.get(self.field.name, ""), self.default
        if default is True:
            return f"{text} (default: on; --no_{self.field.name} turns it off)"
        if default is False or default in (MISSING, None, "", [], ()) or "(default:" in text:
            return text
        return f"{text} (default: {' '.join(map(str, default)) if isinstance(default, list | tuple) else default})"

    def read(self, words: Sequence[str]) -> Any:
        if not self.several and len(words) != 1:
            raise UsageError(f"{self.spelling} takes one value, not a list of {len(words)}.")
        return [self.read_one(word) for word in words] if self.several else self.read_one(words[0])

    def read_one(self, word: str) -> Any:
        word = "no" if word.lower() == "false" and "no" in self.choices else word  # as YAML writes it
        if self.choices and word not in self.choices:
            known = ", ".join(self.choices)
            raise UsageError(f"{self.spelling} must be one of {known}, not {word!r}.{suggestion(word, self.choices)}")
        if self.kind not in EXPECTED:
            if "\0" in word or (not word and (self.kind is Path or self.field.name == "output_dir")):
                raise UsageError(f"{self.spelling} cannot be {word!r}. Give it a value.")
            return Path(with_home(word)) if self.kind is Path else with_home(word)
        try:
            value = TRUTHS[word.lower()] if self.kind is bool else float(word) if self.kind is float else int(word)
            if self.kind == Count and value < 1:
                raise ValueError(word)
        except (KeyError, ValueError):
            raise UsageError(f"{self.spelling} must be {EXPECTED[self.kind]}, not {word!r}.") from None
        if self.field.name == "seed":
            check_seed(int(value))
        return value


def flags_of(settings: Any) -> dict[str, Flag]:
    """By field: the positional ones, the data and the output, the class's own, and then its parents'."""
    fields, owners = settings.__dataclass_fields__, dict[str, type]()
    for owner in settings.__mro__:
        owners |= {name: owner for name in inspect.get_annotations(owner) if name not in owners}
    taken = inspect.signature(settings).parameters
    first = [name for name in fields if "positional" in fields[name].metadata]
    return {name: flag_for(fields[name], owners[name]) for name in (*first, *FIRST, *owners) if name in taken}


def flag_for(field: Field[Any], owner: type) -> Flag:
    """Of a union, the flag takes the list or the switch, and else the first. What is no number stays text."""
    inherited = owner.__module__.startswith("transformers.")
    kinds = get_args(field.type) if get_origin(field.type) in (Union, UnionType) else (field.type,)
    lists = [kind for kind in kinds if get_origin(kind) in (list, tuple, Sequence)]
    if lists and not (inherited and str in kinds):  # transformers splits such a text itself
        return Flag(field, get_args(lists[0])[0], True, inherited)
    return Flag(
        field, bool if bool in kinds else next(k for k in kinds if k not in (NoneType, *lists)), False, inherited
    )
