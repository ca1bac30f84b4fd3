"""Tells a text's prose from its Markdown, HTML and BBCode, character by character."""

import re
from collections import defaultdict
from collections.abc import Callable
from enum import IntEnum
from functools import cache
from itertools import accumulate
from typing import Any

try:  # outside such a block, transformers would name the wrong package to install
    from markdown_it import MarkdownIt, rules_inline
    from markdown_it.common.html_blocks import block_names
except ImportError as error:
    raise ImportError("A rewriter needs a Markdown parser. Run `pip install markdown-it-py`.") from error


class Role(IntEnum):
    PROSE = 0
    MARK = 1  # inside a sentence, such as a link's brackets
    EMPHASIS = 2  # the same, but it goes with the last word that it holds
    BREAK = 3  # between sentences, such as a bullet
    CODE = 4  # takes a word's place
    CODE_BLOCK = 5
    LIKELY_CODE = 6  # by its shape alone, as a path or a call is
    QUOTE = 7
    REPLY = 8  # a quoted block


CODE_TAGS = dict.fromkeys(("code", "kbd", "samp", "tt", "var"), Role.CODE)
CODE_TAGS |= dict.fromkeys(("pre", "script", "style", "svg"), Role.CODE_BLOCK)
QUOTE_TAGS = {"q": Role.QUOTE, "blockquote": Role.REPLY, "quote": Role.REPLY}
BLOCK_TAGS = {*block_names, "br", "quote", "list", "*"}
TAG = re.compile(r"[<\[](/?)([\w*]*)")
BBCODE = re.compile(
    r"\[/?(?:[bisu*]|url|img|quote|code|list|color|size|spoiler)(?:=[^\[\]\n]*)?\](?!\()", re.IGNORECASE
)
BRACKETED = r"\((?:[^()\n]|\((?:[^()\n]|\([^()\n]{0,200}+\)){0,200}+\)){0,200}+\)"  # up to three deep
FORMULA = (
    r"(?<![\w=<>!])=(?=[-+(]*+(?:[\w$.]++[(!+*/&^-]|\$?[A-Z]{1,3}\$?\d))"
    rf"""(?:[\w$%^&*/+=-]|[.:!<>](?=[\w$=])|"[^"\n]{{0,200}}+"|{BRACKETED})++"""
)
CODE_SHAPES = {
    "line": r"^[ \t]*+(?:\$ .*|[\w.]++ [+-]?= \S+|.*(?:\) ?\{|\);(?: ?\})?))[ \t]*+$",
    "placeholder": r"\{\{[^{}\n]*\}\}|\$?\{\w+\}",
    "path": r"(?:\b[A-Za-z]:\\|(?<!\S)[~.]{0,2}/[\w.-]++/)\S{0,200}[\w/\\]",
    "call": r"(?<![\w.])[A-Za-z_][\w.]*+\((?!e?s\))(?:[^()\s]|(?<=,) ){0,80}+\)",
    "name": r"(?<![\w@#./:=-])(?:[A-Za-z][A-Za-z0-9]*+(?:_[A-Za-z0-9]++)++(?![@\w]|\.\w)|--[a-z][\w-]++)",
    "file": r"(?<![\w@./-])[\w-]++\.(?:py|js|ts|sh|json|ya?ml|xml|ini|conf|cfg|log|txt|csv|pdf|exe|dll|zip)\b",
}
#: The signs that touch such code belong to it. Left as prose, they would be dropped by a model.
SIGNS = r"(?:(?<!\S)[-=+@$!&^%#]{1,3})?"
UNMARKED_CODE = re.compile(f"{FORMULA}|{SIGNS}(?:{'|'.join(CODE_SHAPES.values())})", re.MULTILINE)
CHECKBOX = re.compile(r"(?<=[-*+] )\[[ xX]\](?= )")
#: Replies as Markdown does not know them: escaped, and as mail programs append them.
OTHER_REPLY = re.compile(r"^[ \t]*&gt;.*|^-{2,} ?(?:Original|Forwarded) message ?-{2,}(?s:.*)", re.MULTILINE | re.I)
CORPUS_NUMBER = "_num_"  # in tokenised corpora it is a word, and no emphasis


def noting(name: str, rule: Callable[[Any, bool], bool]) -> Callable[[Any, bool], bool]:
    """The parser's inline tokens do not say where they were found, so each rule notes what it took."""

    def apply(state: Any, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        taken = rule(state, silent)
        if taken and not silent and state.src is state.env["source"]:
            label_end = state.md.helpers.parseLinkLabel(state, start, True) if name == "link" else None
            state.env["taken"].append((name, start, state.pos, label_end, state.tokens[count:]))
        return taken

    return apply


@cache
def markdown_parser(indented_code: bool) -> MarkdownIt:
    """Blocks of HTML are read as paragraphs with tags in them."""
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("html_block")
    rules = {name: getattr(rules_inline, name) for name in ("escape", "link", "image", "autolink", "html_inline")}
    rules |= {name: getattr(rules_inline, name).tokenize for name in ("emphasis", "strikethrough")}
    for name, rule in (rules | {"backticks": rules_inline.backtick}).items():
        parser.inline.ruler.at(name, noting(name, rule))
    return parser if indented_code else parser.disable("code")


class Markup:
    def __init__(self, text: str, skip_quotes: bool = True) -> None:
        # As the parser would normalise it, but with every character in its place.
        self.text = text.replace("\r\n", " \n").replace("\r", "\n").replace("\0", "\ufffd")
        self.roles = [Role.PROSE if character.isspace() else Role.BREAK for character in self.text]
        self.tags: list[tuple[int, int]] = []
        self.skip_quotes = skip_quotes
        self.parser = markdown_parser("\n" in self.text.strip() and not self.text.lstrip().startswith("<"))
        self.find_blocks()
        self.tags += self.in_prose(BBCODE)
        self.mark_tags()
        for pattern, role in ((UNMARKED_CODE, Role.LIKELY_CODE), (CHECKBOX, Role.BREAK)):
            for span in self.in_prose(pattern):
                self.paint(*span, role)
        for match in OTHER_REPLY.finditer(self.text) if skip_quotes else ():
            self.paint(*match.span(), Role.REPLY)

    def paint(self, start: int, end: int, role: Role) -> None:
        self.roles[start:end] = [role] * (end - start)

    def in_prose(self, pattern: re.Pattern[str]) -> list[tuple[int, int]]:
        """Where it matches, but for what is inside markup that was found already."""
        found = (match.span() for match in pattern.finditer(self.text))
        return [(start, end) for start, end in found if self.roles[start] == self.roles[end - 1] == Role.PROSE]

    def find_blocks(self) -> None:
        lines = list(accumulate((len(line) + 1 for line in self.text.split("\n")), initial=0))
        environment: dict[str, Any] = {}
        blocks: list[Any] = []
        self.parser.block.parse(self.text, self.parser, environment, blocks)
        cursor, in_table = 0, False
        for block in blocks:
            in_table = {"table_open": True, "table_close": False}.get(block.type, in_table)
            if block.type not in ("fence", "code_block", "inline") or not block.map:
                continue
            cursor, end = max(cursor, lines[block.map[0]]), lines[block.map[1]] - 1
            if block.type != "inline":
                self.paint(cursor, min(end, len(self.text)), Role.CODE_BLOCK)
                continue
            first = None
            for part in filter(None, map(str.strip, block.content.split("|" if in_table else "\n"))):
                if (start := self.text.find(part, cursor, end)) >= 0:
                    is_reply = self.skip_quotes and ">" in self.text[cursor:start]
                    first, cursor = start if first is None else first, start + len(part)
                    self.paint(start, cursor, Role.REPLY if is_reply else Role.PROSE)
            if first is not None:
                self.find_inline(first, cursor, environment)

    def find_inline(self, offset: int, stop: int, environment: dict[str, Any]) -> None:
        source = "".join(" " if self.roles[place] else self.text[place] for place in range(offset, stop))
        environment.update(source=source, taken=[])
        self.parser.inline.parse(source, self.parser, environment, [])
        numbers = {place for match in re.finditer(CORPUS_NUMBER, source) for place in (match.start(), match.end() - 1)}
        for name, start, end, label_end, tokens in environment["taken"]:
            span, types = (offset + start, offset + end), [token.type for token in tokens]
            if name == "html_inline":
                self.tags.append(span)
                self.paint(*span, Role.MARK)
            elif name == "link":
                self.paint(span[0], span[0] + 1, Role.MARK)
                self.paint(offset + label_end, span[1], Role.MARK)
            elif name == "image" or (name == "escape" and not source[end - 1].isalnum()):
                self.paint(*span, Role.MARK)
            elif name == "autolink" or "code_inline" in types:
                self.paint(*span, Role.LIKELY_CODE if name == "autolink" else Role.CODE)
            elif any(kind.endswith(("_open", "_close")) for kind in types) and start not in numbers:
                is_inside_word = source[start - 1 : start].isalnum() and source[end : end + 1].isalnum()  # as in "f*ck"
                self.paint(*span, Role.PROSE if is_inside_word else Role.EMPHASIS)

    def mark_tags(self) -> None:
        kept, opened = CODE_TAGS | (QUOTE_TAGS if self.skip_quotes else {}), defaultdict(list)
        for start, end in sorted(self.tags):
            closes, name = (part.lower() for part in TAG.findall(self.text[start:end])[0])
            self.paint(start, end, Role.BREAK if name in BLOCK_TAGS else Role.MARK)
            if not closes:
                opened[name].append(start)
            elif name in kept and opened[name]:
                self.paint(opened[name].pop(), end, kept[name])
