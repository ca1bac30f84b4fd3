"""A whole line-up: the user's texts and models in, the report out."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...data.sources import open_dataset
from ...data.table import load_table
from ...errors import UsageError
from ...people.given import name_left
from ...people.inputs import texts_and_names
from ...people.mask_settings import GIVEN
from ...people.masking import Masker
from ...people.reader import Reader
from ...people.swaps import NAMES
from ...people.tagger import Tagging, tagging_of
from ...reports.provenance import Provenance, named_apart, short_name
from ..arguments import AuditArguments
from ..masks import Mask
from .attack import Recovery, attack, fit_reader
from .attackers import FittedReader, rounding_of
from .encoders import STORED, Encoder, System, encoder_of
from .result import NAME, LineupGate, LineupReport, MaskMisses, ModelLineup, Question, Setup
from .rows import FEWEST_TO_SPLIT, Lineup
from .search import search_quality
from .suspects import draw_people, term_suspects
from .texts import READ_PER_TEXT_IF_RARE, People, find_people, read_terms, shuffled, term_frames, within_reach

logger = logging.getLogger(__name__)

NOISES = (0.3, 1.0, 2.0)  # the noise's length, as a share of a vector's
SNIPPETS = 2000
MOST_ZEROS = 0.2  # of the vectors


class Effort(NamedTuple):
    """In embedded texts: to learn from, to test on, and to try names in; and how many texts are known whole."""

    fit_rows: int
    test_rows: int
    tries: int
    known_texts: int


FULL = Effort(2400, 1000, 4000, 25)
FOR_CURES = Effort(400, 500, 0, 10)
FOR_ADDRESSES = Effort(600, 300, 0, 0)
FOR_TERMS = Effort(600, 300, 1000, 25)


def run_lineup(args: AuditArguments) -> LineupReport:
    tagger = tagging_of(args.tagger, args.device)
    mask, cures = masks_of(args, tagger)
    terms = {name: read_terms(source, args.encoding) for name, source in named_word_lists(args.words).items()}
    rows = shuffled(*read_texts(args), args.seed)
    encoders = [encoder_of(model, name, args) for name, model in named_models(args.models).items()]
    rows = within_reach(rows[: READ_PER_TEXT_IF_RARE * args.most_texts], max(encoder.reach for encoder in encoders))
    people, lineup = name_lineup(rows, args, tagger)
    notes = list(sample_notes(people, lineup.are_forms))
    term_lineups = {name: term_lineup(name, words, rows, lineup, args, notes) for name, words in terms.items()}
    models = []
    for encoder in encoders:
        logger.info(f"Running the line-up on {encoder.name}.")
        system = System(encoder, mask, seed=args.seed)
        models.append(model := ModelTest(lineup, people, system).run(cures))
        for name, each in term_lineups.items():
            recovery = attack(each, system, FOR_TERMS.tries, FOR_TERMS.known_texts)
            model.terms.append(Question(encoder.name, name, recovery, model.names.obstacle))
        notes += encoder_notes(encoder)
        encoder.cache.clear()
    return LineupReport(
        models,
        texts=len(people.frames),
        most_texts=args.most_texts,
        are_forms=lineup.are_forms,
        placed_by_finder=people.found_by_tagger > 0,
        notes=notes,
        seed=args.seed,
        provenance=replace(Provenance.of([], args.dataset), models={each.name: each.revision for each in encoders}),
        mask=mask,
        gate=LineupGate.of(args.max_leakage, args.strict),
    )


def masks_of(args: AuditArguments, tagger: Tagging | None) -> tuple[Mask | None, list[Mask]]:
    """The one that the models are tested behind, and the others that stand beside them as cures."""
    mask = Mask(Masker(args.hide, keep=args.keep, tagger=tagger), args.mask == GIVEN) if args.mask else None
    masker = mask.masker if mask and mask.hides_names else Masker(NAMES, keep=args.keep, tagger=tagger)
    cures = [Mask(masker, is_told) for is_told in (True, False)]
    return mask, [cure for cure in cures if not (mask and mask.hides_names and mask.is_told == cure.is_told)]


def name_lineup(rows: Sequence[tuple[str, str]], args: AuditArguments, tagger: Tagging | None) -> tuple[People, Lineup]:
    people = find_people(rows, Reader(tagger, args.keep, english=False), args.most_texts, args.seed)
    return people, Lineup.of(draw_people(args.seed), people.frames, FULL.fit_rows, FULL.test_rows, args.seed, SNIPPETS)


def term_lineup(
    name: str,
    terms: Sequence[str],
    rows: Sequence[tuple[str, str]],
    names: Lineup,
    args: AuditArguments,
    notes: list[str],
) -> Lineup:
    frames, have_places = term_frames(rows, terms, names.suspects, args.most_texts, args.seed)
    if not have_places:
        notes.append(f"Few texts have a term of {name}, so one was put before the others. To place it, write {{term}}.")
    fit_rows = max(FOR_TERMS.fit_rows, 3 * len(terms))
    return Lineup.of(term_suspects(terms), frames, fit_rows, FOR_TERMS.test_rows, args.seed)


def read_texts(args: AuditArguments) -> tuple[list[str], list[str]]:
    """And the name of each one's person, which is empty where none is given."""
    if isinstance(args.dataset, list | tuple) or getattr(args.dataset, "ndim", None) == 1:
        if args.name_column:
            raise UsageError("A list of texts has no columns. For name_column, give a data frame or a file.")
        return texts_and_names(args.dataset, None)
    readers = open_dataset(args.dataset, args.encoding)
    table = load_table(readers, [args.text_column, args.name_column], splits=args.splits)
    return table.texts(args.text_column), table.texts(args.name_column) if args.name_column else [""] * len(table)


class ModelTest:
    """The line-up of one model, and the smaller ones that stand beside it."""

    def __init__(self, lineup: Lineup, people: People, system: System) -> None:
        self.lineup, self.people, self.system = lineup, people, system
        self.plain = replace(system, mask=None)
        self.plain_reader = fit_reader(lineup, self.plain)

    def run(self, masks: Sequence[Mask]) -> ModelLineup:
        lineup, system = self.lineup, self.system
        setups = [self.setup(system.mask, FULL)]
        if system.mask:
            setups.append(self.setup(None, FULL))
        setups += [self.setup(mask, FOR_CURES) for mask in masks]
        setups += [self.noisy_setup(noise) for noise in NOISES]
        recovery, groups = setups[0].recovery, np.array([lineup.suspects[each].group for each in lineup.test.suspects])
        by_group = {str(group): figure for group in np.unique(groups) if (figure := recovery.among(groups == group))}
        misses = self.mask_misses(recovery, groups) if system.mask and system.mask.finds_names else {}
        question = Question(system.encoder.name, NAME, recovery, obstacle_in(lineup, system))
        return ModelLineup(question, by_group, self.addresses(), setups, misses=misses)

    def setup(self, mask: Mask | None, effort: Effort) -> Setup:
        system = replace(self.plain, mask=mask)
        lineup = self.lineup.smaller(effort.fit_rows, effort.test_rows) if effort is FOR_CURES else self.lineup
        readers: dict[str, FittedReader] = {"plain_reader" if mask else "reader": self.plain_reader}
        recovery = attack(lineup, system, effort.tries, effort.known_texts, **readers)
        return Setup(recovery, search_quality(lineup, self.people.queries, system), mask)

    def noisy_setup(self, noise: float) -> Setup:
        vectors = self.plain.stored(self.lineup)
        system = replace(self.plain, noise=noise * float(np.sqrt(np.square(vectors).mean())))
        recovery = attack(self.lineup, system, FULL.tries, FULL.known_texts)
        return Setup(recovery, search_quality(self.lineup, self.people.queries, system), noise=noise)

    def addresses(self) -> Recovery:
        lineup = replace(self.lineup, frames=self.people.address_frames).smaller(*FOR_ADDRESSES[:2])
        return attack(lineup, self.system, *FOR_ADDRESSES[2:], plain_reader=self.plain_reader)

    def mask_misses(self, recovery: Recovery, groups: np.ndarray) -> dict[str, MaskMisses]:
        suspects = [self.lineup.suspects[each] for each in self.lineup.test.suspects]
        masked = self.system.inputs(self.lineup, self.lineup.test)
        missed = np.array([bool(name_left(text, each.name)) for text, each in zip(masked, suspects, strict=True)])
        unlisted = np.array([each.unlisted for each in suspects])
        everybody = np.ones_like(missed)
        parts = {"all": everybody, "listed": ~unlisted, "unlisted": unlisted, "missed": missed, "caught": ~missed}
        parts |= {str(group): groups == group for group in np.unique(groups)}
        return {
            name: MaskMisses(100 * float(missed[rows].mean()), recovery.among(rows))
            for name, rows in parts.items()
            if rows.any()
        }


def obstacle_in(lineup: Lineup, system: System) -> str | None:
    """Why a low reading would say nothing: the model does not read these texts at all."""
    texts = system.inputs(lineup, lineup.test)
    vectors = system.encoder(texts, STORED)
    if (zeros := np.mean(~vectors.any(1))) > MOST_ZEROS:
        return f"{zeros:.0%} of the vectors are zeros"
    texts_differ = len({lineup.frames[each] for each in lineup.test.frames}) > 1
    if texts_differ and np.ptp(vectors, axis=0).max() <= rounding_of(vectors):
        return "different texts all get the same vector"
    if system.encoder.embedder is None:
        return None
    from ..model_vectors import unknown_words

    return unknown_words(system.encoder.embedder, texts)


def named_models(models: Any) -> dict[str, Any]:
    """By the names that the report shows."""

    def name_of(model: Any) -> str:
        return short_name(model) if isinstance(model, str | Path) else getattr(model, "__name__", type(model).__name__)

    if isinstance(models, Mapping):
        return {str(name): model for name, model in models.items()}
    return named_apart((name_of(model), model) for model in models)


def named_word_lists(words: Any) -> dict[str, Any]:
    if isinstance(words, Mapping):
        return {str(name): source for name, source in words.items()}
    stems = [Path(file).stem for file in words]
    return {
        stem if stems.count(stem) == 1 else f"{stem} ({n})": file
        for n, (stem, file) in enumerate(zip(stems, words, strict=True), 1)
    }


def sample_notes(people: People, are_forms: bool) -> Iterator[str]:
    if are_forms:
        yield (
            f"With fewer than {FEWEST_TO_SPLIT} texts, each was taken for a form letter whose wording the attacker "
            "knows. If they are not, give more texts."
        )
    if (without := people.read - len(people.frames)) > 0:
        yield f"No person was found in {without:,} of the {people.read:,} texts that were read, so those were left out."


def encoder_notes(encoder: Encoder) -> Iterator[str]:
    if encoder.queries:
        yield f"{encoder.name} was tested as it reads documents. Stored vectors of queries were not tested."
    if encoder.projection is not None:
        yield f"{encoder.name}'s {encoder.width:,} dimensions were projected to fewer, which can hide a faint leak."
    if encoder.embedder and encoder.embedder.tokenize.cut:
        yield (
            f"{encoder.name} reads only {encoder.embedder.tokenize.limit:,} tokens, and some texts are longer. "
            "A name past that point leaves no trace. If you store a vector for each chunk, give the chunks as texts."
        )
