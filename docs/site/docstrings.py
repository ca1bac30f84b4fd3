"""Griffe extensions that prepare our docstrings for the API page."""

import re
from textwrap import dedent, indent
from typing import Any

import griffe

EXAMPLE = re.compile(r"^Example:\n((?: {4}.*\n?|\n)+)", re.MULTILINE)


def fenced(example: re.Match[str]) -> str:
    code = dedent(example[1]).strip()
    block = f"```{'pycon' if code.startswith('>>>') else 'python'}\n{code}\n```"
    return f"Example:\n{indent(block, '    ')}\n\n"


class ExamplesAsCode(griffe.Extension):
    """An example is bare code, which Markdown would run together as prose."""

    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring:
            obj.docstring.value = EXAMPLE.sub(fenced, obj.docstring.value).rstrip()


class ConfigFields(griffe.Extension):
    """transformers makes a config's fields its arguments at run time, so in the source they are only attributes."""

    def on_class_members(self, *, cls: griffe.Class, **_: Any) -> None:
        if cls.docstring and cls.module.name.startswith("configuration_"):
            cls.docstring.value = cls.docstring.value.replace("\nArgs:\n", "\nAttributes:\n")
