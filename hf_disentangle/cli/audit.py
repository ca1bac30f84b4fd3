from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..audit.checks import as_vectors
from ..audit.sample import DEFAULT_MAX_ROWS
from ..columns.attribute import DEFAULT_BINS
from ..errors import UsageError
from ..reports.audit import audit_summary, gate_summary
from ..results.gate import Gate
from ..workflows.audit.rows import AuditRows, load_array, read_labelled_rows
from ..workflows.audit.run import DEFAULT_TEXT_ENCODER, TEXTS, VectorSource, run_audit, saved_vectors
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
    add("--texts", action="store_true", help="attack the texts themselves, such as rewritten or anonymised ones")
    add("--text_encoder", metavar="MODEL", help=f"for --texts, or none (default: {DEFAULT_TEXT_ENCODER})")
    add("--labels", type=Path, help="the vectors' attribute: one label a line, a .npy array, or a table")
    add("--label_column", metavar="COLUMN", help="the task's label, for leakage within labels and fairness gaps")
    add("--predictions_column", metavar="COLUMN", help="its predictions (default: the model's, or a linear probe's)")
    add("--group_column", metavar="COLUMN", help="such as the author; a group stays on one side of every split")
    add("--split", help="the splits to use, in this order (default: all, from train to test)", **several)
    add("--test_split", help="score on this split and fit on the others, in place of cross-fitting")
    add("--test_dataset", "--test_labels", type=Path, help="the same, with a separate file")
    add("--test_vectors", type=Path, metavar="NPY", help="the test rows' vectors, for each of --vectors", **several)
    add("--max_leakage", type=float, metavar="POINTS", help="exit with status 1 unless shown to be this near chance")
    add("--no_strict", dest="strict", action="store_false", help="judge the reading, not its interval's upper end")
    add(
        "--max_exposure", type=float, default=0.0, metavar="PERCENT", help="of rows that may be read almost for certain"
    )
    add("--waive_class", metavar="NAME", help="tiny classes that the gate may leave unmeasured", **several)
    add("--no_quotes", dest="quotes", action="store_false", default=False, help="(the default)")
    add("--quotes", action="store_true", help="show the most revealing texts and words in the report and the output")
    add("--max_rows", type=int, default=DEFAULT_MAX_ROWS, help="subsample to this many (default: %(default)s)")
    add("--bins", type=int, default=DEFAULT_BINS, help="quantiles for a numeric attribute, or 0 (default: %(default)s)")
    add("--seed", type=int, default=0, help="(default: 0)")
    add("--device", help="for embedding, such as cpu or cuda:1 (default: the best at hand)")
    add("--trust_remote_code", action="store_true", help="run code that comes with the models")
    parser.add_prompt()
    parser.add_reading_flags()
    return parser


def run(arguments: Sequence[str]) -> int:
    parser = audit_parser()
    args = parser.parse(arguments)
    if not (args.models or args.vectors or args.texts) or (args.dataset is None) == (args.labels is None):
        raise UsageError("Give MODEL or --texts with --dataset, or --vectors with either --labels or --dataset.")
    if args.test_vectors and (
        len(args.test_vectors) != len(args.vectors) or not (args.test_split or args.test_dataset)
    ):
        raise UsageError("Give one --test_vectors for each of --vectors, and --test_labels or --test_split.")
    if args.text_encoder and not args.texts:
        raise UsageError("--text_encoder is for --texts. Add that, or give the encoder as MODEL.")
    gate = Gate.of(args.max_leakage, args.strict, args.max_exposure)

    rows = read_labelled_rows(
        args.dataset,
        args.labels,
        args.attribute_column,
        needs_texts=bool(args.models or args.texts),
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
    flags = ["--dataset", args.dataset] if args.labels is None else ["--labels", str(args.labels)]
    for name in ("text_column", "group_column", "encoding", "prompt"):
        flags += [f"--{name}", value] if (value := getattr(args, name)) != parser.get_default(name) else []
    rows.flags = flags
    sources: dict[str, VectorSource] = {}
    if args.models or args.texts:
        # Here, since saved vectors need no transformers.
        from ..workflows.audit.model_vectors import model_sources, text_source

        sources |= model_sources(args.models, rows, args.device, args.trust_remote_code, args.prompt)
        if args.texts:
            sources[TEXTS] = text_source(args.text_encoder, rows, args.device, args.trust_remote_code)
    for index, path in enumerate(args.vectors):
        z = joined_vectors(path, args.test_vectors[index], rows) if args.test_vectors else load_array(path)
        sources[str(path)] = saved_vectors(as_vectors(z, len(rows)))
    choices = {"gate": gate, "waived": args.waive_class, "quotes": args.quotes}
    report = run_audit(sources, rows, args.output_dir, args.max_rows, args.bins, args.seed, **choices)
    print(f"{audit_summary(report)}\nReport: {args.output_dir / 'report.html'}")
    if gate is None:
        return 0
    print(gate_summary(report))
    return int(bool(report.failures))


def joined_vectors(fit_path: Path, test_path: Path, rows: AuditRows) -> np.ndarray:
    test_rows = sum(rows.is_test or ())
    fit, test = as_vectors(load_array(fit_path), len(rows) - test_rows), as_vectors(load_array(test_path), test_rows)
    if fit.shape[1] != test.shape[1]:
        raise UsageError(f"{fit_path} has {fit.shape[1]} dimensions and {test_path} {test.shape[1]}. Use one model's.")
    return np.concatenate([fit, test])
