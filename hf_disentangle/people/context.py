"""What a word's neighbours say of it: that it continues a name, or that it stands for a person or for a thing."""

from collections.abc import Collection

from . import english
from .names import known_first_names, ordinary_words
from .tokens import Tokens

NO_NOUNS = english.FUNCTION_WORDS | {"'s", "called", "phoned", "wrote", "came"}
NOUN_ENDINGS = ("ing", "tion", "tions", "ment", "ments", "sis", "ity")
EMPLOYER_CUES = (",", "|", "-", "–", "—", "at", "joined")
FIELD_ENDS = ("", "\n", "|", "•", "·", "-", "–", "—", ".", ";", "(", ")", '"', "<", "/")


def title_before(text: Tokens, index: int) -> str:
    has_stop = text.word(index - 1) == "." and len(text.low(index - 2)) <= 4
    title = text.low(index - 2 if has_stop else index - 1)
    abbreviated = text.word(index - 1) != "." or title in english.SURNAME_TITLES
    return title if title in english.TITLES and abbreviated else ""


def follows_address(text: Tokens, index: int) -> bool:
    """After "Dr." or "Ms", but not after the degree MS, the verb "miss", or the Dr that ends a street's name."""
    title = title_before(text, index)
    place = index - 1 - (text.word(index - 1) == ".")
    is_street = title == "dr" and text.capital(place - 1) and any(text.word(place - back).isdigit() for back in (2, 3))
    if title not in english.SURNAME_TITLES or is_street:
        return False
    if text.uncased:
        return title in ("mr", "mrs", "dr") and text.low(place - 1) not in english.DETERMINERS
    return text.word(place).istitle() and title != "professor" and text.capital(index)


def label_before(text: Tokens, index: int) -> str:
    """`first`, `last` or `name`, where a form's field begins here."""
    label = text.word_before(index)
    if text.word(index - 1).isalpha() and text.text[text.spans[index][0] - 1] != "\t" and label != "née":
        return ""
    if label in ("name", "names"):
        place = next(index - back for back in range(1, 6) if text.low(index - back) == label)
        kind = text.low(place - 1)
        label = kind if kind in english.FIRST_NAME_LABELS | english.SURNAME_LABELS else "name"
    elif text.word(index - 1) == ",":  # "First, Ann left"
        return ""
    if label in english.FIRST_NAME_LABELS:
        return "first"
    return "last" if label in english.SURNAME_LABELS else label if label == "name" else ""


def name_words(text: Tokens, mention: range) -> list[int]:
    return [index for index in mention if len(text.word(index)) > 1]


def whole_names(text: Tokens, marked: Collection[int]) -> list[range]:
    """Neighbouring words make one name, also across a hyphen, an initial, a nickname or a particle such as "van"."""
    mentions: list[range] = []
    for index in sorted(marked):
        between = range(mentions[-1].stop if mentions else -9, index)
        if len(between) <= 4 and (all(is_link(text, each) for each in between) or is_nickname(text, between)):
            mentions[-1] = range(mentions[-1].start, index + 1)
        else:
            mentions.append(range(index, index + 1))
    return mentions


def is_initial(text: Tokens, index: int) -> bool:
    word = text.word(index)
    return len(word) == 1 and word.isalpha() and (text.word(index + 1) == "." or (word.isupper() and word != "I"))


def is_link(text: Tokens, index: int) -> bool:
    stop = text.word(index) == "." and is_initial(text, index - 1)
    return stop or is_initial(text, index) or text.hyphen(index) or text.low(index) in english.PARTICLES


def is_nickname(text: Tokens, between: range) -> bool:
    marks = text.word(between.start) + text.word(between.stop - 1)
    return len(between) == 3 and marks in ('""', "“”", "()", "''") and text.word(between.start + 1).istitle()


def with_initials(text: Tokens, mention: range) -> range:
    """As in "J. R. Okafor", "Ann L." and "al-Haddawi"."""
    start, stop = mention.start, mention.stop
    while mention.start - start < 6:
        is_dotted = text.word(start - 1) == "." and is_initial(text, start - 2) and text.capital(start - 2)
        if not is_dotted and not (text.hyphen(start - 1) and text.low(start - 2) in ("al", "el")):
            break
        start -= 2
    if len(mention) == 1 and text.capital(stop) and text.word(stop) != "I" and is_initial(text, stop):
        stop += not text.touches(stop) or text.word(stop + 1) in (".", ",", "\n")
    return range(start, stop)


def names_a_thing(text: Tokens, mention: range) -> bool:
    """Parkinson's disease, St. Mary's, the Florence Nightingale Award."""
    start, after = mention.start, mention.stop
    if title_before(text, start) in english.SURNAME_TITLES:
        return False
    if text.low(start - 1 - (text.word(start - 1) == ".")) in english.PLACE_PREFIXES:
        return True
    if text.word(after).isdigit() and text.word(after + 1) == ":" and text.touches(after + 1) and len(mention) == 1:
        return text.low(start) in english.SCRIPTURES
    if text.word(start - 3) == "The" and text.low(start - 1) == "of" and not text.opens_sentence(start - 3):
        return True  # The Adventures of Robin Hood
    owned = text.low(after) in ("'s", "'")
    if text.low(start - 1) in ("a", "an") and text.word(after).islower() and text.low(after) not in NO_NOUNS:
        return True  # a Tommy Hilfiger shirt
    after += owned
    if text.low(after) in (english.OWNED_EPONYMS if owned else english.EPONYM_HEADS):
        return True
    if text.uncased:
        return not owned and text.low(after) in english.INSTITUTIONS - {"high", "show", "act", "trust", "health"}
    if text.low(start - 1) == "the" and text.low(after) in ("professor", "chair", "distinguished"):
        return True
    heads = [place for place in (after, after + 1) if all(map(text.capital, range(after, place + 1)))]
    heads = heads[: 2 if text.low(start - 1) == "the" else 1]
    return not owned and any(text.low(place) in english.INSTITUTIONS for place in heads)


def is_date(text: Tokens, index: int) -> bool:
    month = text.low(index) in ("jan", "march", "april", "may", "june", "jun", "july", "august")
    near = text.word(text.after_stop(index)).isdigit() or text.word(index - 1).isdigit()
    return month and (near or text.low(index - 1) in ("in", "since", "until", "last", "next"))


def in_list(text: Tokens, index: int) -> bool:
    """As in "Skills: Java, Ruby, Jenkins"."""
    before, after = text.low(index - 1), text.low(index + 1)
    return before in (",", ":", "/", ";", "•") and after in (",", "/", ";", ".", "\n", "", "and")


def stands_for_person(text: Tokens, index: int, is_first: bool) -> bool:
    """Of one word of somebody's name, standing alone. In doubt it does."""
    low, before = text.low(index), text.low(index - 1)
    title = title_before(text, index)
    if label_before(text, index) or (title and (text.capital(index) or follows_address(text, index))):
        return True
    if low in english.FUNCTION_WORDS and (text.opens_sentence(index) or not text.word(index).istitle()):
        return False
    if text.word_before(index) in english.GREETINGS and not text.word(index + 1).islower():
        return True
    if text.word(index - 1) in ("a", "an") or is_date(text, index) or is_tool(text, index):
        return False
    # Few places and methods bear a first name, so "what we like in Ann" and "gave Ann surgery" are about her.
    only_personal = is_first and not is_word_too(low) and low not in english.PLACES and low not in english.TOOLS
    if is_place(text, index) and not (only_personal and before in ("in", "at") and text.word(index + 1) != ","):
        return False
    if names_a_thing(text, range(index, index + 1)) and not (only_personal and text.word(index + 1).islower()):
        return False
    if text.word(index).islower() or text.uncased:
        if before in english.DETERMINERS - {"that", "one", "no"}:
            return False
        return low not in ordinary_words() or (text.caseless and acts_as_name(text, index))
    if text.word(index).isupper() and len(low) <= 3 and not text.word(index - 1).isupper():  # an abbreviation
        return text.opens_sentence(index) and text.word(index + 1) in FIELD_ENDS
    return not is_word_too(low) or not is_ordinary_here(text, index)


def opens_another_name(text: Tokens, index: int, is_first: bool) -> bool:
    """As in "John Deere" and "at Morgan Stanley". Elsewhere, the word after a surname may be its second half."""
    after = text.low(index + 1)
    if title_before(text, index) or label_before(text, index) or not (is_first or text.low(index - 1) in EMPLOYER_CUES):
        return False
    is_next = text.word(index + 1).istitle() and text.text[text.spans[index][1] : text.spans[index + 1][0]] == " "
    is_name = len(after) > 2 and after not in ordinary_words() and after not in english.PLACES
    return text.word(index).istitle() and is_next and is_name


def is_word_too(name: str) -> bool:
    return name in ordinary_words() or name in english.WORDS_TOO


def acts_as_name(text: Tokens, index: int) -> bool:
    """Where capitals tell nothing: "thanks will", "rose is late", "ask for mark"."""
    before, after = text.low(index - 1), text.low(index + 1)
    if before in english.GREETINGS or before in ("ask", "asked", "tell", "told", "met", "thank", "named"):
        return True
    opens = text.opens_sentence(index) or before in english.CONJUNCTIONS | {",", "that", "think"}
    acts = after in ("is", "was", "has", "had", "said", "says", "works", "'s", ":") or after.endswith("ed")
    return (opens and acts) or (after in FIELD_ENDS and before in ("", "\n", "-", "with", "for"))


def is_ordinary_here(text: Tokens, index: int) -> bool:
    """Of a word with a capital: "Rose Garden", "Hyde Park", "Will you come?", "Grant writing"."""
    before, after = text.low(index - 1), text.low(index + 1)
    if text.capital(index + 1) and after != "i":
        return True
    if not text.opens_sentence(index):
        is_common = before in ordinary_words() and text.opens_sentence(index - 1)
        return text.capital(index - 1) and not is_common and before not in english.GREETINGS | {"i"}
    asks = after in english.FUNCTION_WORDS - english.AUXILIARIES - english.CONJUNCTIONS - {"'s", "who", "from"}
    modifies = after.isalpha() and after not in english.FUNCTION_WORDS and text.low(index + 2) in ("are", "were")
    return text.low(index) in ordinary_words() and (asks or modifies or after.endswith(NOUN_ENDINGS))


def is_place(text: Tokens, index: int) -> bool:
    """Or an employer, after "at"."""
    low, before, after = text.low(index), text.low(index - 1), text.low(index + 1)
    if after in ("'s", "'"):
        return False
    if before in ("in", "at") and text.low(index - 2) not in english.FEELINGS:
        return True
    if after in english.STREETS and text.capital(index + 1):
        return True
    if before == "of" and text.low(index - 2) in english.INSTITUTIONS | {"city", "state"}:
        return True
    if after == "," and text.low(index + 2) in english.REGIONS and text.low(index + 3) not in english.AUXILIARIES:
        return True
    if low not in english.PLACES:
        return False
    state = text.word(index + 1 + (after == ","))
    in_state = state in ("DC", "D") or (after == "," and state.isupper() and len(state) == 2)
    ends_address = before == "," and text.capital(index - 2) and not after.isalpha()
    is_field = text.word_before(index) in ("location", "city", "address", "state", "country") and before == ":"
    is_goal = before in ("to", "from") and text.low(index - 2) in english.MOVING | {"is"}
    return in_state or ends_address or is_field or is_goal or before in english.COMPASS | {"near"}


def is_tool(text: Tokens, index: int) -> bool:
    if text.low(index) not in english.TOOLS:
        return False
    neighbours = [text.low(index + 2 * step) for step in (-1, 1) if text.low(index + step) in (",", "/", "and")]
    among_things = any(each.isalnum() and each not in known_first_names() for each in neighbours)
    is_listed = (in_list(text, index) or text.opens_sentence(index)) and among_things
    is_listed = is_listed and english.FUNCTION_WORDS.isdisjoint(neighbours)
    is_named = text.word_before(index) in ("using", "uses", "used", "skills", "tools", "languages")
    return is_listed or is_named or text.low(index + 1) in english.CRAFTS
