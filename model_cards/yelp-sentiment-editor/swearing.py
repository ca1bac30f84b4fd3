"""English swear words, however they are disguised. Those with a harmless sense, such as "screw", are not here."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

ENDINGS = {
    "fuck": "s ed er ers ing face wit wits tard up",
    "motherfuck": "er ers ing",
    "clusterfuck": "",
    "shit": "s e ty tier tiest ting ted head heads hole holes show load loads bag storm less post",
    "bullshit": "s ter ting",
    **dict.fromkeys(("horseshit", "dipshit", "dogshit", "batshit", "apeshit", "dickhead", "douchebag"), "s"),
    **dict.fromkeys(("cunt", "twat", "bastard", "wanker", "whore", "slut", "cocksucker", "faggot", "nigger"), "s"),
    "bitch": "es ed ing y",
    "ass": "es ed hole holes hat hats wipe",
    "arse": "s d hole holes",
    **dict.fromkeys(("dumbass", "jackass", "smartass"), "es"),
    **dict.fromkeys(("damn", "goddamn"), "ed it"),
    "crap": "py pier piest",
    "piss": "ed es ing",
    **dict.fromkeys(("dammit", "goddammit", "goddam", "bollocks", "wtf", "stfu", "gtfo", "ffs", "fml"), ""),
}
SWEAR_WORDS = frozenset(stem + ending for stem, endings in ENDINGS.items() for ending in ("", *endings.split()))
#: A civil text has none of these either, but a bad review may.
INSULTS = frozenset(("idiot", "idiots", "idiotic", "stupid", "moron", "morons", "moronic", "retard", "retarded"))
RUDE_WORDS = SWEAR_WORDS | INSULTS
LISTED = "\n".join(sorted(RUDE_WORDS, key=lambda word: ("fuck" not in word, "shit" not in word, word)))

INVISIBLE = r"\u00ad\u0300-\u036f\u200b-\u200d\u2060\ufeff"
SPELLED_OUT = r"(?<![\w'’])(?:[^\W\d_][ ._-]){3,12}[^\W\d_](?![\w'’])"
CANDIDATE = re.compile(rf"(?:[^\W_]|[@$])(?:[^\W_]|[@$*{INVISIBLE}]|[!#%]{{1,3}}(?=[^\W_]|[@$*]))*|🖕")
LOOK_ALIKES = str.maketrans("\u0430\u0435\u043e\u0441\u0456\u0455\u043a\u03bf\u03c5", "aeociskou")
STANDS_FOR = {"@": "a", "4": "a", "3": "e", "1": "[il]", "!": "i", "0": "o", "$": "s", "5": "s", "7": "t"}
STANDS_FOR |= dict.fromkeys("*#%", r"\w")
MISSPELLINGS = {
    r"^(mother|mutha|muther)?(?:f|ph)(?:[uv]+c*[kq]+|uc+|cu?k|a+w?c+k|k(?=i?ng?$|ed$))": r"\1fuck",
    r"^muth(?:a|er)": "mother",
    r"(?<=fuck)(?:i?n|en|ng)$|(?<=bitch)in$|(?<=shitt)in$|(?<=piss)in$": "ing",
    r"(?<=fuck)a(?=s?$)": "er",
    r"^(bull)?sh(?:y|ii)?t+$": r"\1shit",
    r"^b(?:ia|io|y)?tch": "bitch",
    r"^(dumb|jack)?azz": r"\1ass",
    r"^st[o0]{2}pid$": "stupid",
}
LONGEST_CANDIDATE = 24  # characters, once no letter stands more than three times in a row


@lru_cache(10_000)
def plainly_spelled(typed: str) -> str | None:
    """The rude word that this is, if it is one."""
    word = re.sub(f"[{INVISIBLE}]", "", unicodedata.normalize("NFKD", typed)).lower().translate(LOOK_ALIKES)
    word = re.sub(r"(.)\1{3,}", lambda run: run[0] if run[1] == "*" else run[1] * 3, word)
    if word in RUDE_WORDS or word == "🖕":
        return word
    is_code = len(word) < 4 and any(map(str.isdigit, word))  # such as A55
    if len(word) <= LONGEST_CANDIDATE and not is_code and any(map(str.isalpha, word)):
        spelled = word
        for pattern, plain in MISSPELLINGS.items():
            spelled = re.sub(pattern, plain, spelled)
        if spelled in RUDE_WORDS:
            return spelled
        parts = [run[0] for run in re.finditer(r"([a-z])\1\1|.", spelled)]
        pattern = "".join(f"{part[0]}{{1,2}}" if part[1:] else STANDS_FOR.get(part, re.escape(part)) for part in parts)
        if pattern != spelled and (match := re.search(f"^{pattern}$", LISTED, re.MULTILINE)):
            return match[0]
    return word if "fuck" in word else None


def rude_spans(text: str) -> list[tuple[int, int, str]]:
    """Where each rude word starts and ends, and how it is plainly spelled."""
    found = [(*match.span(), word) for match in CANDIDATE.finditer(text) if (word := plainly_spelled(match[0]))]
    for match in re.finditer(SPELLED_OUT, text):
        for skipped in (2, 0):  # the first letter may be a word, such as "a"
            if word := plainly_spelled(match[0][skipped::2]):
                found.append((match.start() + skipped, match.end(), word))
                break
    return sorted(found)


def rude_words(text: str) -> list[str]:
    return [word for *_, word in rude_spans(text)]


def swear_count(text: str) -> int:
    return sum(word not in INSULTS for word in rude_words(text))


def halves_a_curse(old: str, new: str) -> bool:
    """Of "Screw you and your rules", the words that are left look like the start of a sentence."""
    curse = re.match(r"\W*(?:fuck|screw|damn|sod) ((?:you|u|them|him|her)(?: and\b|\W*$))", old.lower())
    return curse is not None and new.lower().lstrip().startswith(curse[1].rstrip(".!? "))


def drops_a_verdict(old: str, new: str) -> bool:
    """Without its last two words, "It runs like crap" says the opposite."""
    before, after = (re.findall(r"\w+", text.lower()) for text in (old, new))
    for place, (word, following) in enumerate(pairwise(before)):
        if place and word == "like" and following in ("shit", "crap", "ass"):
            around = before[place - 1], [*before, ""][place + 2]
            if around in pairwise([*after, ""]):
                return True
    return False
