"""Fits the limits of a rewriter's status to validation text, by the model's own judge."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from transformers import PreTrainedModel, PreTrainedTokenizerBase
from transformers.utils import CONFIG_NAME

from ...data.corpus import RewriteTasks
from ...files.record import edit_file
from ...models.languages import corpus_languages
from ...models.rewrite_status import FluencyJudge, Judgement, StatusLimits, drift, judge_with_clauses
from ...models.swearing import swear_count

CALIBRATION_ROWS = 400
WRONG_STYLE_PASSING = 0.05  # of the texts in another style
RIGHT_STYLE_FAILING = 0.3  # at most, however many of the others then pass
PARTS_PASSING = 0.9  # of the texts in the style, by their words and by their clauses
LEAST_LEFTOVER, STRICTEST_CLAUSE = 0.5, -1.0
DRIFT_PASSING = 0.75  # of the given rewrites
FLUENT_PASSING, MOST_FLUENCY_ROWS = 0.75, 128  # of the corpus's own wordings, which are often broken themselves
LEAST_SURPRISE = 3.5  # nats, or 1 in 33; a corpus of flawless rewrites must not fail a quarter of them
#: Above it, the backbone has unlearned filling masks, as FLAN-T5 has, and would fail rows at random.
MOST_SURPRISE = 12.0
RUDE_SHARE = 0.1  # of a style's texts that swear, for swearing to be part of it


def fitted_limits(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, trials: RewriteTasks) -> StatusLimits:
    """Without rewrites to learn from, the limit on lost and invented words keeps its default."""
    judge, most_drift = model.style_judge(tokenizer), StatusLimits.drift
    wrong = judge(trials.texts, trials.targets)
    in_style = [references[0] for references in trials.references] if trials.references else trials.texts
    jobs = list(zip(in_style, trials.targets if trials.references else trials.sources, strict=True))
    right = list(map(judge_with_clauses(judge, jobs).__getitem__, jobs))
    if trials.references:
        most_drift = max(most_drift, quantile(map(drift, wrong, right), DRIFT_PASSING))
    least_log_odds = min(
        quantile((each.log_odds for each in wrong), 1 - WRONG_STYLE_PASSING),
        quantile((each.log_odds for each in right), RIGHT_STYLE_FAILING),
    )
    return StatusLimits(
        log_odds=max(0.0, least_log_odds),
        leftover=max(LEAST_LEFTOVER, quantile((each.leftover for each in right), PARTS_PASSING)),
        clause=min(STRICTEST_CLAUSE, quantile((min(each.weakest_clause, 0) for each in right), 1 - PARTS_PASSING)),
        drift=most_drift,
        surprise=surprise_limit(model.fluency_judge(tokenizer), trials, right),
    )


def surprise_limit(fluency: FluencyJudge | None, trials: RewriteTasks, right: Sequence[Judgement]) -> float | None:
    """From the given rewrites. Without them, each text's most telling word is taken for an edit."""
    if trials.references:
        pairs = [(text, references[0]) for text, references in zip(trials.texts, trials.references, strict=True)]
    else:
        places = ((judgement.words, int(np.argmax(judgement.towards))) for judgement in right if judgement.words)
        pairs = [(" ".join([*words[:at], "x", *words[at + 1 :]]), " ".join(words)) for words, at in places]
    if not (fluency and pairs):
        return None
    limit = quantile(fluency(pairs[:MOST_FLUENCY_ROWS]), FLUENT_PASSING)
    return max(LEAST_SURPRISE, limit) if limit <= MOST_SURPRISE else None


def rude_styles_in(trials: RewriteTasks, names: Sequence[str]) -> list[str]:
    texts = list(zip(trials.texts, trials.sources, strict=True))
    if trials.references:
        texts += [(first, target) for (first, *_), target in zip(trials.references, trials.targets, strict=True)]
    swears = {name: [swear_count(text) > 0 for text, style in texts if names[style] == name] for name in names}
    return [name for name, flags in swears.items() if flags and np.mean(flags) >= RUDE_SHARE]


def quantile(values: Iterable[float], share: float) -> float:
    return round(float(np.quantile(list(values), share)), 3)


def calibrate_status(
    folder: str, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, trials: RewriteTasks
) -> None:
    settings = {
        "status_limits": asdict(fitted_limits(model, tokenizer, trials)),
        "languages": corpus_languages(trials.texts),
        "rude_styles": rude_styles_in(trials, model.config.style_names),
    }
    update_config(folder, model, settings)


def update_config(folder: str, model: PreTrainedModel, settings: Mapping[str, object]) -> None:
    """Of the loaded model, and of its folder, whose other files stay as they are."""
    model.config.update(dict(settings))
    path = Path(folder, CONFIG_NAME)
    stored = json.loads(path.read_text("utf-8")) | dict(settings)
    edit_file(path, json.dumps(stored, indent=2, sort_keys=True) + "\n")
