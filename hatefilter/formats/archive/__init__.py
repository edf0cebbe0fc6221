"""zip and tar archives, whose members are read as inputs of their own."""

from hatefilter.formats.archive.tarred import tar_members
from hatefilter.formats.archive.zipped import neighbours_in, open_zip, zip_members
from hatefilter.formats.format import Format, Reader
from hatefilter.formats.xlsx import XLSX
from hatefilter.records.batch import Collector
from hatefilter.streams.blocks import BLOCK_BYTES, Blocks


class _ZipReader(Reader):
    has_parts = True

    def read(self, blocks: Blocks, collector: Collector) -> None:
        origin = self.head.origin
        with origin.seekable(blocks) as file, open_zip(file, origin.allowance) as archive:
            if "xl/workbook.xml" in archive.namelist():  # with its parts in an unusual order
                file.seek(0)
                XLSX.reader(self.head).read(iter(lambda: file.read(BLOCK_BYTES), b""), collector)
            else:
                members = zip_members(archive, origin.allowance)
                self.head.read_members(members, self.head, collector, neighbours_in(archive))


class _TarReader(Reader):
    has_parts = True

    def read(self, blocks: Blocks, collector: Collector) -> None:
        members = tar_members(blocks, self.head.origin.allowance)
        self.head.read_members(members, self.head, collector, lambda name: b"")


ZIP = Format(
    "zip",
    _ZipReader,
    magic=rb"PK\x03\x04(?!.{26}mimetype)|PK\x05\x06",  # OpenDocument opens with its `mimetype`
    suffixes=(".zip",),
)
TAR = Format("tar", _TarReader, magic=rb".{257}ustar(?:\x0000|  \x00)", suffixes=(".tar", ".tgz"))
