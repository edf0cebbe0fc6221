"""What the registry alone decides: a format that is added to it needs nothing else."""

from pathlib import Path

import pytest
from helpers import HATE, patched, scan, write

WITH_NEW_FORMAT = patched(
    """
from hatefilter.formats import registry
from hatefilter.formats.format import Format, Reader

class PackedReader(Reader):
    def read(self, blocks, collector):
        for text in b"".join(blocks).split(b"\\0")[1:]:
            collector.add(1, b'{"text":"%b"}' % text, [("text", text.decode())])

registry.FORMATS += (Format("packed", PackedReader, magic=b"PACK"),)
"""
)


def test_a_binary_format_is_told_by_its_magic_and_comes_out_as_jsonl():
    packed = write("in/a.bin", f"PACK\0hello\0{HATE}")
    run = scan(packed, command=WITH_NEW_FORMAT)
    assert run.flags == [False, True]
    scan("in", "--output-dir", "out", command=WITH_NEW_FORMAT)
    assert packed.parent.with_name("out").joinpath("a.bin.jsonl").read_bytes() == run.out


@pytest.mark.parametrize("name", ["b.zip", "b.tar.gz", "b.xml", "b.xls"])
def test_an_output_is_not_named_for_a_format_that_it_lacks(name, command):
    source = write("a.csv", f"text\n{HATE}\n")
    assert "writes no ." in command("scan", source, "-o", name, expect=2).err
    assert not Path(name).exists()
    command("scan", source, "-o", name, "--to", "csv")


@pytest.mark.parametrize(("name", "left"), [("a.zip", "PK"), ("a.xlsx", ""), ("a.parquet", "PAR")])
def test_a_binary_file_cut_off_before_its_magic_does_not_pass_for_empty(name, left, command):
    assert "cut off" in command("scan", write(name, left), expect=4).err
