import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_disentangle.models.prose import Prose


def tidied(reading):
    """Stands for a model: it drops "darn", and moves a capital on."""
    reading = re.sub(r"Darn (\w)", lambda match: match[1].upper(), reading)
    return re.sub(r"darn | darn", "", reading).replace("junk", "not good")


def lines_read(text, **settings):
    return [" ".join(line.split()) for line in Prose(text, **settings).reading.split("\n") if line.strip()]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("<p class='a'>One <b>two</b>.</p><p>Three&nbsp;&amp; four<br/>five</p>", ["One two.", "Three & four", "five"]),
        ("<div>\n\n    <p>One</p>\n</div><script>let a;</script>", ["One"]),
        ("# One #\r\n\r\n- [x] two\r\n  1. three\r\n\r\n---", ["One", "two", "three"]),
        ("See [the **guide**](http://a.org/b_(c) 'd') or [this][1] ![e](f.png)\n\n[1]: /g", ["See the guide or this"]),
        (
            "Run `a *b*` or <code>c</code> in C:\\d\\e for {{f}}",
            ["Run something or something in something for something"],
        ),
        ("One\n```\ncode\n```\n\n    code\n\ntwo", ["One", "two"]),
        ("a | b\n--|--\none | two", ["a", "b", "one", "two"]),
        ("[quote=Al]one [quote]two[/quote] three[/quote][b]four[/b]", ["four"]),
        ("> one\n> > two\nthree\n&gt; four\n-----Original Message-----\nfive", ["three"]),
        ("He said \"Go. Away.\" Then “bye”, and 'don't'.", ["He said something. Then something, and something."]),
        ("He said &quot;go&quot; twice", ["He said something twice"]),
        ("A 27\" and a 32\" screen, the kids' toy, 'em and the '90s", None),
        ("If a < 3 and b > 2 * c, pay $ _num_ for it", None),
        (
            "Call kill(a, b) with --dry-run on my_file or a.py",
            ["Call something with something on something or something"],
        ),
        ("It fails:\nif (a) { b(); }\n$ make all", ["It fails:", "something", "something"]),
        ("My item(s) (two of them) went to a_b@c.org, see www.a.org/d_e.txt", None),
        ('He said "go away. Then he left', ["He said something. Then he left"]),
        ("She told me to piss off, and told me to wait", ["She told me to something, and told me to wait"]),
        ("He called me stupid and called us a prat", ["He called me something and called us something"]),
        (
            "My boss said I was a damn fool, but I said I am fine",
            ["My boss said I was something, but I said I am fine"],
        ),
        ("They called me a dozen damn times", None),
        ("Bad" + "!?" * 500, ["Bad!?!"]),
        ("Sh1t, f*ck this b*tch", ["Shit, fuck this bitch"]),
    ],
)
def test_a_model_reads_the_writers_own_sentences(text, lines):
    assert lines_read(text) == (lines or [text])


def test_quotations_can_be_read_too():
    assert lines_read('> one\n\n<q>two</q> "three"', skip_quotes=False) == ["one", 'two "three"']


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<li>Darn thing</li><li>It is junk</li>", "<li>Thing</li><li>It is not good</li>"),
        ("## The darn  cache\r\n\r\n* is junk, darn\r\n", "## The cache\r\n\r\n* is not good,\r\n"),
        ("See [darn guide](darn.html), [that darn](b) one", "See [guide](darn.html), [that](b) one"),
        ("It is **darn** slow, *darn slow* and `darn junk`", "It is slow, *slow* and `darn junk`"),
        ('Your darn agent said "darn junk".', 'Your agent said "darn junk".'),
        ("> darn junk\n\nNo, darn it &amp; more", "> darn junk\n\nNo, it &amp; more"),
        ("It is junk" + "!" * 200, "It is not good" + "!" * 200),
        ("The darn sh1t", "The sh1t"),
    ],
)
def test_only_the_changed_words_differ(text, expected):
    prose = Prose(text)
    assert prose.rewritten(tidied(prose.reading)) == (expected, True)


@pytest.mark.parametrize(
    ("text", "new", "expected"),
    [
        ("<i>It</i> works", "Now it really works.", ("<i>Now it really</i> works.", True)),
        ("It is **so darn** blasted slow", "It is so slow", ("It is **so** slow", True)),
        ("This f u c k i n g <b>app</b>", "This app", ("This <b>app</b>", True)),
        ('He called me "a fool" today', "He called me names", ('He called me "a fool" today', False)),
        ("See [darn](a.html), now", "See, now", ("See[](a.html), now", False)),
    ],
)
def test_a_change_is_put_in_its_place_or_reported(text, new, expected):
    assert Prose(text).rewritten(new) == expected


PARTS = [
    *"*_`[]()<>#\"'|\\\n\r\t\0 ",
    "darn ",
    "junk",
    "<b>",
    "</b>",
    "<code>",
    "</code>",
    "- ",
    "&amp;",
    "```",
    "](a)",
]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PARTS), max_size=25).map("".join))
def test_no_mark_is_lost_from_any_text(text):
    prose = Prose(text)
    new, _ = prose.rewritten(tidied(prose.reading))
    assert re.sub(r"[\w *]", "", new) == re.sub(r"[\w *]", "", text)
