"""The inputs of a flow as files bring them: JSON, JSON Lines, YAML, or a table with a header."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import PurePath
from typing import Any, NamedTuple

from orchestrator.intake.files import text_of
from orchestrator.intake.options import MAX_FILE_BYTES
from orchestrator.intake.parsed import load_json, load_yaml
from schemas.errors import UsageError

_TITLE_LINES = 20
_TOTAL = re.compile(
    r"(?:grand |sub-?)?totals?|sum|summe|gesamt|totale|totaal|合计|总计|小计|合計|總計", re.IGNORECASE
)
_FIGURES = re.compile(r"[\W\d]*(?:(?:rows?|items?|entries|records?)\W*)?", re.IGNORECASE)


class Record(NamedTuple):
    place: str  # where to find it again
    fields: dict[str, Any]


def field_key(name: str) -> str:
    """Alike for `Ticket ID` and `ticket_id`."""
    return re.sub(r"[\s_-]+", "", name.casefold())


def checked_text(source: str, content: bytes) -> str:
    if len(content) > MAX_FILE_BYTES:
        raise UsageError(f"{source} is larger than {MAX_FILE_BYTES // 2**20} MiB. Split it.")
    if content.startswith(b"PK\x03\x04"):
        raise UsageError(f"{source} is a workbook or another packed file. Save it as CSV or as plain text.")
    return text_of(source, content)


def read_records(source: str, text: str, required: Collection[str]) -> list[Record]:
    """`required` names the columns by which a table's header is found."""
    suffix = PurePath(source).suffix.lower()
    if suffix in (".csv", ".tsv", ".tab"):
        return list(_table(source, text, required))
    is_json = suffix not in (".yaml", ".yml") and text.lstrip().startswith(("{", "["))
    values = load_json(source, text) if is_json else load_yaml(source, text)
    items = [
        item for value in values if value != "" for item in (value if isinstance(value, list) else [value])
    ]
    records = [
        Record(f"{source}, item {n}" if len(items) > 1 else source, item) for n, item in enumerate(items, 1)
    ]
    for record in records:
        if not isinstance(record.fields, dict):
            raise UsageError(
                f"{record.place} is no mapping of fields. To pass a file's text, write --input FIELD=@FILE."
            )
    return records


def _rows(source: str, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(MAX_FILE_BYTES)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{source}, line {line}: {error}. Look for a stray quote.") from error


def _header(text: str, required: Collection[str]) -> tuple[str, int] | None:
    """The delimiter and the line."""
    wanted = set(map(field_key, required))
    found = [
        (number, -line.count(delimiter), delimiter)
        for number, line in enumerate(islice(io.StringIO(text), _TITLE_LINES), 1)
        for delimiter in ",;\t|"
        if wanted <= {field_key(cell.strip('"\n ')) for cell in line.split(delimiter)}
    ]
    return (min(found)[2], min(found)[0]) if found else None


def _is_total(cells: list[str]) -> bool:
    text = " ".join(filter(None, cells))
    label = _TOTAL.match(text)
    return bool(label and _FIGURES.fullmatch(text, label.end()))


def _table(source: str, text: str, required: Collection[str]) -> Iterator[Record]:
    if not (found := _header(text, required)):
        raise UsageError(f"{source} needs a header with these columns: {', '.join(required)}.")
    delimiter, line = found
    rows = _rows(source, "\n" * (line - 1) + text.split("\n", line - 1)[-1], delimiter)
    _, header = next(rows, (0, []))
    names = [field_key(name) for name in header if name]
    if len(set(names)) < len(names):
        raise UsageError(f"{source}, line {line}: two columns have the same name.")
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise UsageError(
                f"{source}, line {line} has more cells than the header. Put quotes around its text."
            )
        if _is_total(cells):
            raise UsageError(
                f"{source}, line {line} looks like a total. Delete it or, if it is an input, use JSON."
            )
        if cells not in (header, ["```"]):  # a repeated header, or the end of a pasted Markdown block
            yield Record(
                f"{source}, line {line}", {n: cell for n, cell in zip(header, cells, strict=False) if n}
            )
