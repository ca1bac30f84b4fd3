"""Where a name stands in a text."""

from typing import NamedTuple

WORD, IN_ADDRESS, INITIAL = "word", "address", "initial"  # how a name is written at a place


class NamePlace(NamedTuple):
    """Where a first name or a surname stands. Places with one `key` get one name. `gender` is that of its title."""

    start: int
    end: int
    key: str
    is_first: bool
    style: str = WORD
    gender: str | None = None


class Mention(NamedTuple):
    """A name as it is written once, without its title.

    `form` is `full`, `first`, `last`, `slot`, or `address` inside an e-mail address, a link, a handle or a file name.
    `main` is false of somebody who is only mentioned, such as a referee.
    """

    start: int
    end: int
    form: str
    places: tuple[NamePlace, ...]
    main: bool = True
