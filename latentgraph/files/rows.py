"""A file of any supported format as numbered rows, for claims and imported readings alike."""

import csv
import gzip
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice, starmap
from pathlib import Path
from typing import Any, NamedTuple

from latentgraph.core.errors import LatentGraphError

MOST_BYTES = 256 << 20
MOST_ROWS = 2_000_000
MOST_TITLE_ROWS = 20
DELIMITERS = ",\t;|"
SPACE = re.compile(r"\s*")
# In a TSV file: a quote that opens a cell, up to the next one that is not doubled, if there is one.
QUOTED = re.compile(r'(?m)(?:^|\t) *"(?P<inside>(?:[^"]|"")*+)(?P<closed>"(?=\t|$))?')

# Given a table's first rows from its supposed header on, whether that is a row of data after all.
IsData = Callable[[list[Sequence[Any]]], bool]


class Cells(NamedTuple):
    number: int
    cells: Sequence[Any]
    unquoted: Sequence[Sequence[str]] = ()


@dataclass(frozen=True)
class TableRow:
    number: int  # the line of a text file or row of a sheet; else the record, from 1
    values: dict[str, Any]  # by `column_key`; a table without a header has columns "1", "2", ...
    # Where quotes join lines that each have as many cells as the row: those lines, as rows.
    unquoted: tuple[dict[str, Any], ...] = ()


def read_rows(
    path: Path, headers: Sequence[str], is_data: IsData | None = None
) -> Iterator[TableRow]:
    """The rows that hold anything. A table's header names one of the columns `headers`.

    A line of plain text, or a string in a JSON list, is a row with the one column "1".
    """
    with reading(path):
        _check_size(path, path.stat().st_size)
        rows = _read(path, {column_key(name) for name in headers}, is_data)
        yield from islice(rows, MOST_ROWS)
        if next(rows, None):
            raise LatentGraphError(f"{path} has more than {MOST_ROWS:,} rows. Split it.")


def column_key(name: Any) -> str:
    """`Claim ID`, `claim_id` and `claimId` are one column."""
    return re.sub(r"[\s_-]+", "", str(name)).casefold()


def is_blank(value: Any) -> bool:
    return value is None or value != value or (isinstance(value, str) and not value.strip())


def written(value: Any) -> str | None:
    """A cell as text, or None where it is blank."""
    if is_blank(value):
        return None
    return str(value).lower() if isinstance(value, bool) else str(value).strip()


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def unpacked_name(path: Path) -> Path:
    return path.with_suffix("") if is_gzip(path) else path


def open_bytes(path: Path) -> io.BufferedIOBase:
    return gzip.open(path) if is_gzip(path) else path.open("rb")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise LatentGraphError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise LatentGraphError(f"{path} is not a whole gzip file: {error}.") from error
    except OSError as error:
        raise LatentGraphError(f"Cannot read {path}: {error.strerror or error}.") from error


@contextmanager
def at_row(path: Path, number: int) -> Iterator[None]:
    """Puts the file and row before the message of an error."""
    try:
        yield
    except LatentGraphError as error:
        raise LatentGraphError(f"{path}, row {number}: {error}") from None


def _read(path: Path, headers: set[str], is_data: IsData | None) -> Iterator[TableRow]:
    suffix = unpacked_name(path).suffix
    match suffix.lower():
        case ".json" | ".jsonl" | ".ndjson":
            return _objects(path, _json(path))
        case ".parquet":
            return _objects(path, _parquet(path))
        case ".xlsx" | ".xlsm":
            return _table(path, _workbook(path, headers), headers, is_data)
        case ".csv" | ".tsv" | ".tab":
            return _table(path, _delimited(path, headers), headers, is_data)
        case ".txt" | ".text" | "":
            return _objects(path, _lines(path))
    raise LatentGraphError(
        f"{path}: cannot read {suffix} files. Use .csv, .tsv, .json, .jsonl, .parquet, .xlsx "
        "or .txt."
    )


def _check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise LatentGraphError(f"{path} holds more than {MOST_BYTES >> 20} MiB. Split it.")


def _content(path: Path) -> io.BytesIO:
    with open_bytes(path) as file:
        content = file.read(MOST_BYTES + 1)  # a pipe or a .gz does not tell its size beforehand
    _check_size(path, len(content))
    return io.BytesIO(content)


def _text(path: Path) -> str:
    return io.TextIOWrapper(_content(path), encoding="utf-8-sig").read()


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(io.StringIO(_text(path)), start=1):
        if "\t" in line.strip() or line.lstrip().startswith('{"'):
            raise LatentGraphError(
                f"{path}, row {number}: this looks like a table, not a claim a line. "
                "Name the file .tsv or .jsonl, or remove the tab."
            )
        yield number, line


def _json(path: Path) -> Iterator[tuple[int, Any]]:
    """JSON Lines, a list of rows, or an object around one list of rows."""
    text, decoder = _text(path), json.JSONDecoder(parse_float=str)
    line, counted = 1, 0
    position = first = _skip_space(text, 0)
    while position < len(text):
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, end = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "a value is too long or too deeply nested")
            number = getattr(error, "lineno", line)
            raise LatentGraphError(f"{path}, row {number}: not valid JSON: {cause}.") from error
        position = _skip_space(text, end)
        listed = _listed(value) if counted == first and position == len(text) else None
        yield from [(line, value)] if listed is None else enumerate(listed, start=1)


def _skip_space(text: str, position: int) -> int:
    found = SPACE.match(text, position)
    return found.end() if found else position


def _listed(document: Any) -> list[Any] | None:
    if isinstance(document, dict):
        wrappers = ("claims", "data", "rows", "records", "items", "readings")
        lists = (document.get(name) for name in wrappers)
        return next((rows for rows in lists if isinstance(rows, list)), None)
    return document if isinstance(document, list) else None


def _parquet(path: Path) -> Iterator[tuple[int, Any]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(_content(path)) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            _check_size(path, sum(group.total_byte_size for group in groups))
            batches = (batch.to_pylist() for batch in file.iter_batches(batch_size=256))
            yield from enumerate(chain.from_iterable(batches), start=1)
    except pa.ArrowException as error:
        raise LatentGraphError(f"{path} is not a readable Parquet file: {error}") from error


def _workbook(path: Path, headers: set[str]) -> Iterator[Cells]:
    import openpyxl

    try:
        file = _content(path)
        with zipfile.ZipFile(file) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # some writers state a wrong size, which would hide rows
        yield from starmap(Cells, enumerate(_sheet(path, sheets, headers).values, start=1))
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise LatentGraphError(f"{path} is not a readable Excel workbook: {error}") from error


def _sheet(path: Path, sheets: list[Any], headers: set[str]) -> Any:
    tops = {sheet: list(islice(sheet.values, MOST_TITLE_ROWS + 1)) for sheet in sheets}
    found = [sheet for sheet in sheets if _header_at(tops[sheet], headers) is not None]
    found = found or [sheet for sheet in sheets if any(map(any, tops[sheet]))] or sheets[:1]
    if len(found) > 1:
        titles = ", ".join(sheet.title for sheet in found)
        raise LatentGraphError(f"{path} has several tables ({titles}). Save one sheet by itself.")
    return found[0]


def _delimited(path: Path, headers: set[str]) -> Iterator[Cells]:
    text = _text(path)
    delimiter = _delimiter(path, text, headers)
    unquoted = delimiter == "\t" and _has_stray_quotes(text)
    reader = csv.reader(
        io.StringIO(text),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    number, lines = 1, text.split("\n")
    try:
        for cells in reader:
            own = [line for line in lines[number - 1 : reader.line_num] if line.strip()]
            split = [line.split(delimiter) for line in own] if len(own) > 1 else []
            yield Cells(number, cells, split if set(map(len, split)) == {len(cells)} else ())
            number = reader.line_num + 1
    except csv.Error as error:
        raise LatentGraphError(
            f"{path}, row {number}: {error}. Check the quotes: one inside a cell is written twice."
        ) from error


def _has_stray_quotes(tsv: str) -> bool:
    """A TSV file is often written with no quoting at all, and a claim may open with a quote.

    Such a quote is never closed, or is closed by chance in a later cell. A cell that truly holds a
    tab differs from that by giving its line too many tabs.
    """
    tabs = [line.count("\t") for line in tsv.split("\n") if "\t" in line]
    lines_are_rows = bool(tabs) and max(tabs) == tabs[0]
    return any(
        not cell["closed"] or (lines_are_rows and "\t" in cell["inside"])
        for cell in QUOTED.finditer(tsv)
    )


def _delimiter(path: Path, text: str, headers: set[str]) -> str:
    """The one that parts the header; else the one that every row has; else the suffix's own."""
    usual = "," if unpacked_name(path).suffix.lower() == ".csv" else "\t"
    lines = [line for line in text[:100_000].split("\n") if line.strip()][: MOST_TITLE_ROWS + 1]
    if all("\t" in line for line in lines):
        return "\t"
    has_header = False
    for delimiter in sorted(DELIMITERS, key=lambda delimiter: delimiter != usual):
        top = [[cell.strip(' "') for cell in line.split(delimiter)] for line in lines]
        if (at := _header_at(top, headers)) is not None:
            has_header = True
            if len(top[at]) > 1:
                return delimiter
    return ";" if not has_header and all(";" in line for line in lines) else usual


def _header_at(top: Sequence[Sequence[Any]], headers: set[str]) -> int | None:
    """The first row that names one of `headers`, if the rows above it are only titles.

    A title fills one cell, or at most half as many as the header. It may itself be "Claims".
    """
    filled = [[column_key(cell) for cell in row if not is_blank(cell)] for row in top]
    naming = [at for at, cells in enumerate(filled) if headers.intersection(cells)]
    if not naming:
        return None
    at = next((at for at in naming if len(filled[at]) > 1), naming[0])
    return at if all(len(title) <= max(1, len(filled[at]) // 2) for title in filled[:at]) else None


def _table(
    path: Path, lines: Iterable[Cells], headers: set[str], is_data: IsData | None
) -> Iterator[TableRow]:
    filled = (line for line in lines if not all(map(is_blank, line.cells)))
    top = list(islice(filled, MOST_TITLE_ROWS + 1))
    at = _header_at([line.cells for line in top], headers)
    if at is None or (is_data and is_data([line.cells for line in top[at:]])):
        for line in chain(top, filled):
            yield _named(line, [str(column + 1) for column in range(len(line.cells))])
        return
    number, header, _ = top[at]
    columns = ["" if is_blank(cell) else column_key(cell) for cell in header]
    _check_distinct(path, number, [column for column in columns if column])
    for line in chain(top[at + 1 :], filled):
        number, cells, _ = line
        if not all(map(is_blank, cells[len(columns) :])):
            raise LatentGraphError(
                f"{path}, row {number}: more cells than the header's {len(columns)}. "
                "Put quotes around a cell that holds the separator."
            )
        if column_key(cells[0]) == "total":
            raise LatentGraphError(f"{path}, row {number}: this is a row of totals. Remove it.")
        if list(cells) != list(header):  # files joined end to end repeat it
            yield _named(line, columns)


def _named(line: Cells, columns: list[str]) -> TableRow:
    def values(cells: Sequence[Any]) -> dict[str, Any]:
        return dict.fromkeys(columns) | dict(zip(columns, cells, strict=False))

    return TableRow(line.number, values(line.cells), tuple(map(values, line.unquoted)))


def _objects(path: Path, records: Iterable[tuple[int, Any]]) -> Iterator[TableRow]:
    for number, record in records:
        if isinstance(record, dict):
            columns = [column_key(name) for name in record]
            _check_distinct(path, number, columns)
            if not all(map(is_blank, record.values())):
                yield TableRow(number, dict(zip(columns, record.values(), strict=True)))
        elif not is_blank(record):
            yield TableRow(number, {"1": record})


def _check_distinct(path: Path, number: int, columns: list[str]) -> None:
    if len(set(columns)) < len(columns):
        raise LatentGraphError(f"{path}, row {number}: two columns have one name. Rename one.")
