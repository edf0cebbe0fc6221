"""A format that is added to the registry needs nothing else."""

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
