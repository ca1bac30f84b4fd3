"""The first paper's human evaluation: blinded sheets out, and filled ones back in."""

import json
import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...data.files import read_table
from ...data.labels import LabelSet, is_blank, label_name
from ...data.text_files import open_text
from ...errors import UsageError
from ...files.folders import claim_empty_folder, saving
from ...files.json_file import write_json
from ...metrics.agreement import krippendorff_alpha
from ...options import REQUIRED, Count, option
from ..style.rewrite_files import RewriteFiles, RewriteFileSettings
from .rating_sheet import SCALES, write_sheet
from .result import RatingResults

logger = logging.getLogger(__name__)

KEY_FILE, KEY_FORMAT_VERSION = "key.json", 1
MEASURES = (*SCALES, "attribute")


@dataclass(frozen=True, kw_only=True)
class SheetSettings(RewriteFileSettings):
    output_dir: Path = option(REQUIRED, "An empty folder for the sheets and their key.")
    rows: Count = option(100, "Random rows to rate.")
    raters: Count = option(3, "Sheets to write.")


def prepare_ratings(args: SheetSettings) -> int:
    """Every rater gets all items, in an order of their own. Only the key says which system wrote which."""
    claim_empty_folder(args.output_dir)
    files = RewriteFiles(args)
    styles = LabelSet.of(files.cells[args.attribute_column], args.attribute_column)
    targets, rng = files.targets(styles), np.random.default_rng(args.seed)
    rows = rng.permutation(len(files.sources))[: args.rows].tolist()
    pairs = [(system, row) for system in files.systems for row in rows]
    numbered = dict(enumerate((pairs[index] for index in rng.permutation(len(pairs))), 1))
    items = [(number, files.sources[row], files.systems[system][row]) for number, (system, row) in numbered.items()]
    key = {
        n: {"system": system, "row": int(files.worded[row]), "target": styles[targets[row]]}
        for n, (system, row) in numbered.items()
    }
    with saving(args.output_dir, "rating-sheets") as draft:
        for rater in range(1, args.raters + 1):
            write_sheet([items[index] for index in rng.permutation(len(items))], styles, draft / f"rater_{rater}.xlsx")
        write_json(draft / KEY_FILE, {"format_version": KEY_FORMAT_VERSION, "styles": styles.names, "items": key})
    return len(items)


def read_key(path: Path) -> tuple[LabelSet, dict[str, Any]]:
    with open_text(path, "utf-8") as stream:
        try:
            key = json.load(stream)
            version, styles, items = key["format_version"], key["styles"], key["items"]
        except (json.JSONDecodeError, KeyError, TypeError) as error:
            raise UsageError(f"{path} is not a key. Give the {KEY_FILE} that rating-sheets wrote.") from error
    if version > KEY_FORMAT_VERSION:
        raise UsageError(f"{path} has format version {version}. Upgrade hf-disentangle.")
    return LabelSet(styles), items


def read_sheet(path: Path, styles: LabelSet, items: dict[str, Any], encoding: str) -> dict[tuple[str, str], int]:
    """By measure and item. An attribute is its style's id."""
    ratings, seen = {}, set()
    for number, *cells in read_table(path, ["item", *MEASURES], encoding):
        if all(map(is_blank, (number, *cells))):
            continue
        if (item := label_name(number)) not in items or item in seen:
            raise UsageError(f"{path} has the item {item!r} twice, or the key lacks it. Check the key and the sheet.")
        seen.add(item)
        for measure, rating in zip(MEASURES, map(label_name, cells), strict=True):
            if rating and measure in SCALES:
                low, high = SCALES[measure]
                if rating not in map(str, range(low, high + 1)):
                    raise UsageError(f"Item {item} of {path} has {rating!r} for {measure}. Enter {low} to {high}.")
                ratings[measure, item] = int(rating)
            elif rating:
                (ratings[measure, item],) = styles.ids([rating], f"item {item} of {path}")
    if not ratings:
        raise UsageError(f"{path} has no ratings. Give only sheets that were filled in.")
    if missing := len(MEASURES) * len(items) - len(ratings):
        logger.warning(f"{path} lacks {missing:,} of {len(MEASURES) * len(items):,} ratings.")
    return ratings


def read_ratings(sheets: Sequence[Path], key: Path, encoding: str) -> RatingResults:
    styles, items = read_key(key)
    units: dict[tuple[str, str], list[int]] = defaultdict(list)
    for path in dict.fromkeys(sheets):
        for place, rating in read_sheet(path, styles, items, encoding).items():
            units[place].append(rating)
    scores = {item["system"]: {measure: list[int]() for measure in MEASURES} for item in items.values()}
    for (measure, item), ratings in units.items():
        right = [styles[rating] == items[item]["target"] for rating in ratings] if measure == "attribute" else ratings
        scores[items[item]["system"]][measure] += right
    means = {
        system: {measure: float(np.mean(values)) if values else None for measure, values in scores[system].items()}
        for system in sorted(scores)
    }
    rated = {measure: [values for (each, _), values in units.items() if each == measure] for measure in MEASURES}
    alphas = {measure: krippendorff_alpha(rated[measure], ordinal=measure == "content") for measure in MEASURES}
    return RatingResults(means, alphas)
