"""Containers around samples, with the same bytes on every run."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq

from fuzz.samples import SENTENCES
from hatefilter.streams.compression import zstd

ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
COMPRESSORS = (
    lambda content: gzip.compress(content, mtime=0),
    lambda content: bz2.compress(content, 1),
    lambda content: lzma.compress(content, preset=0),
    lambda content: zstd.compress(content, options={zstd.CompressionParameter.checksum_flag: 1}),
)


def zipped(members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, method)
    return content.getvalue()


def tarred(members, kind):
    """Without the padding, in which most mutations would land."""
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w", format=kind) as archive:
        for name, member in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(member)
            archive.addfile(info, io.BytesIO(member))
        end = archive.offset + tarfile.BLOCKSIZE
    return content.getvalue()[:end]


def parquet(chance):
    count = len(SENTENCES)
    others = {
        "id": pa.array(range(count)),
        "created_at": pa.array(range(count), pa.timestamp("ms", "UTC")),
        "day": pa.array(range(count), pa.date32()),
        "kind": pa.array(["reply"] * count).dictionary_encode(),
        "author": pa.array([{"name": "wren", "icon": b"\0\xff"}] * count),
        "replies": pa.array([[{"id": 1, "text": "so"}], None] * (count // 2)),
        "votes": pa.array([[("up", 1.5)]] * count, pa.map_(pa.string(), pa.float32())),
    }
    columns = dict(chance.sample(list(others.items()), 2)) | {"text": SENTENCES}
    pq.write_table(
        pa.table(columns),
        content := io.BytesIO(),
        row_group_size=chance.choice((4, count)),
        compression=chance.choice(("none", "snappy", "zstd")),
        use_dictionary=chance.random() < 0.5,
        store_schema=chance.random() < 0.5,
        write_statistics=chance.random() < 0.5,
    )
    return content.getvalue()
