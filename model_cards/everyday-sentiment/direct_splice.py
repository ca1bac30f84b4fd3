"""Puts the words that the direct rewriter changed into the user's own string, so all else stays as it was typed."""

from collections import Counter

from .direct_text import Change, ReadSentence, Unit
from .sentence_facts import is_number, name_places


def spliced(old: ReadSentence, new: ReadSentence) -> str:
    """A change that would lose a name, a number or an address, or bring in a number, is not made."""
    changes = [change for change in old.changes_to(new) if keeps_facts(old, new, change)]
    if not changes or not any(unit.is_word for unit in new.seen):
        return as_typed(old.units) + old.ending
    starts = {change.removed.start: change for change in changes}
    follows = {change.removed.stop: new.seen[change.added.stop : change.added.stop + 1] for change in changes}
    deleted_before = {change.removed.stop: old.seen[change.removed.start] for change in changes if not change.added}
    removed = {place for change in changes for place in change.removed}
    units, place = added_units(old, new, starts[0]) if 0 in starts and not starts[0].removed else [], 0
    for unit in old.units:
        if not unit.read:
            units.append(unit)
            continue
        after_unseen = bool(units) and not units[-1].read
        if place in starts and starts[place].removed:
            added = added_units(old, new, starts[place])
            units += [each._replace(gap=unit.gap if after_unseen else gap_for(unit, each)) for each in added[:1]]
            units += added[1:]
        if place in deleted_before and unit.is_word and deleted_before[place].is_word:
            units.append(unit._replace(gap=deleted_before[place].gap))
        elif place not in removed:
            written = [] if after_unseen else follows.get(place, [])
            units.append(unit._replace(gap=gap_for(unit, written[0])) if written else unit)
        place += 1
        if place in starts and not starts[place].removed:
            units += added_units(old, new, starts[place])
    units[0] = units[0]._replace(gap=old.units[0].gap)
    return as_typed(with_first_capital(old, units) if old.keep_casing else units) + old.ending


def as_typed(units: list[Unit]) -> str:
    return "".join(unit.gap + unit.typed for unit in units)


def gap_for(typed: Unit, written: Unit) -> str:
    """The spacing beside a change: the model's, in the user's manner, which may be a space before punctuation."""
    if written.gap:
        return typed.gap or written.gap
    return typed.gap if not (typed.is_word or written.is_word) else ""


def fact_places(sentence: ReadSentence) -> set[int]:
    seen = sentence.seen
    hard = {place for place, unit in enumerate(seen) if unit.stands_in or is_number(unit.read)}
    return hard | name_places([unit.typed for unit in seen])


def keeps_facts(old: ReadSentence, new: ReadSentence, change: Change) -> bool:
    before, after = old.keys, new.keys
    lost, gained = Counter(before) - Counter(after), Counter(after) - Counter(before)
    if any(before[place] in lost for place in fact_places(old).intersection(change.removed)):
        return False
    return not any(after[place] in gained and is_number(after[place]) for place in change.added)


def added_units(old: ReadSentence, new: ReadSentence, change: Change) -> list[Unit]:
    """In the casing and with the apostrophes of the sentence. A fact that moved is as it was typed."""
    text, seen, keys = as_typed(old.units), old.seen, new.keys
    facts = {old.keys[place]: seen[place] for place in fact_places(old)}
    replaced = " ".join(seen[place].typed for place in change.removed)
    shouted = text.isupper() or (replaced.isupper() and len(replaced) > 2)

    def in_manner(word: str) -> str:
        word = word.replace("'", "’") if "’" in text else word
        if not old.keep_casing:
            return word
        if shouted or text.islower():
            return word.upper() if shouted else word.lower()
        return word.capitalize() if is_first_person(word) else word

    written = ((new.seen[place], facts.get(keys[place])) for place in change.added)
    return [
        fact._replace(gap=unit.gap) if fact else unit._replace(typed=in_manner(unit.typed)) for unit, fact in written
    ]


def is_first_person(word: str) -> bool:
    return word[0] in "iI" and not word[1:2].isalnum()


def with_first_capital(old: ReadSentence, units: list[Unit]) -> list[Unit]:
    """The capital that opened the sentence moves to its new first word."""
    was_first = next((unit.typed for unit in old.units if unit.is_word), "")
    first, *others = [place for place, unit in enumerate(units) if unit.is_word]
    if not was_first[:1].isupper() or units[first].typed == was_first:
        return units
    cased = list(units)
    if units[first].typed.islower() and not units[first].stands_in:
        cased[first] = units[first]._replace(typed=units[first].typed[0].upper() + units[first].typed[1:])
    keeps_capital = old.opens_with_name or is_first_person(was_first) or was_first[1:] != was_first[1:].lower()
    for place in () if keeps_capital else others:
        if units[place].typed == was_first:
            cased[place] = units[place]._replace(typed=was_first.lower())
            break
    return cased
