"""A small file of each format. Each comment is a different sentence, so that it can be traced."""

import json
import re
from typing import NamedTuple

from helpers import ROOT

SENTENCE = re.compile(r"The beans of row [a-z] are in flower today")
SENTENCES = [f"The beans of row {letter} are in flower today" for letter in "abcdef"]


class Sample(NamedTuple):
    name: str
    content: bytes
    records: tuple[bytes, ...] = ()  # each that survives a mutation whole must be accounted for


def _sample(name, record, opening="", between="", end=""):
    """`record` has N for its number and TEXT for its sentence."""
    records = tuple(
        re.sub(r"\bN\b", str(number), record).replace("TEXT", sentence).encode()
        for number, sentence in enumerate(SENTENCES, 2)
    )
    return Sample(name, opening.encode() + between.encode().join(records) + end.encode(), records)


_NESTED = {"id": "N", "user": {"name": "wren"}, "body": "TEXT", "replies": [{"id": 9, "body": "é"}]}
_TWEET = {"tweet": {"id_str": "N", "created_at": "Mon Jun 10 09:00:00 2024", "full_text": "TEXT"}}
TEXT_SAMPLES = (
    _sample("flat.jsonl", '{"id": N, "author": "wren", "text": "TEXT \\"so\\" \\u00e9"}\n'),
    _sample("nested.jsonl", json.dumps(_NESTED) + "\r\n"),
    _sample("pages.jsonl", '{"data":[{"id":"N","text":"TEXT"}],"meta":{"result_count":1}}\n'),
    _sample("array.json", json.dumps(_NESTED, indent=2), "[\n", ",\n", "\n]\n"),
    _sample("page.json", '{"id":N,"text":"TEXT"}', '{"n":[1.5,null],"comments":[', ",", "]}"),
    _sample("keyed.json", '"cN":{"id":N,"text":"TEXT"}', '{"comments":{\n', ",\n", "\n}}"),
    _sample("plain.csv", "N,wren,TEXT,2025-03-14\n", "id,author,text,date\n"),
    _sample(
        "quoted.csv", 'N;"TEXT; ""so""\r\nit is";é\r\n', "\ufeffExport\r\n\r\nid;Comment;by\r\n"
    ),
    _sample("tabs.tsv", "TEXT\tN\n", "body\tlikes\n"),
    _sample("column.csv", "TEXT, really\n", "text\n"),
    _sample("whatsapp.txt", "3/14/25, 9:00 PM - Wren Ash: TEXT\nand more\n"),
    _sample("iphone.txt", "\u200e[14.03.25, 09:00:01] Wren: TEXT\r\n"),
    _sample("irc.log", "[09:00:01] <wren> TEXT\n", "--- Log opened\n"),
    _sample("weechat.log", "2025-03-14 09:00:01\t@wren\tTEXT\n"),
    _sample("tweets.js", json.dumps(_TWEET, indent=2), "window.YTD.tweets.part0 = [", ",", "]"),
    _sample(
        "wordpress.xml",
        "<wp:comment><wp:comment_id>N</wp:comment_id>\n"
        "<wp:comment_content><![CDATA[TEXT]]></wp:comment_content></wp:comment>\n",
        '<?xml version="1.0" encoding="UTF-8"?>\n<rss xmlns:wp="http://wordpress.org/export/1.2/">'
        "<channel><item><title>Beans &amp; peas</title>\n",
        end="</item></channel></rss>",
    ),
    _sample(
        "disqus.xml",
        '<post dsq:id="N"><message>TEXT <b>so</b></message><isSpam>false</isSpam>'
        '<author><name>Wren</name></author><thread dsq:id="1"/></post>\n',
        '<disqus xmlns:dsq="http://disqus.com/disqus-internals">\n',
        end="</disqus>",
    ),
)
FIXTURES = tuple(
    Sample(path.name, path.read_bytes())
    for folder in ("exports", "faults")
    for path in sorted((ROOT / "tests" / "data" / folder).iterdir())
    if path.is_file() and path.name != "expected.json"
)

_OFFICE = "http://schemas.openxmlformats.org"
_LINKS = f"{_OFFICE}/officeDocument/2006/relationships"
_MAIN = f'xmlns="{_OFFICE}/spreadsheetml/2006/main"'
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
SHEET = _sample(
    "xl/worksheets/sheet1.xml",
    '<row r="N"><c><v>N</v></c><c t="inlineStr"><is><r><t>TEXT</t></r></is></c>'
    '<c s="1"><v>45730.5</v></c><c t="b"><f>1=1</f><v>1</v></c></row>\n',
    f'<worksheet {_MAIN}><sheetData><row r="1">'
    + "".join(f'<c r="{column}1" t="s"><v>{at}</v></c>' for at, column in enumerate("ABCD"))
    + "</row>\n",
    end="</sheetData></worksheet>",
)
_OTHER_PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{_OFFICE}/package/2006/content-types">'
    f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>'
    f'<Override PartName="/xl/sharedStrings.xml" ContentType="{_TYPE}.sharedStrings+xml"/></Types>',
    "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_LINKS}"><sheets>'
    '<sheet name="March" sheetId="1" r:id="a"/><sheet name="May" sheetId="2" r:id="b"/>'
    "</sheets></workbook>",
    "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">'
    f'<Relationship Id="a" Type="{_LINKS}/worksheet" Target="worksheets/sheet1.xml"/>'
    f'<Relationship Id="b" Type="{_LINKS}/worksheet" Target="/xl/may.xml"/></Relationships>',
    "xl/may.xml": '<worksheet><sheetData><row><c t="s"><v>1</v></c></row>'
    '<row><c t="str"><v>so_x000D_</v></c></row></sheetData></worksheet>',
    "xl/styles.xml": '<styleSheet><numFmts><numFmt numFmtId="164" formatCode="d.m.yy"/></numFmts>'
    '<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>',
    "xl/sharedStrings.xml": f"<sst {_MAIN}>"
    + "".join(f"<si><t>{name}</t></si>" for name in ("id", "Comment", "date", "is_new"))
    + "</sst>",
}
WORKBOOK = {name: part.encode() for name, part in _OTHER_PARTS.items()} | {
    SHEET.name: SHEET.content
}

RULES = (ROOT / "samples" / "rules.toml").read_bytes() + (
    rb"""
[[block]]
name = "links"
pattern = '\b(?:gift|pr[i1]ze)s?\.example/[^\s\]]{2,}|(?-i:\p{Lu}+)\x21'
[[block]]
name = "banned"
field = "user.name"
words = ["weasel", 404]
"""
)

BATCH_TYPE = 'multipart/mixed; boundary="==edge=="'
BATCH_END = b"--==edge==--"
BATCH = _sample(
    "batch",
    "--==edge==\r\nContent-Type: application/http\r\nContent-ID: <a +\r\n N>\r\n\r\n"
    "POST /v1alpha1/comments%3Aanalyze?key=k&alt=json HTTP/1.1\r\nAccept: */*\r\n\r\n"
    '{"comment": {"text": "TEXT"}, requestedAttributes: {"TOXICITY": {}}, "languages": ["en"]}\r\n',
    end=BATCH_END.decode(),
)
