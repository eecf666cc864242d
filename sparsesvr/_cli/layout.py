"""Where the table lies in a file's lines: its separator, its header and its columns."""

import csv
import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import mode
from typing import NamedTuple, Self

from sparsesvr._exceptions import warn

# The first that fits is taken, so the comma, which is also a decimal mark, follows the semicolon.
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}

_SAMPLED_ROWS = 1_000
_DECIMAL = re.compile(r"[-+]?[\d.]+,\d+([eE][-+]?\d+)?")


class Record(NamedTuple):
    """A row's fields, and the numbers of its first and last lines."""

    line: int
    end: int
    fields: list[str]


@dataclass(frozen=True)
class Layout:
    """What pandas must be told, so that it neither pads nor shifts a row in silence.

    Attributes
    ----------
    sep : str
        The separator; a space stands for any run of white space.
    header_line : int
        The number of lines above the first row of data.
    names : list of str
        One for each column, empty where the header gives none.
    sample : list of Record
        The first rows of data.
    """

    sep: str
    header_line: int
    names: list[str]
    sample: list[Record]

    @classmethod
    def of(
        cls,
        lines: Sequence[str],
        sep: str | None,
        decimal: str | None,
        header: bool,
        text: Container[str],
    ) -> Self:
        """Find the layout, and refuse lines that do not keep to it. ``text`` names text columns."""
        if not sep:
            sep = _separator(lines, decimal)
            if sep == " " and _is_text_column(lines, text):
                sep = ","
        sample = list(islice(_checked_records(lines, sep), _SAMPLED_ROWS))
        first = sample.pop(0) if header and sample else Record(0, 0, [])
        if not sample:
            raise ValueError("There are no rows of data.")
        width = _usual_width(sample)
        names = [f"V{j + 1}" for j in range(width)]
        if header:
            names = _names(first, sample, lines[sample[0].line - 1], sep)
        for line, _, fields in _checked_records(lines, sep):
            if len(fields) != width and line > first.end:
                raise ValueError(
                    f"Line {line:,} has {_fields(fields, sep)}, but most have {width}. Mend or "
                    f"remove it.{_other_causes(sample, width)}"
                )
        return cls(sep, first.end, names, sample)

    def is_quoted(self, column: int, lines: Sequence[str]) -> bool:
        """Whether the first rows have this column's values in quotation marks."""
        return any(
            fields[column] and f'"{fields[column]}"' in lines[line - 1]
            for line, _, fields in self.sample
        )

    def unnamed_column(self, position: int) -> ValueError:
        """The error for a column that has values and no name."""
        return ValueError(
            f"Line {self.header_line} gives no name to column {position + 1}. Name it, or remove "
            f"it.{_other_causes(self.sample, len(self.names))}"
        )


def _records(lines: Sequence[str], sep: str, strict: bool = False) -> Iterator[Record]:
    tidy = (line.replace("\t", " ").strip() for line in lines) if sep == " " else lines
    reader, start = csv.reader(tidy, delimiter=sep, skipinitialspace=True, strict=strict), 0
    try:
        for fields in reader:
            if fields:
                yield Record(start + 1, reader.line_num, fields)
            start = reader.line_num
    except csv.Error:
        yield Record(start + 1, len(lines), [])


def _checked_records(lines: Sequence[str], sep: str) -> Iterator[Record]:
    """Refuse a stray quotation mark, which folds the rows up to the next into one field."""
    for record in _records(lines, sep):
        if record.end > record.line:
            spanned = lines[record.line - 1 : record.end]
            if not next(_records(spanned, sep, strict=True)).fields:
                remedy = ' In R, write the file with qmethod = "double".' * ('\\"' in spanned[0])
                raise ValueError(
                    f"Line {record.line:,} has a quotation mark that is not closed.{remedy}"
                )
        yield record


def _separator(lines: Sequence[str], decimal: str | None) -> str:
    """The first that splits every line alike, or else the first that splits most of them."""
    if decimal == ",":
        with_comma = [line.strip() for line in lines[:_SAMPLED_ROWS] if "," in line]
        if with_comma and all(map(_DECIMAL.fullmatch, with_comma)):
            return ";"
    splitting = []
    for sep in SEPARATORS.values():
        widths = [len(record.fields) for record in islice(_records(lines, sep), _SAMPLED_ROWS)]
        if widths and widths[0] > 1 and set(widths[1:]) in ({widths[0]}, {widths[0] + 1}):
            return sep
        if widths and mode(widths[1:] or widths) > 1:
            splitting.append(sep)
    return ";" if splitting == [","] and _is_one_column(lines) else [*splitting, ";"][0]


def _is_one_column(lines: Sequence[str]) -> bool:
    """Whether one name heads numbers that only their decimal commas split."""
    header, *rows = islice(_records(lines, ","), _SAMPLED_ROWS)
    split = (lines[row.line - 1].strip() for row in rows if len(row.fields) > 1)
    # Where R quotes the header, it quotes the row names too.
    may_name_rows = _are_counted(rows) and '"' not in lines[header.line - 1]
    return len(header.fields) == 1 and all(map(_DECIMAL.fullmatch, split)) and not may_name_rows


def _is_text_column(lines: Sequence[str], text: Container[str]) -> bool:
    """Whether one of these names heads text with spaces in it, and no row names beside it."""
    header, *rows = islice(_records(lines, " "), _SAMPLED_ROWS)
    if (name := lines[header.line - 1].strip()) not in text:
        return False
    labels = {row.fields[0] for row in rows if len(row.fields) == 2}
    if name != header.fields[0] or len(labels) < len(rows):
        return True
    if not _are_counted(rows):
        warn(
            f"{lines[rows[0].line - 1].strip()!r} is taken for a row's name and its value. If it "
            "is one value, use --sep ','."
        )
    return False


def _names(header: Record, sample: list[Record], first_row: str, sep: str) -> list[str]:
    """The header's names, with an empty one where a row has a field more."""
    names, width = [name.strip() for name in header.fields], _usual_width(sample)
    if not any(names[width:]) and len(names) >= width:
        return names[:width]
    if len(names) == width - 1:
        # write.table leaves out the heading of the row names. But a separator at the end, or a
        # number such as 12,5, also makes a field more.
        labels = [record.fields[0] for record in sample]
        distinct = len(set(labels)) == len(labels)
        if not any(record.fields[-1].strip() for record in sample):
            if distinct and not any(re.fullmatch(r"[-+]?\d*[.,]\d+", text) for text in labels):
                warn(
                    f"The rows end in an empty field with no name, so {labels[0]!r} is taken for "
                    f'{names[0]!r}. If it names its row, start the header with an empty name, "".'
                )
            return [*names, ""]
        may_be_decimal = sep == "," and re.match(r"\s*[-+]?\d", first_row)
        if distinct and (not may_be_decimal or _are_counted(sample)):
            if may_be_decimal and _DECIMAL.fullmatch(first_row):
                warn(f"{first_row} is taken for two fields. If it is one number, use --sep ';'.")
            return ["", *names]
    raise ValueError(
        f"The header, line {header.line}, has {_fields(names, sep)}, but most rows have {width}."
        f"{_other_causes(sample, width)}"
    )


def _are_counted(rows: Sequence[Record]) -> bool:
    return all(row.fields[:1] == [str(number)] for number, row in enumerate(rows, 1))


def _usual_width(records: Sequence[Record]) -> int:
    return mode(len(record.fields) for record in records)


def _fields(fields: Sequence[str], sep: str) -> str:
    name = {character: name for name, character in SEPARATORS.items()}.get(sep, repr(sep))
    return f"{len(fields)} {name}-separated field{'s' * (len(fields) != 1)}"


def _other_causes(sample: Sequence[Record], width: int) -> str:
    """The flags that may help, with the line that looks most like the real header."""
    for line, _, fields in sample[:20]:
        named = [field for field in fields if re.match(r"\s*[^\W\d]", field)]
        if len(fields) >= width - 1 and len(named) >= max(len(fields) - 1, 2):
            return f" If the table starts at line {line}, use --skip {line - 1}."
    return (
        " Use --skip N for lines above the table, or --sep for another separator; a number with "
        "a comma in it needs quotes, or semicolons between the fields."
    )
