"""WordPress and Disqus exports."""

import json
from pathlib import Path

import pytest
from helpers import FINE, HATE, read, texts, write

from hatefilter.errors import InputError
from hatefilter.records import limits


def wxr(*contents, prolog=""):
    comments = "".join(
        f"<wp:comment><wp:comment_id>{at}</wp:comment_id>"
        f"<wp:comment_content>{content}</wp:comment_content></wp:comment>\n"
        for at, content in enumerate(contents)
    )
    return (
        f'{prolog}<rss xmlns:wp="http://wordpress.org/export/1.2/"><channel><item>\n'
        f"<title>{HATE}</title><link>https://example.com/a</link>\n"
        f"<content:encoded>{HATE}</content:encoded>\n{comments}</item></channel></rss>"
    )


def test_a_comment_carries_its_posts_title_and_is_not_scored_on_it():
    (record,), _ = read(wxr(f"<![CDATA[{FINE}]]>"))
    assert (record.line, record.texts) == (4, [("wp:comment_content", FINE)])
    assert json.loads(record.data) == {
        "wp:comment_id": "0",
        "wp:comment_content": FINE,
        "post_title": HATE,
        "post_link": "https://example.com/a",
    }


def test_a_long_title_does_not_swell_every_comment():
    (record,), _ = read(wxr(FINE).replace("<title>", "<title>" + "so " * 10_000))
    assert len(json.loads(record.data)["post_title"]) == 2000


def test_markup_outside_cdata_stays_in_the_text():
    markup = "one <b>two <i>three</i></b> four"
    assert texts(f"<disqus><post><message>{markup}</message></post></disqus>") == [markup]


def test_what_real_exports_get_wrong_is_mended():
    content = wxr("a\x08b café ☕ STRAY", prolog='\n <?xml version="1.0"?>').encode()
    assert texts(content.replace(b"STRAY", b"\x93x\x94"), block=1) == ["a\x08b café ☕ “x”"]


@pytest.mark.parametrize(
    "typed", ["\0", "\ufffe", "\uffff", "\ufdd00041", "&#0;", "&#xD83D;", "&#9999999;"]
)
@pytest.mark.parametrize("wrap", ["%s", "<![CDATA[%s]]>"])
def test_no_character_in_one_comment_fails_the_export(typed, wrap):
    content = wxr(wrap % f"so {typed} nice", "it&#8217;s &#x41;", HATE)
    for block in (1, 1000):
        assert texts(content, block=block) == [f"so {typed} nice", "it’s A", HATE]


@pytest.mark.parametrize("encoding", ["windows-1251", "utf-16", "utf-8"])
def test_the_declared_encoding_is_obeyed(encoding):
    content = wxr("привет", prolog=f'<?xml version="1.0" encoding="{encoding}"?>')
    assert texts(content.encode(encoding)) == ["привет"]


@pytest.mark.parametrize(
    "entity", ['<!ENTITY a "ha"><!ENTITY b "&a;&a;">', '<!ENTITY b SYSTEM "private.txt">']
)
def test_entities_are_refused(entity):
    write("private.txt", "private words")
    with pytest.raises(InputError, match="declares entities"):
        read(wxr("&b;", prolog=f"<!DOCTYPE rss [{entity}]>"))


def test_an_external_dtd_is_not_read():
    write("own.dtd", '<!ENTITY b "private words">')
    assert texts(wxr("so &b;", prolog='<!DOCTYPE rss SYSTEM "own.dtd">')) == ["so &b;"]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (wxr(HATE, FINE)[:-60], "cut off (truncated) at line 5"),
        (wxr(HATE, "tea & toast"), "malformed (not well-formed (invalid token)) at line 5"),
        (wxr(HATE, "<b>" * 300), "nested deeper"),
    ],
    ids=["cut", "malformed", "deep"],
)
def test_a_bad_file_fails_and_publishes_nothing(content, problem, command):
    run = command("scan", write("a.xml", content), "-o", "out.jsonl", expect=4)
    assert problem in run.err and "a.xml" in run.err and not Path("out.jsonl").exists()


def test_an_oversized_comment_costs_only_itself(monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", 5000)
    records, rejects = read(wxr("<b>long </b>" * 2000, FINE), block=1000)
    assert [record.texts[0][1] for record in records] == [FINE]
    assert [(reject.line, reject.reason) for reject in rejects] == [(4, limits.TOO_LARGE)]


def test_other_xml_is_refused_by_name():
    with pytest.raises(InputError, match="XML, but no export of WordPress or Disqus"):
        read(f"<?xml version='1.0'?><feed><entry>{HATE}</entry></feed>")


def test_a_servers_warning_before_the_export_is_named():
    warning = "<br />\n<b>Warning</b>: Undefined variable<br />\n"
    with pytest.raises(InputError, match="Remove all that precedes"):
        read(f'{warning}<?xml version="1.0"?><rss></rss>')
