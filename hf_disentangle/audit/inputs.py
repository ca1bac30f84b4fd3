"""Gathers what an audit knows about each row, from a data set and files of vectors."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..data.matrices import as_matrix, as_vectors
from ..data.sources import SPLIT_NAMES, Reader, open_dataset
from ..data.table import Table, load_table
from ..data.vector_files import read_vector_file
from ..errors import UsageError
from ..people.mask_settings import GIVEN
from ..people.tagger import tagging_of
from ..reports.provenance import Provenance
from .arguments import AuditArguments
from .masks import Mask
from .rows import AuditRows

UNNAMED_ATTRIBUTE = "attribute"


def read_audit_rows(args: AuditArguments) -> tuple[AuditRows, dict[str, np.ndarray]]:
    """The rows of the named splits (by default, all but the test split), then any test rows; and saved vectors."""
    readers = open_dataset(args.source, args.encoding)
    tested = SPLIT_NAMES.get((args.test_split or "").lower(), args.test_split)
    if args.test_dataset is not None and tested:
        raise UsageError("--test_dataset is not allowed with --test_split. Leave one out.")
    others = {name: read for name, read in readers.items() if name != tested}
    if not others or any(SPLIT_NAMES.get(name.lower(), name) == tested for name in args.splits):
        raise UsageError(f"The attackers cannot both fit on {tested} and be scored on it. Name other splits.")
    tables = [audit_table(args, others, args.splits)]
    if tested:
        tables.append(audit_table(args, readers, [tested]))
    elif args.test_dataset is not None:
        tables.append(audit_table(args, open_dataset(args.test_dataset, args.encoding)))

    def vectors_in(path: Path) -> np.ndarray:
        return as_matrix(read_vector_file(path, args.vectors_column, args.encoding))

    files = zip(*filter(None, (args.vectors, args.test_vectors)), strict=True)
    arrays = {str(paths[0]): list(map(vectors_in, paths)) for paths in files}
    for parts in arrays.values():
        spare = sum(map(len, tables)) - sum(map(len, parts))
        for place, table in enumerate(tables):
            tables[place] = table.without_blank_end(len(parts[place]) if args.test_vectors else len(table) - spare)
            spare -= len(table) - len(tables[place])

    def cells(column: str | None) -> Any:
        parts = [table.get(column) for table in tables]
        return None if None in parts else [cell for part in parts for cell in part or ()]

    scored = f", and were scored on {tested or 'the test set'}" if len(tables) > 1 else ""
    rows = AuditRows(
        {name: cells(name) for name in args.attribute_columns or [UNNAMED_ATTRIBUTE]},
        texts=cells(args.text_column),
        groups=cells(args.group_column),
        task=(args.label_column, cells(args.label_column)) if args.label_column else None,
        predictions=cells(args.predictions_column),
        is_test=[False] * len(tables[0]) + [True] * len(tables[1]) if scored else None,
        notes=[f"The attackers used the rows of {', '.join(tables[0].splits)}{scored}."] if len(readers) > 1 else [],
        provenance=Provenance.of([], args.source),
        mask=mask_of(args),
        names=cells(args.name_column),
    )
    return rows, {name: joined_vectors(name, parts, tables) for name, parts in arrays.items()}


def mask_of(args: AuditArguments) -> Mask | None:
    if not args.mask:
        return None
    from ..people.masking import Masker  # here, since most audits do without its word lists

    return Mask(Masker(args.hide, keep=args.keep, tagger=tagging_of(args.tagger, args.device)), args.mask == GIVEN)


def audit_table(args: AuditArguments, readers: Mapping[str, Reader], splits: Sequence[str] = ()) -> Table:
    """Saved vectors need no texts, though with them the audit can tell copies from other rows with one vector."""
    attributes = args.attribute_columns or [UNNAMED_ATTRIBUTE]
    others = [args.label_column, args.group_column, args.predictions_column, args.name_column]
    columns = [args.text_column, *attributes, *others]
    may_lack_texts = not args.needs_texts and args.text_column == "text" and "text" not in attributes
    return load_table(readers, columns, optional=["text"] if may_lack_texts else [], splits=splits)


def joined_vectors(name: str, parts: list[np.ndarray], tables: list[Table]) -> np.ndarray:
    if len(parts) == 1:
        return as_vectors(parts[0], sum(map(len, tables)))
    fit, test = map(as_vectors, parts, map(len, tables))
    if fit.shape[1] != test.shape[1]:
        raise UsageError(f"{name} has {fit.shape[1]} dimensions and its test vectors {test.shape[1]}. Use one model's.")
    return np.concatenate([fit, test])
