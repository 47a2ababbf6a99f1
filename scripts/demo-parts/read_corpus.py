"""Turns a CSV of ids and hexadecimal data on standard input into the text format of COPY.

COPY would read the CSV itself, but takes hex digits without a leading \\x for plain text, silently.
"""

import csv
import itertools
import re
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

DELIMITERS = ",;\t|"
LINES_BEFORE_HEADER = 20
INTEGER = re.compile(r"[+-]?[0-9]+")
HEX = re.compile(r"(?:\\{1,2}x|0x)?([0-9a-f]*)", re.IGNORECASE)


class BadFile(Exception):
    pass


class Layout(NamedTuple):
    delimiter: str
    skipped_lines: int
    id_column: int
    data_column: int
    columns: int


def split(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def find_layout(lines: list[str]) -> Layout:
    """Columns named id and data, or else exactly two columns under at most a header."""
    for (number, line), delimiter in itertools.product(enumerate(lines), DELIMITERS):
        names = [cell.lower() for cell in split(line, delimiter)]
        if "id" in names and "data" in names:
            return Layout(delimiter, number + 1, names.index("id"), names.index("data"), len(names))

    filled = [number for number, line in enumerate(lines) if line.strip()]
    if not filled:
        raise BadFile("the file is empty")
    for delimiter in DELIMITERS:
        cells = split(lines[filled[0]], delimiter)
        if len(cells) >= 2 and not any(cells[2:]):
            is_header = not INTEGER.fullmatch(cells[0]) and not re.search("[0-9a-f]{6}", cells[1], re.IGNORECASE)
            return Layout(delimiter, filled[0] + 1 if is_header else 0, 0, 1, 2)
    raise BadFile("the file needs two columns, the id and the data, or a header that names columns id and data")


def parse_row(cells: list[str], layout: Layout) -> tuple[int, str]:
    if len(cells) <= max(layout.id_column, layout.data_column) or any(cells[layout.columns :]):
        raise BadFile(f"expected {layout.columns} columns, found {len(cells)}")
    id_text, data_text = cells[layout.id_column], cells[layout.data_column]
    if not INTEGER.fullmatch(id_text) or not -(2**63) <= int(id_text[:21]) < 2**63:
        raise BadFile(f"the id {id_text[:30]!r} is not a 64-bit integer")
    data = HEX.fullmatch("".join(data_text.split()))
    if not data or len(data[1]) % 2:
        raise BadFile(f"the data of id {id_text} is not an even number of hex digits: {data_text[:30]!r}")
    return int(id_text), data[1]


def read_rows(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each row's id and hex digits."""
    rest = iter(lines)
    first = list(itertools.islice(rest, LINES_BEFORE_HEADER))
    if any("\0" in line for line in first):
        raise BadFile("the file is not UTF-8 text; save it as CSV in UTF-8")
    layout = find_layout(first)
    body = itertools.chain(first[layout.skipped_lines :], rest)
    reader = csv.reader(body, delimiter=layout.delimiter, skipinitialspace=True)
    line_of_id: dict[int, int] = {}
    for raw_cells in reader:
        line = layout.skipped_lines + reader.line_num
        cells = [cell.strip() for cell in raw_cells]
        if not any(cells):
            continue
        try:
            row_id, digits = parse_row(cells, layout)
        except BadFile as error:
            raise BadFile(f"line {line}: {error}") from None
        if line_of_id.setdefault(row_id, line) != line:
            raise BadFile(f"line {line}: id {row_id} is already on line {line_of_id[row_id]}")
        yield row_id, digits
    if not line_of_id:
        raise BadFile("the file has no rows")


def main() -> None:
    csv.field_size_limit(2**31 - 1)
    # Ids and data are ASCII, so a label in another encoding does no harm.
    with open(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", newline="") as lines:
        try:
            for row_id, digits in read_rows(lines):
                print(f"{row_id}\t\\\\x{digits.lower()}")
        except (BadFile, csv.Error) as error:
            sys.exit(f"scripts/demo: {error}")


if __name__ == "__main__":
    main()
