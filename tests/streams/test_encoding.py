"""Bytes to text."""

import codecs

import pytest
from helpers import read, texts

from hatefilter.errors import InputError

TABLE = "id,text,author,channel,created_at\n1,café 🙂,fern,garden,today\n"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_unicode_is_told_with_or_without_a_mark(encoding):
    assert texts(TABLE.encode(encoding), block=5) == ["café 🙂"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_mark_overrules_the_named_encoding(encoding):
    assert texts(TABLE.encode(encoding), encoding="cp1251") == ["café 🙂"]


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
def test_stray_bytes_in_utf8_are_windows_1252(mark):
    assert texts(mark + b"text\n\x93caf\xe9\x94\n" + "naïve\n".encode()) == ["“café”", "naïve"]


@pytest.mark.parametrize("before", ["", "a long way into the file: "])
def test_half_an_emoji_costs_only_itself(before):
    content = f"text\n{before}\ud83d x\n".encode("utf-16", "surrogatepass")
    assert texts(content) == [f"{before}\ufffd x"]


@pytest.mark.parametrize("zeros", [2, 3, 8])
def test_leading_zeros_do_not_make_utf16(zeros):
    records, rejects = read(bytes(zeros) + b'{"text":"hello"}\n' * 9)
    assert (len(records), len(rejects)) == (9, 0)


def test_one_leading_zero_is_refused_unless_the_encoding_is_named():
    content = b"\0" + b'{"text":"hello"}\n' * 9
    with pytest.raises(InputError, match="--encoding"):
        read(content)
    assert len(read(content, encoding="utf-8")[0]) == 9


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_named_encoding_needs_no_mark(encoding):
    assert texts(TABLE.encode(encoding), encoding=encoding[:6]) == ["café 🙂"]
    content = "текст,id\nпривет всем,1\n".encode(encoding)
    assert texts(content, encoding=encoding, text_fields=("текст",)) == ["привет всем"]


def test_a_byte_order_that_cannot_be_told_is_asked_for():
    with pytest.raises(InputError, match="--encoding"):
        read("текст,id\nпривет всем,1\n".encode("utf-16-le"), encoding="utf-16")
