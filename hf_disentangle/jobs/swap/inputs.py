"""Reads the documents and queries of a swap test, keeping a sample whose size does not grow with the files."""

import heapq
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from hashlib import blake2b
from pathlib import Path
from typing import Any

from ...data.columns import MissingColumn, folded
from ...data.labels import is_blank, label_name, text_of
from ...data.sources import Reader, choose_split, open_dataset, pick
from ...data.table import other_query_column, sampled_rows, with_present_columns
from ...errors import UsageError, listed
from .arguments import SwapArguments
from .chunks import CHUNK_BREAK

LONGEST_TEXT = 200_000  # characters


@dataclass
class SwapDocument:
    """Equal rows are one document, with all their `ids`."""

    text: str
    name: str = ""
    label: str = ""
    ids: list[str] = field(default_factory=list)
    ready_twins: tuple[str, ...] = ()


@dataclass
class SwapQuery:
    text: str
    row: int  # from 1
    gains: dict[str, float]  # by document id


def readers_of(source: Any, column: str, encoding: str) -> dict[str, Reader]:
    """Beyond what `--dataset` takes: a list of texts or of records, or a dict of columns."""
    if isinstance(source, Mapping) and all(isinstance(cells, list | tuple) for cells in source.values()):
        source = [dict(zip(source, cells, strict=True)) for cells in zip(*source.values(), strict=True)]
    if isinstance(source, str | Path | Mapping) or hasattr(source, "column_names") or hasattr(source, "columns"):
        return open_dataset(source, encoding)
    if not isinstance(source, Iterable):
        raise UsageError(f"Give texts as a list, a path or a data set, not as {type(source).__name__}.")
    rows = source if isinstance(source, Sequence) else list(source)
    records = partial(map, lambda row: row if isinstance(row, Mapping) else {column: row}, rows)
    return {"train": partial(pick, records, "The list")}


def read_swap_queries(source: Any, args: SwapArguments) -> tuple[list[SwapQuery], int]:
    """A sample, and how many there were."""
    if isinstance(source, str | Path) and not Path(source).expanduser().is_file():
        raise UsageError(f"There is no file {source}. Give a text file with one query a line, or a table.")
    column, relevant = args.query_column or "query", args.relevant_column or "relevant"
    readers = readers_of(source, column, args.encoding)

    def rows_of(name: str) -> list[tuple[Any, ...]]:
        optional = [] if args.relevant_column else [relevant]
        return [row for read in readers.values() for row in with_present_columns(read, [name, relevant], optional)[1]]

    try:
        rows = rows_of(column)
    except MissingColumn as error:
        if args.query_column or folded(error.column) == folded(relevant):
            raise
        rows = rows_of(other_query_column(error, source if isinstance(source, str | Path) else "The list of queries"))
    queries: dict[str, SwapQuery] = {}
    for number, (cell, *judged) in enumerate(rows, 1):
        if not is_blank(cell):
            text = text_of(cell).strip()
            queries.setdefault(text, SwapQuery(text, number, {})).gains.update(gains_in(judged[0]) if judged else {})
    if not queries:
        raise UsageError("There are no queries. Give a text file with one query a line, or a table.")
    distinct = list(queries.values())
    return [distinct[row] for row in sampled_rows(len(distinct), args.max_queries, args.seed)], len(distinct)


def gains_in(cell: Any) -> dict[str, float]:
    """From a list of ids, ids with commas between them, or a mapping from id to grade."""
    if is_blank(cell) or label_name(cell if isinstance(cell, str | bool) else "").lower() in ("true", "false"):
        return {}
    if isinstance(cell, str):
        try:
            cell = json.loads(cell) if cell.lstrip()[0] in "[{" else re.split(r"[,;|]", cell)
        except json.JSONDecodeError:  # a list as Python prints it
            cell = re.findall(r"[^\s,'\"\[\]]+", cell)
    if isinstance(cell, Mapping):
        try:
            return {label_name(key): float(grade) for key, grade in cell.items() if grade and float(grade) > 0}
        except (TypeError, ValueError) as error:
            raise UsageError(f"A grade of relevance must be a number: {error}.") from error
    return dict.fromkeys(filter(None, map(label_name, cell if isinstance(cell, Iterable) else [cell])), 1.0)


def document_rows(source: Any, args: SwapArguments, with_ids: bool) -> Iterator[SwapDocument]:
    texts = args.twin_columns or [args.text_column]
    id_column = args.document_column or args.id_column
    others = [args.name_column, args.label_column, id_column if with_ids or args.document_column else None]
    wanted = list(dict.fromkeys(filter(None, [*texts, *others])))
    readers, count = readers_of(source, texts[0], args.encoding), 0
    for split in args.split or readers:
        columns, rows = with_present_columns(
            choose_split(readers, split), wanted, [] if args.document_column else ["id"]
        )
        for cells in rows:
            row, count = dict(zip(columns, cells, strict=True)), count + 1
            if any(is_blank(row[column]) for column in texts):
                continue
            versions = tuple(text_of(row[column]) for column in texts)
            if max(map(len, versions)) > LONGEST_TEXT:
                raise UsageError(f"Row {count:,} has over {LONGEST_TEXT:,} characters. Split it, as your model would.")
            name, label = label_name(row.get(args.name_column or "")), label_name(row.get(args.label_column or ""))
            ids = [label_name(row.get(id_column, count - 1))] if with_ids or args.document_column else []
            if ids == [""] and args.document_column:
                raise UsageError(f"Row {count:,} has no {id_column!r}. Give every chunk the id of its document.")
            yield SwapDocument(versions[0], name, label, ids, versions if args.twin_columns else ())


def lot_of(*parts: str) -> int:
    return int.from_bytes(blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).digest())


def joined_chunks(chunks: Iterable[SwapDocument], args: SwapArguments, judged: set[str]) -> Iterator[SwapDocument]:
    """A document's chunks may lie anywhere in the file. Only those of a sample of the documents are kept."""
    by_id: dict[str, list[SwapDocument]] = {}
    droppable: list[tuple[int, str]] = []
    for chunk in chunks:
        if (key := chunk.ids[0]) not in by_id and key not in judged:
            heapq.heappush(droppable, (lot_of(str(args.seed), key), key))
        by_id.setdefault(key, []).append(chunk)
        if len(droppable) > args.max_documents + 1:  # one more, so that the report says that there were more
            del by_id[heapq.heappop(droppable)[1]]
    for key, parts in by_id.items():
        if len(names := {part.name for part in parts} - {""}) > 1:
            raise UsageError(f"The chunks of document {key!r} have different names in {args.name_column!r}. Give one.")
        twins = tuple(map(CHUNK_BREAK.join, zip(*(part.ready_twins for part in parts), strict=True)))
        yield SwapDocument(CHUNK_BREAK.join(part.text for part in parts), "".join(names), "", [key], twins)


def read_swap_documents(
    source: Any, args: SwapArguments, queries: Sequence[SwapQuery]
) -> tuple[list[SwapDocument], int]:
    """A sample in a random order that the file's order does not change, and the number of rows with a text.

    Documents that are judged relevant to a query are always in it.
    """
    judged, rows = {key for query in queries for key in query.gains}, 0
    kept: dict[int, SwapDocument] = {}
    droppable: list[int] = []
    relevant: set[int] = set()
    documents = document_rows(source, args, bool(judged))
    for document in joined_chunks(documents, args, judged) if args.document_column else documents:
        rows += 1
        lot = lot_of(str(args.seed), document.name, document.text, *document.ready_twins)
        if not judged.isdisjoint(document.ids):
            relevant.add(lot)
        if lot in kept:
            kept[lot].ids += judged.intersection(document.ids)
        else:
            kept[lot] = document
            heapq.heappush(droppable, lot)
        while len(kept) > args.max_documents and droppable:
            if (last := heapq.heappop(droppable)) not in relevant:
                del kept[last]
    if len(kept) < 2:
        raise UsageError(f"The data has {len(kept)} distinct text(s). Give at least 20, and better hundreds.")
    if judged and not relevant:
        raise UsageError(
            f"No document has any of the relevant ids, such as {listed(sorted(judged), 3)}. "
            "Name the documents' ids with --id_column."
        )
    # By the lowest bits, since the highest tell the relevant documents from those that were drawn.
    return [kept[lot] for lot in sorted(kept, key=lambda lot: (lot % 2**32, lot))], rows
