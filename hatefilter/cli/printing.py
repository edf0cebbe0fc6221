"""Results on stdout, for people and for programs."""

from collections.abc import Sequence

from hatefilter.terminal import printable


def print_lines(*lines: str) -> None:
    _write("".join(f"{printable(line)}\n" for line in lines).encode())


def print_json(value: object) -> None:
    from hatefilter.formats.json.raw import to_json

    _write(to_json(value) + b"\n")


def table_lines(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column is set to the left, and the others, which hold numbers, to the right."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return [
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])
        for first, *rest in (header, *rows)
    ]


def _write(content: bytes) -> None:
    from hatefilter.streams.destination import write_stdout

    write_stdout(content)
