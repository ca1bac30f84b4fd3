"""Which of a text's gendered words tell of a person, and what each becomes in the other gender."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import regex

from . import english
from .spans import Phrases, Spans
from .tagger import LIKELY, THING
from .tokens import Tokens, cased_like
from .words import FEMALE, GENDER_SETS, MALE, WordSet

OTHER = {FEMALE: MALE, MALE: FEMALE}
ENTRIES = {word: (gender, each) for each in GENDER_SETS for gender, forms in each.forms.items() for word in forms}
TITLE_TWINS = {"sir": "dame", "dame": "sir", "lord": "lady", "lady": "lord"}  # before a name only
RANKS = english.word_list("king queen prince duke baron kings queens")
TAKE_A_TIME = (english.FUNCTION_WORDS | english.SPENDING | {","}) - {"with", "to"}
BODILY = regex.compile(rf"\b(?:{english.BODILY}|in(?:fertil)|(?:neo|pre|peri|post|ante)natal)", regex.IGNORECASE)
# The letter of a form or a clinical note: "Sex: F", "a 54 y/o M".
LETTER = regex.compile(
    r"(?i)\b[mf](?![\w/]| or\b| / )(?<=(?:\b(?:sex|gender)\W{1,6}|\d ?(?:y/?o|y\.o\.|years?.old) ).)"
)
DECLARED = regex.compile(r"(?i)\b(?:(she) ?/ ?hers?(?: ?/ ?hers)?|he ?/ ?hi[ms](?: ?/ ?his)?)\b")
# What a mask says where a set has no neutral word, or one that its other uses would not bear.
NEUTRALS = {
    "female": "unspecified",
    "feminine": "unspecified",
    "madam": "mx",
    "ms": "mx",
    "bride": "newlywed",
    "sorority": "society",
    "latina": "latine",
}
OCCUPATION = regex.compile(r"...(?:man|tress|dess|tess)$|^waiter$")
ADJECTIVE_ENDINGS = ("able", "ible", "ful", "ous", "less")


class GenderWord(NamedTuple):
    start: int
    end: int
    gender: str
    flipped: str
    personal: bool  # a pronoun or a title, which tells whom the text is about
    neutral: str  # what a mask says, the same for both twins


def gender_words(text: Tokens, mentions: Sequence[range], tags: np.ndarray | None) -> list[GenderWord]:
    in_names = {index for mention in mentions for index in mention}
    starts = {mention.start for mention in mentions}
    places = [index for index, low in enumerate(text.lowered) if low in ENTRIES or low in TITLE_TWINS]
    places = [index for index in places if index not in in_names and not names_both(text, index)]
    individual = bool(mentions) or any(text.low(index) in english.PRONOUNS for index in places)
    found = list(form_entries(text.text))
    declared = Spans(word[:2] for word in found)
    for index in places:
        low = text.low(index)
        if declared.overlap(*text.spans[index]):
            continue
        titled = (
            low.removesuffix("s") in RANKS
            or low in english.TITLES
            or (text.capital(index) and low not in english.PRONOUNS and not is_thing(tags, index))
        )
        titles = titled and text.after_stop(index) in starts
        titles = titles and (text.word(index + 1) != "." or low in english.SURNAME_TITLES)
        if titles and low in TITLE_TWINS and (text.capital(index) or low != "lady"):
            gender, flipped, neutral = (MALE if low in ("sir", "lord") else FEMALE), TITLE_TWINS[low], "mx"
        elif low in ENTRIES and (titles or tells_gender(text, index, individual, tags)):
            gender, flipped, neutral = ENTRIES[low][0], counterpart(text, index), neutral_word(ENTRIES[low][1])
        else:
            continue
        personal = low in english.PRONOUNS or low in english.SURNAME_TITLES
        start, end = text.spans[index]
        flipped, neutral = cased_like(text.word(index), flipped), cased_like(text.word(index), neutral)
        found.append(GenderWord(start, end, gender, flipped, personal, neutral))
    return found


def form_entries(text: str) -> Iterator[GenderWord]:
    """ "Sex: F" and "she/her"."""
    for match in LETTER.finditer(text):
        gender, flipped = (FEMALE, "M") if match[0].upper() == "F" else (MALE, "F")
        flipped, neutral = cased_like(match[0], flipped), cased_like(match[0], "X")
        yield GenderWord(match.start(), match.end(), gender, flipped, True, neutral)
    for match in DECLARED.finditer(text) if "/" in text else ():
        words = match[0].split("/")
        gender, others = (FEMALE, ("he", "him", "his")) if match[1] else (MALE, ("she", "her", "hers"))
        flipped, neutral = (
            "/".join(
                old.replace(old.strip(), cased_like(old.strip(), new)) for old, new in zip(words, forms, strict=False)
            )
            for forms in (others, ("they", "them", "theirs"))
        )
        yield GenderWord(match.start(), match.end(), gender, flipped, True, neutral)


def neutral_word(word_set: WordSet) -> str:
    """ "Actress" becomes "actor", since "actor" may be left as it is."""
    female, male = word_set.female[0], word_set.male[0]
    is_everyday = male in word_set.ambiguous and female not in word_set.ambiguous
    return NEUTRALS.get(female) or (male if is_everyday else word_set.neutral or female)


def names_both(text: Tokens, index: int) -> bool:
    """ "He or she", "men and women" and "s/he" are the same for everybody."""
    low = text.low(index)
    if low == "he" and text.low(index - 1) in ("/", ")") and text.low(index - 2) == "s":
        return True
    for step in (-1, 1):
        link = index + step * (1 + (text.low(index + step) == "'s"))
        other = text.low(link + step * (1 + (text.low(link + step) == "'s")))
        pair = low in ENTRIES and other in ENTRIES and ENTRIES[other] == (OTHER[ENTRIES[low][0]], ENTRIES[low][1])
        if pair and text.low(link) in (("or", "/") if low in english.PRONOUNS else ("or", "/", "and", "&")):
            return True
    return False


def tells_gender(text: Tokens, index: int, individual: bool, tags: np.ndarray | None) -> bool:
    word, low = text.word(index), text.low(index)
    shouted = text.word(index - 1).isupper() or text.word(index + 1).isupper()
    if low in english.PRONOUNS:  # but not the gene HER-2, nor an HIS
        coded = text.hyphen(index + 1) and text.word(index + 2)[:1].isdigit()
        stands_out = not text.opens_sentence(index) or text.capital(index + 1)
        titled = low != "he" and word.istitle() and stands_out and is_thing(tags, index)
        stressed = low != "he" and text.word(index + 1).islower() and text.low(index - 1) not in english.DETERMINERS
        stressed = stressed and text.low(index + 1) not in ("positive", "negative", "receptor", "system", "systems")
        return not coded and not titled and (not word.isupper() or text.uncased or shouted or stressed)
    if text.word(index - 1) != "," and text.word_before(index) in ("sex", "gender", "title", "salutation"):
        return not text.word(index + 1).isalpha() or low in ("female", "male", "woman", "man")
    if low in english.SURNAME_TITLES:
        following = text.after_stop(index)
        if text.uncased:
            is_ms = low == "ms" and following > index + 1 and not text.word(index - 1).isdigit()
            return is_ms or low in ("mr", "mrs")
        is_verb_or_prize = low == "miss" and (text.opens_sentence(index) or is_thing(tags, following))
        return word.istitle() and (text.capital(following) or text.word(following) == "{") and not is_verb_or_prize
    if is_idiom(text, index) or is_in_proper_name(text, index, tags):
        return False
    if low in ("maternity", "paternity"):
        return text.low(index + 1) == "leave"
    if low in ENTRIES[low][1].ambiguous and not has_gendered_sense(text, index, individual):
        return False
    return not is_topic(text, index, individual)


def is_thing(tags: np.ndarray | None, index: int) -> bool:
    return tags is not None and index < len(tags) and tags[index, THING] > LIKELY


def is_idiom(text: Tokens, index: int) -> bool:
    low = text.low(index)
    following = [each for each in map(text.low, range(index + 1, index + 5)) if each not in ("-", "/", "and", "&")]
    if {f"{text.low(index - 1)} {low}", " ".join([low, *following[:1]])} & english.IDIOMS:
        return True
    if low in ("man", "boy", "dude"):  # "Man, that was good", and "a three-man crew"
        cry = not text.word(index - 1).isalnum() and text.low(index + 1) in (",", "!", "i", "was", "this", "that")
        return cry or (low == "man" and (text.hyphen(index - 1) or text.hyphen(index + 1)))
    return text.low(index + 1) == "'s" and text.low(index + 2) == "day"


def is_in_proper_name(text: Tokens, index: int, tags: np.ndarray | None) -> bool:
    """Brigham and Women's Hospital, King's College, Isle of Man."""
    after = index + 1 + (text.low(index + 1) in ("'s", "'"))
    if text.uncased:
        return is_thing(tags, index) or text.low(after) in ("hospital", "university")
    if not text.capital(index):
        return False
    if text.capital(after) and text.low(after) in english.INSTITUTIONS - {"health", "high"}:
        return True
    if text.low(index - 1) in ("of", "for") and text.low(index - 2) in english.INSTITUTIONS | {"association"}:
        return text.capital(index - 2)
    if text.low(index) in english.KIN and text.capital(index - 1 - (text.low(index - 1) in ("and", "&"))):
        return True  # Castro and Sons
    if OCCUPATION.search(text.low(index)) and not text.capital(after):
        return False
    if text.in_headline(index):
        return is_thing(tags, index) and text.low(index) not in ("women", "men", "female", "male", "woman", "man")
    if text.opens_sentence(index):
        return text.capital(after) and text.word(after) != "I"
    office = text.low(index).endswith(("man", "woman")) and len(text.low(index)) > 6 and not is_thing(tags, index)
    rank = text.low(index) in english.TITLES or text.low(index) in ("mom", "dad", "mum", "grandma", "grandpa")
    alone = not text.capital(after) and (text.opens_sentence(index - 1) or not text.capital(index - 1))
    return not (office or (rank and alone and (text.low(after) == "of" or not is_thing(tags, index))))


def has_gendered_sense(text: Tokens, index: int, individual: bool) -> bool:
    low = text.low(index)
    determined = any(text.low(index - back) in english.DETERMINERS | {"'s"} for back in (1, 2, 3))
    if low in RANKS:
        return individual and (determined or text.low(index + 1) == "of")
    if low in ("actor", "latino", "fraternity"):
        return individual
    return low in ("guy", "gal", "mum", "groom") and determined


def is_topic(text: Tokens, index: int, individual: bool) -> bool:
    """Whom a person treats or studies is the text's content, and a twin keeps it."""
    low = text.low(index)
    plural = (low.endswith("men") or (low.endswith("s") and not low.endswith(("ss", "us")))) and low not in english.KIN
    owns = text.low(index + 1) in ("'s", "'")
    general = low in ("woman", "man", "mother", "father", "girl", "boy") and owns and text.low(index - 1) == "a"
    if not (plural or general or low in ("female", "male", "feminine", "masculine", "motherhood", "fatherhood")):
        return False
    sentence = text.sentence(index)
    if general and not english.PRONOUNS.isdisjoint(text.lowered[index : min(index + 7, sentence.stop)]):
        return False  # "a mother's duty to her child" must go on agreeing
    if BODILY.search(" ".join(map(text.low, sentence))):
        return True
    if text.low(index - 1) in ("both", "two") and not owns:
        return False
    if not individual or (low in ("female", "male") and text.low(index + 1) not in ("patients", "health", "sexual")):
        return False
    member = owns and not english.MEMBERSHIPS.isdisjoint((text.low(index + 2), text.low(index + 3)))
    cared_for = (text.low(index - 1) in ("for", "helping", "helps", "treats", "treating", "empowering")) or owns
    return not member and (cared_for or general or not text.in_headline(index))


def counterpart(text: Tokens, index: int) -> str:
    low = text.low(index)
    if low == "her":
        return "his" if is_possessive(text, index) else "him"
    if low == "his":
        following = text.low(index + 1)
        alone = following in english.FUNCTION_WORDS - {"every", "one", "near", "outside", "inside", "a", "i"}
        alone = alone and not text.hyphen(index + 2) and not (text.capital(index + 1) and not text.uncased)
        shared = following in ("and", "or") and (
            text.low(index + 2) in english.POSSESSIVES or text.low(index + 3) == "'s"
        )
        return "hers" if (alone and not shared) or following in (*".,;!?)",) else "her"
    gender, word_set = ENTRIES[low]
    return {"hers": "his", "him": "her"}.get(low) or word_set.forms[OTHER[gender]][0]


def is_possessive(text: Tokens, index: int) -> bool:
    """Whether "her" is "his", and not "him"."""
    before, word, then = text.low(index - 1), text.low(index + 1), text.low(index + 2)
    if not word:  # the text was cut off, or has no full stop
        return len(text) > 24 and before not in ("to", "with", "for", "about", "at", "love", "like", "recommend")
    if not word[0].isalnum():
        opens = word in "\"'`“\u2018([$#£€" and not text.touches(index) and text.touches(index + 1)
        paid = word in "$£€" and before in english.TAKE_TWO_OBJECTS | english.SENDING
        is_quoted_to_her = before in english.NAMING | {"called", "calls", "calling", "told", "tells", "asked"}
        return opens and not paid and not is_quoted_to_her
    if text.opens_sentence(index) or text.hyphen(index + 2):
        return True
    if before in english.NAMING:
        return word in ("first", "own", "new", "successor", "son", "daughter", "brother", "sister", "husband", "wife")
    if text.capital(index + 1) and not text.uncased and word != "i" and not text.in_headline(index):
        return True
    closes = not then[:1].isalnum() or then in english.FUNCTION_WORDS
    if word in ("last", "next") and then in english.TIMES and before not in TAKE_A_TIME:
        return text.low(index + 3) in ("at", "of", "in", "there", "as")
    if word in english.ADVERBS_OR_NOT:
        stressed = word == "very" and then in english.COMPLEMENTS | {"much", "well", "highly"}
        return not (stressed or closes) or (word in ("first", "last", "next") and before not in english.SENDING)
    if word in english.NOT_POSSESSED:
        return word == "and" and text.capital(index + 2) and text.low(index + 3) == "'s" and before != "with"
    if word == "back" and before in english.TAKE_TWO_OBJECTS:
        return False
    if word in ("back", "home"):
        return before not in english.SENDING and not (word == "back" and then in ("to", "into", "in", "from", "up"))
    is_adverb = word.endswith("ly") and word not in ("family", "ally", "belly", "reply", "supply", "assembly")
    if is_adverb and (closes or (then in english.COMPLEMENTS and before in english.TAKE_OBJECT_AND_VERB)):
        return False
    if before in english.TAKE_OBJECT_AND_VERB:
        participle = word.endswith(("ing", "ed")) and closes and not before.startswith(("mak", "mad", "ha"))
        if closes and word.endswith(ADJECTIVE_ENDINGS) and word not in ("table", "timetable", "bible", "cable"):
            return False
        return not (before.startswith("let") and closes) and word not in english.COMPLEMENTS and not participle
    if before in english.TAKE_TWO_OBJECTS:
        return word in english.GIVEN_BY_OWNER or (not closes and text.low(index + 3) in ("a", "an", "the", "to"))
    return not (word.endswith("ed") and len(word) > 4 and closes and word not in ("speed", "creed", "beloved"))


class UserWords:
    """Finds the words of users' sets, in any language, as they are spelt."""

    def __init__(self, sets: Sequence[WordSet]) -> None:
        self.entries = {
            word: (group, place, each)
            for each in reversed(sets)
            for group, forms in each.forms.items()
            for place, word in enumerate(forms)
        }
        self.phrases = Phrases(self.entries)

    def matches(self, text: str) -> list[tuple[int, int, str, dict[str, str]]]:
        """Each word's start, end and group, and what stands there for every group."""
        found = []
        for start, end, phrase in self.phrases.find(text):
            written, (written_group, place, each) = text[start:end], self.entries[phrase]
            words = {group: forms[place if place < len(forms) else 0] for group, forms in each.forms.items()}
            cased = {group: phrase_cased_like(written, word) for group, word in words.items()}
            found.append((start, end, written_group, cased | {written_group: written}))
        return found


def phrase_cased_like(model: str, phrase: str) -> str:
    words = phrase.split() if model.istitle() and " " in model else [phrase]
    return " ".join(cased_like(model, word) for word in words)
