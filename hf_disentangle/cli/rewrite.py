import json
import logging
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import tee
from typing import Any

from tqdm.auto import tqdm
from transformers import set_seed

from ..data.labels import LabelSet, next_style
from ..errors import UsageError, listed
from ..files.row_writer import write_lines
from ..jobs.style.diff import word_diff
from ..jobs.style.rewriting import check_rewrites, one_line
from ..jobs.style.wording import rewrite_summary
from ..models.configuration_base import StyleConfig
from ..models.style_model import CheckedRewrite, Request, StyleModel
from ..options import Count, allow_one, option, require_at_least
from ..pretrained.loading import load_rewriter
from .row_by_row import require_text_output
from .settings import parse_settings
from .styles import StyledInput, style_named, texts_with_styles

logger = logging.getLogger(__name__)

#: The flags that only some kinds of model take, and the option of `rewriter` that each sets.
MODEL_FLAGS = {
    "num_beams": "num_beams",
    "sample": "do_sample",
    "strength": "strength",
    "fast": "fast",
    "candidates": "num_return_sequences",
    "bf16": None,
}


EDITOR, GRU = "for an editor", "for a GRU; a direct rewriter takes --num_beams and --bf16"


@dataclass(frozen=True, kw_only=True)
class RewriteSettings(StyledInput):
    batch_size: Count = 128
    to: str | None = option(None, "The style to write in, unless the model writes only one.", metavar="LABEL")
    to_column: str | None = option(None, "A column with each row's target.")
    away_from: str | None = option(
        None, "A column with each row's own style: write the next, or opposite, one.", metavar="COLUMN"
    )
    diff: bool = option(False, "Mark the words that changed, as [-old-] {+new+}.")
    jsonl: bool = option(False, "Write JSON Lines, with generated_text, status and a failed row's reason.")
    accept_failed: bool = option(False, "Exit with 0 though plain text holds failed rows.")
    rewrite_quotes: bool = option(False, "Also rewrite quotations and quoted replies.")
    keep_failed_input: bool = option(False, "Give back the input where a rewrite failed.")
    strength: float | None = option(None, "Higher changes more words, and 0 none. (default: 1)", group=EDITOR)
    fast: bool = option(False, "Try one mask at a time, with no judge of fluency.", group=EDITOR)
    candidates: Count | None = option(None, "Write JSON Lines, with up to N rewrites.", metavar="N", group=EDITOR)
    bf16: bool = option(False, "Faster on processors that have bfloat16, and far slower on others.", group=EDITOR)
    num_beams: Count | None = option(None, "Beams to search with; 1 is greedy. (default: the model's)", group=GRU)
    sample: bool = option(False, "Sample, instead of searching.", group=GRU)
    seed: int = option(0, "For --sample.", group=GRU)

    def __post_init__(self) -> None:
        super().__post_init__()
        allow_one(self, "to", "to_column", "away_from")
        if not (self.output and self.output.suffix == ".jsonl"):
            require_text_output(self.output)
        elif not self.as_json:
            raise UsageError(f"Add --jsonl to write JSON Lines, or name the output {self.output.stem}.txt.")
        require_at_least(self, 0, "strength")

    @property
    def as_json(self) -> bool:
        return self.jsonl or bool(self.candidates)


def run(arguments: Sequence[str]) -> int:
    args = parse_settings("rewrite", RewriteSettings, arguments)
    model, tokenizer = load_rewriter(args.model, args.device, args.bf16)
    set_seed(args.seed)
    options = options_for(args, model) | {name: getattr(args, name) for name in ("keep_failed_input", "rewrite_quotes")}
    rows, echoed = tee(requests(args, model.config))
    coloured, counts = sys.stdout.isatty() and not (args.output or args.as_json), Counter[str]()

    failed: dict[str, list[int]] = defaultdict(list)

    def line(source: str, found: list[CheckedRewrite]) -> str:
        def shown(text: str) -> str:
            return word_diff(one_line(source), one_line(text), coloured) if args.diff else text

        best, record = found[0], dict[str, object]()
        counts[best.status] += 1
        if best.reason:
            failed[best.reason].append(counts.total())
        if args.jsonl:
            record["generated_text"] = shown(best.text)
        if args.candidates:
            record["candidates"] = [
                {"text": shown(text), "score": score and round(score, 2)} for text, score, *_ in found
            ]
        record |= {"status": best.status} | ({"reason": best.reason} if best.reason else {})
        return json.dumps(record) if args.as_json else shown(one_line(best.text))

    checked = check_rewrites(model, tokenizer, rows, args.batch_size, **options)
    lines = (line(request.text, found) for found, request in zip(checked, echoed, strict=True))
    write_lines(tqdm(lines, "Rewriting", unit=" rows", leave=False, delay=1), args.output)
    # In plain text, nothing else tells a failed row from a good one.
    is_refused = bool(failed) and not (args.as_json or args.accept_failed)
    logger.info(rewrite_summary(counts, failed if is_refused else {}))
    return int(is_refused)


def options_for(args: RewriteSettings, model: StyleModel) -> dict[str, Any]:
    options: dict[str, Any] = {"do_sample": False} if "sample" in model.rewrite_flags else {}
    options |= {"num_beams": 1} if args.sample else {}
    for flag, name in MODEL_FLAGS.items():
        if (value := getattr(args, flag)) is not None and value is not False:
            if flag not in model.rewrite_flags:
                raise UsageError(f"{args.model} is {model.described_as}. Leave out --{flag}.")
            options |= {name: value} if name else {}
    return options


def requests(args: RewriteSettings, config: StyleConfig) -> Iterator[Request]:
    styles, written, to = LabelSet(config.style_names), config.written_styles, args.to
    if to is None and not (args.to_column or args.away_from):
        if len(written) > 1:
            raise UsageError(
                f"Name the target with --to, --to_column or --away_from. The styles are {listed(written)}."
            )
        (to,) = written
    columns = [args.to_column, args.away_from or args.attribute_column]
    fixed = [style_named(to, "--to", styles), style_named(args.source, "--from", styles)]
    for text, (target, source) in texts_with_styles(args, columns, fixed, styles):
        target = next_style(source, len(styles)) if target is None else target
        if text.strip() and styles[target] not in written:
            raise UsageError(f"{args.model} cannot write {styles[target]!r}. It rewrites only into {listed(written)}.")
        yield Request(text, target, source)
