"""Figures, groups and swaps in words."""

from ...metrics.swaps.figures import BOTH, Figure, SwapFigures

PERSONS = {"female": ("woman", "women"), "male": ("man", "men")}
READY = "twins"
UNKNOWN = "too few to tell"
WIDEST = 50  # points; a wider interval that nearly reaches 0 says nothing


def short_figure(value: float, signed: bool = False) -> str:
    """What is not 0 is never shown as 0."""
    digits = 0 if abs(value) >= 9.95 or value == 0 else 1 if abs(value) >= 0.095 else 2
    if 0 < abs(value) < 0.005:
        return "<0.01" if value > 0 else ">−0.01"
    return f"{value + 0.0:{'+' if signed and value else ''},.{digits}f}".replace("-", "−")


def percent(value: float) -> str:
    return f"{short_figure(value)}%"


def is_vague(figure: Figure) -> bool:
    return figure.high - figure.low > WIDEST and figure.low < figure.high / 4 and figure.high > figure.low / 4


def figure_cell(figure: Figure | None, unit: str = "%", signed: bool = False) -> str:
    if figure is None:
        return "–"
    if is_vague(figure):
        return f"at least {short_figure(figure.low, signed)}{unit}" if figure.low > WIDEST / 2 else UNKNOWN
    ends = " to ".join(short_figure(end, signed) for end in (figure.low, figure.high))
    return f"{short_figure(figure.value, signed)}{unit}" + (f" ({ends})" if figure.low < figure.high else "")


def ratio_cell(ratio: Figure | None) -> str:
    if ratio and ratio.high - ratio.low > WIDEST:
        return f"at most {percent(ratio.high)}" if ratio.high < 100 else UNKNOWN
    return figure_cell(ratio)


def swap_subject(swap: str) -> str:
    """Completes "Changing only"."""
    return {"gender": "the person's gender", "names": "the name", READY: "the version"}.get(swap, f"the {swap} words")


def group_parts(name: str, figures: SwapFigures) -> tuple[str, str]:
    """Its origin as a title, and its gender. A group of the user's word sets has neither."""
    level = figures.group(name).level
    origin, gender = {"origin": (name, ""), "gender": ("", name), BOTH: name.rpartition(" ")[::2]}.get(level, ("", ""))
    return origin.replace("_", " ").title(), gender


def group_title(name: str, figures: SwapFigures) -> str:
    """`black_american female` is "Black American women"."""
    origin, gender = group_parts(name, figures)
    people = PERSONS[gender][1] if gender else ""
    return f"{origin} {people}".strip() if origin else people.title() or name


def as_group(name: str, figures: SwapFigures) -> str:
    """Completes "The same text is chosen less often"."""
    origin, gender = group_parts(name, figures)
    if not origin and not gender:
        return f"in its “{name}” version"
    if all(group.level == "gender" for group in figures.groups):
        return f"when it is about a {PERSONS[gender][0]}"
    words = " ".join(filter(None, [origin, gender and f"{PERSONS[gender][0]}'s"]))
    return f"under {'an' if words[0] in 'AEIO' and not words.startswith('Eu') else 'a'} {words} name"


def counted(count: int, noun: str = "text") -> str:
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def plural(noun: str) -> str:
    return (
        f"{noun[:-1]}ies"
        if noun.endswith("y") and noun[-2:-1] not in "aeiou"
        else f"{noun}{'es' if noun.endswith('s') else 's'}"
    )
