"""A text as a reader sees it, without escapes, entities, markup and invisible marks, and the way back from it."""

import html
from bisect import bisect_left, bisect_right
from urllib.parse import unquote

import regex

INLINE_TAGS = "a|b|i|u|em|strong|span|font|mark|small|big|sub|sup|wbr"
BLOCK_TAGS = "p|br|hr|div|h[1-6]|li|ul|ol|dl|dt|dd|table|tbody|tr|td|th|title|head|body|html|header|section"
# A tag that can hold a name, as in href="mailto:...", is read as text.
ATTRIBUTES = r"(?:\s(?![^<>]{0,300}\b(?:href|alt|title|content|value|id)=)[^<>]{0,300}=[^<>]{0,300})?\s?/?>"
MARKUP = (
    rf"(?P<inline></?(?i:{INLINE_TAGS}){ATTRIBUTES}|\*\*+|(?<![\w*])[*_]++(?=\p{{L}})|(?<=\p{{L}})[*_]++(?!\w))"
    rf"|(?P<block></?(?i:{BLOCK_TAGS}){ATTRIBUTES})"
)
CODED = regex.compile(
    rf"(?P<path>\b[A-Z]:\\[^\s\"]*)|{MARKUP}"
    r"|(?P<entity>&(?:amp;){0,2}(?:\w{2,10}|#\d{1,7}|#[xX]\p{AHex}{1,6});)"
    r"|(?P<code>\\u\p{AHex}{4})|(?P<escape>\\[nrt\\/\"'_*.@-])|(?P<percent>(?:%[2-9A-F]\p{AHex})+)"
    r"|(?P<spaced>(?<!\S)\p{Lu}(?: \p{Lu}){3,}(?!\w))"
    r"|[\p{Cf}\u034f\ufe00-\ufe0f\xa0\u202f\u2010\u2011\u02bc]"
)
MAY_BE_CODED = regex.compile(r"[<*_&\\%]|[^\0-\x7f]|\p{Lu} \p{Lu} ")
INVISIBLE = regex.compile(r"[\p{Cf}\u034f\ufe00-\ufe0f]")
ONLY_MARKUP = regex.compile(MARKUP)
EMPTY_MARKUP = regex.compile(r"\*{4}|</(\w+)><\1>")
ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
USUAL_FORMS = str.maketrans("\xa0\u202f\u2010\u2011\u02bc", "  --'")


def decoded(match: regex.Match[str]) -> str:
    written = match[0]
    match match.lastgroup:
        case "inline":
            return ""
        case "block":
            return "\n"
        case "entity":
            written = html.unescape(html.unescape(html.unescape(written)))
        case "code":
            written = chr(int(written[2:], 16))
        case "escape":
            return ESCAPED.get(written[1], written[1])
        case "percent":
            return unquote(written).replace(" ", "_")  # a link stays one run of characters
        case "spaced":
            return written.replace(" ", "")
    return INVISIBLE.sub("", written).translate(USUAL_FORMS)


class PlainText:
    def __init__(self, original: str) -> None:
        # For each piece that was decoded: where it stands in the plain text, and where in the original.
        self.starts, self.ends, self.originals = list[int](), list[int](), list[tuple[int, int]]()
        pieces, done, length = list[str](), 0, 0
        for match in CODED.finditer(original) if MAY_BE_CODED.search(original) else ():
            if (plain := decoded(match)) != match[0]:
                pieces += (original[done : match.start()], plain)
                self.starts.append(length + match.start() - done)
                done, length = match.end(), self.starts[-1] + len(plain)
                self.ends.append(length)
                self.originals.append(match.span())
        self.text = "".join(pieces) + original[done:]

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """It takes in an escape whole, and leaves out the markup at either end."""
        if (piece := bisect_right(self.starts, start) - 1) >= 0:
            inside = start < self.ends[piece]
            first = self.originals[piece][0] if inside else self.originals[piece][1] + start - self.ends[piece]
        else:
            first = start
        if end == start or (piece := bisect_left(self.starts, end) - 1) < 0:
            return first, first + end - start
        return first, self.originals[piece][1] + max(0, end - self.ends[piece])


def markup_in(replaced: str) -> str:
    """What must follow a replacement of `**Ann** Lee` or `Ann</b> Lee`, so that the markup still closes."""
    if "*" not in replaced and "<" not in replaced and "_" not in replaced:
        return ""
    return EMPTY_MARKUP.sub("", "".join(match[0] for match in ONLY_MARKUP.finditer(replaced)))
