import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..attribute import DEFAULT_BINS
from ..audit.checks import as_vectors
from ..audit.sample import DEFAULT_MAX_ROWS
from ..errors import UsageError
from ..reports.terminal import audit_summary, printable
from ..results.audit import AuditReport
from ..workflows.audit.rows import AuditRows, load_array, read_labelled_rows
from ..workflows.audit.run import VectorSource, run_audit, saved_vectors
from .parsing import Parser


def audit_parser() -> Parser:
    parser = Parser("audit")
    add = parser.add_argument
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    add("models", nargs="*", metavar="MODEL", help="folders or Hub ids, to compare side by side")
    add("--dataset", help="a file, a folder of splits, a Hub id or a named corpus")
    add("--attribute_column", metavar="COLUMN", help="the attributes to look for", **several)
    add("--output_dir", type=Path, required=True, help="where to write audit.json and report.html")
    add("--vectors", type=Path, metavar="NPY", help="saved vectors, one per row, in place of a model", **several)
    add("--labels", type=Path, help="the vectors' attribute: one label a line, a .npy array, or a table")
    add("--label_column", metavar="COLUMN", help="the task's label, for leakage within labels and fairness gaps")
    add("--predictions_column", metavar="COLUMN", help="its predictions (default: the model's, or a linear probe's)")
    add("--group_column", metavar="COLUMN", help="such as the author; a group stays on one side of every split")
    add("--split", help="the splits to use, in this order (default: all, from train to test)", **several)
    add("--test_split", help="score on this split and fit on the others, in place of cross-fitting")
    add("--test_dataset", "--test_labels", type=Path, help="the same, with a separate file")
    add("--test_vectors", type=Path, metavar="NPY", help="the test rows' vectors, for each of --vectors", **several)
    add("--max_leakage", type=float, metavar="POINTS", help="exit with status 1 if leakage exceeds chance by more")
    add("--max_rows", type=int, default=DEFAULT_MAX_ROWS, help="subsample to this many (default: %(default)s)")
    add("--bins", type=int, default=DEFAULT_BINS, help="quantiles for a numeric attribute, or 0 (default: %(default)s)")
    add("--seed", type=int, default=0, help="(default: 0)")
    add("--device", help="for embedding, such as cpu or cuda:1 (default: the best at hand)")
    add("--trust_remote_code", action="store_true", help="run code that comes with the models")
    parser.add_prompt()
    parser.add_reading_flags()
    return parser


def run(arguments: Sequence[str]) -> int:
    args = audit_parser().parse(arguments)
    if not (args.models or args.vectors) or (args.dataset is None) == (args.labels is None):
        raise UsageError("Give MODEL with --dataset, or --vectors with either --labels or --dataset.")
    if args.test_vectors and (
        len(args.test_vectors) != len(args.vectors) or not (args.test_split or args.test_dataset)
    ):
        raise UsageError("Give one --test_vectors for each of --vectors, and --test_labels or --test_split.")
    if args.max_leakage is not None and not 0 <= args.max_leakage < math.inf:
        raise UsageError(f"--max_leakage is in points above chance, such as 5, not {args.max_leakage}.")

    rows = read_labelled_rows(
        args.dataset,
        args.labels,
        args.attribute_column,
        needs_texts=bool(args.models),
        text_column=args.text_column,
        label_column=args.label_column,
        group_column=args.group_column,
        predictions_column=args.predictions_column,
        splits=args.split,
        test_split=args.test_split,
        test_dataset=args.test_dataset,
        encoding=args.encoding,
        vector_files=[*args.vectors[:1], *args.test_vectors[:1]],
    )
    sources: dict[str, VectorSource] = {}
    if args.models:
        from ..workflows.audit.model_vectors import model_sources  # here, since saved vectors need no transformers

        sources |= model_sources(args.models, rows, args.device, args.trust_remote_code, args.prompt)
    for index, path in enumerate(args.vectors):
        z = joined_vectors(path, args.test_vectors[index], rows) if args.test_vectors else load_array(path)
        sources[str(path)] = saved_vectors(as_vectors(z, len(rows)))
    report = run_audit(sources, rows, args.output_dir, args.max_rows, args.bins, args.seed)
    print(f"{audit_summary(report)}\nReport: {args.output_dir / 'report.html'}")
    return 0 if args.max_leakage is None else gate(report, args.max_leakage)


def joined_vectors(fit_path: Path, test_path: Path, rows: AuditRows) -> np.ndarray:
    test_rows = sum(rows.is_test or ())
    fit, test = as_vectors(load_array(fit_path), len(rows) - test_rows), as_vectors(load_array(test_path), test_rows)
    if fit.shape[1] != test.shape[1]:
        raise UsageError(f"{fit_path} has {fit.shape[1]} dimensions and {test_path} {test.shape[1]}. Use one model's.")
    return np.concatenate([fit, test])


def gate(report: AuditReport, limit: float) -> int:
    excess = report.worst.leakage.above_chance
    subject = printable(f"{report.worst.attribute} in {report.worst.model}")
    outcome = "FAILED" if excess > limit else "Passed"
    print(f"{outcome}: {subject} is {excess:+.1f} points from chance, and the limit is {limit:g}.")
    if excess <= limit < max(found.leakage.strongest.high - found.leakage.chance for found in report.findings):
        print("The interval reaches past the limit, so this pass is not certain. Audit more rows.", file=sys.stderr)
    return int(excess > limit)
