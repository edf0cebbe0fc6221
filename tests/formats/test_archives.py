"""zip and tar."""

import gzip
import io
import json
import tarfile
import zipfile
from pathlib import Path

import pytest
from helpers import FINE, HATE, jsonl, load, parse_jsonl, read, texts, write

from hatefilter.errors import InputError
from hatefilter.formats import origin


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def tarred(members, compression=""):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode=f"w:{compression}") as archive:
        for name, member in members.items():
            member = member.encode() if isinstance(member, str) else member
            info = tarfile.TarInfo(name)
            info.size = len(member)
            archive.addfile(info, io.BytesIO(member))
    return content.getvalue()


def swallowing(content):
    """The first entry's remark runs on over the rest of the zip's directory."""
    at = content.index(b"PK\x01\x02") + 32
    return content[:at] + b"\xff" + content[at + 1 :]


def script(kind, record):
    return f"window.YTD.{kind}.part0 = {json.dumps([record])}"


# Of each, the last member alone holds comments.
EXPORTS = {
    "slack": {
        "users.json": json.dumps([{"id": "U1", "profile": {"status_text": FINE}}]),
        "channels.json": json.dumps([{"id": "C1", "purpose": {"value": FINE}}]),
        "__MACOSX/general/._2025-03-14.json": b"\0\5\26\7",
        "general/2025-03-14.json": json.dumps([{"type": "message", "ts": "1.2", "text": HATE}]),
    },
    "takeout": {
        "Takeout/archive_browser.html": "<html></html>",
        "Takeout/YouTube/history/watch-history.json": json.dumps([{"title": FINE}]),
        "Takeout/YouTube/playlists/playlists.csv": f"Playlist Id,Playlist Title\nP1,{FINE}\n",
        "Takeout/YouTube/comments/comments.csv": f"Comment ID,Comment Text\nU1,{HATE}\n",
    },
    "discord": {
        "README.txt": FINE,
        "account/avatar": b"\x89PNG\r\n",
        "account/user.json": json.dumps({"id": "1", "notes": {"2": FINE}}),
        "messages/index.json": json.dumps({"1": "Direct Message with someone"}),
        "messages/c1/channel.json": json.dumps({"id": "1", "type": 1}),
        "messages/c1/messages.csv": f"ID,Timestamp,Contents,Attachments\n1,2025-03-14,{HATE},\n",
    },
    "whatsapp": {
        "PHOTO.jpg": b"\xff\xd8\xff",
        "Plans.pptx": zipped({"[Content_Types].xml": "<Types/>"}),
        "_chat.txt": f"[3/14/25, 9:00:01 AM] Ivo: {HATE}\n",
    },
    "x": {
        "assets/js/main.js": "var text = 1;",
        "data/account.js": script("account", {"account": {"username": "wren"}}),
        "data/tweetdeck.js": script("tweetdeck", {"deck": {"title": "Personal"}}),
        "data/like.js": script("like", {"like": {"fullText": HATE}}),
        "data/tweets.js": script("tweets", {"tweet": {"id_str": "1", "full_text": HATE}}),
    },
}
TWO = {"a.jsonl": jsonl(FINE), "b.jsonl": jsonl(HATE)}


@pytest.mark.parametrize("platform", EXPORTS)
def test_an_export_gives_its_comments_and_counts_the_rest(platform, command):
    *others, member = members = EXPORTS[platform]
    run = command("scan", write("a.zip", zipped(members)), "--source", "--summary", "s.json")
    assert [(each["hate_source"], each["hate_flag"]) for each in run.records] == [
        (f"a.zip/{member}:1", True)
    ]
    assert load("s.json")["passed_over"] == len(others)
    assert platform != "x" or run.records[0]["author"] == "wren"


@pytest.mark.parametrize(
    "content",
    [
        zipped(TWO, zipfile.ZIP_STORED),
        zipped(TWO, zipfile.ZIP_BZIP2),
        zipped(TWO, zipfile.ZIP_LZMA),
        tarred(TWO),
        tarred(TWO, "gz"),
        zipped({"inner.tgz": tarred({"inner.zip": zipped(TWO)}, "gz")}),
        zipped({f"{name}.gz": gzip.compress(member) for name, member in TWO.items()}),
    ],
    ids=["stored", "bzip2", "lzma", "tar", "tgz", "nested", "gzipped members"],
)
def test_any_packing_is_read_from_a_stream(content):
    assert texts(content, block=100) == [FINE, HATE]


def test_a_zip_of_the_large_kind_is_read(monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 1)
    assert b"PK\x06\x06" in (content := zipped(TWO))
    assert texts(content) == [FINE, HATE]


def test_from_speaks_of_the_members():
    assert texts(zipped({"chat.log": HATE, "a.png": "x"}), format="lines") == [HATE]
    assert texts(zipped(TWO), format="zip") == [FINE, HATE]


def test_records_before_a_members_first_comment_are_kept(monkeypatch):
    monkeypatch.setattr("hatefilter.records.batch.BATCH_RECORDS", 2)
    late = jsonl(*[{"id": 1}] * 5, HATE)
    assert texts(zipped({"ids.jsonl": jsonl({"id": 1}), "late.jsonl": late})) == [None] * 5 + [HATE]


@pytest.mark.parametrize(
    ("name", "member"),
    [
        ("users.json", jsonl(HATE)),
        ("groups.json", json.dumps([{"id": 2, "post": HATE}])),
        ("messages/index.json", f'{{"1":{{"text":"{HATE}"}}}}'),
        ("Takeout/a/index.json", json.dumps({"1": HATE})),
        ("settings.json", json.dumps({"motto": HATE})),
        ("activity/reviews.csv", f"id,review\n3,{HATE}\n"),
        ("Takeout/Keep/a.json", jsonl({"said": HATE})),
        ("data/periscope.js", script("periscope_comments_made_by_user", {"c": {"text": HATE}})),
        ("data/new.js", script("kind_to_come", {"kind": {"said": HATE}})),
        ("general.log", jsonl(HATE)),
    ],
    ids=lambda each: each if len(each) < 30 else "",
)
def test_a_member_is_read_whatever_its_name(name, member):
    assert texts(zipped({"a.jsonl": jsonl(FINE), name: member})) == [FINE, HATE]


@pytest.mark.parametrize("name", ["feedback.txt", "notes.txt", "general.log", "export", "a.dat"])
def test_comments_in_no_known_format_fail_their_folder_and_their_archive(name, command):
    members = {"a.jsonl": jsonl(FINE), name: f"Ivo said {HATE}\nWren said {FINE}\n"}
    for path, member in members.items():
        write(f"in/{path}", member)
    for source in "in", write("a.zip", zipped(members)):
        run = command("scan", source, expect=4)
        assert run.flags == [False] and f"{name}: line 1" in run.err


def test_a_page_of_messages_fails_its_archive_or_folder_but_a_viewer_does_not(command):
    page = f"<html><style>{'p { margin: 0 auto } ' * 9000}</style><div>{HATE}</div></html>"
    run = command("scan", write("a.zip", zipped({"messages.html": page, **TWO})), expect=4)
    assert len(run.records) == 2 and "messages.html: this HTML page" in run.err
    others = dict.fromkeys(["Your archive.html", "start_here.html"], page)
    others["Takeout/archive_browser.html"] = others["Takeout/Keep/a.html"] = page
    others["chart.html"] = f"<h1>Posts by month</h1><script>alert('{HATE}')</script>"
    assert texts(zipped(others | TWO)) == [FINE, HATE]
    for name, content in (others | TWO).items():
        write(f"in/{name}", content)
    command("report", write("out.jsonl", run.out), "-o", "in/report.html")
    assert command("scan", "in").flags == [False, True]
    write("in/messages.html", page)
    run = command("scan", "in", "--output-dir", "out", expect=4)
    assert run.err.count("this HTML page") == 1 and "messages.html" in run.err


@pytest.mark.parametrize(
    ("name", "kind", "dump", "code"),
    [
        ("history/watch-history.html", "content-cell", "a.json", 0),
        ("index.html", "link-preview", "a.json", 0),
        ("message_1.html", "_a6-p", "message_1.json", 0),
        ("messages2.html", "message default", "result.json", 0),
        ("message_1.html", "_a6-p", "a.json", 4),
        ("Club - general.html", "chatlog__content", "result.json", 4),
        ("index.html", "depth-1 comment", "a.json", 4),
    ],
)
def test_a_folder_fails_only_for_messages_that_are_in_html_alone(command, name, kind, dump, code):
    link = '<a href="comments/post_comments.html">Comments</a>'
    write(f"in/{name}", f'<html>{link}<div class="{kind}">We hope you are well.</div></html>')
    write(f"in/{dump}", jsonl(HATE))
    assert command("scan", "in", expect=code).flags == [True]


def test_members_of_several_shapes_share_one_csv(command):
    source = write("a.zip", zipped({"a.csv": f"id,body\n1,{FINE}\n", "b.jsonl": jsonl(HATE)}))
    rows = command("scan", source, "--to", "csv").rows()
    assert [row[:3] for row in rows] == [["id", "body", "text"], ["1", FINE, ""], ["", "", HATE]]


def test_nothing_is_unpacked_under_a_members_name(command, tmp_path):
    names = ["../up.jsonl", str(tmp_path / "root.jsonl")]
    write("in/a.tar", tarred(dict.fromkeys(names, jsonl(HATE))))
    command("scan", "in", "--output-dir", "out")
    assert [path.name for path in tmp_path.glob("[!.]*/[!.]*.jsonl")] == ["a.tar.jsonl"]
    assert not list(tmp_path.glob("*.jsonl"))
    assert len(parse_jsonl(Path("out/a.tar.jsonl").read_bytes())) == 2


def test_a_bad_member_is_named_and_the_others_are_still_read(command):
    source = write("a.zip", zipped({"cut.json": '[{"text": "so', "b.jsonl": jsonl(HATE)}))
    run = command("scan", source, expect=4)
    assert run.flags == [True] and "a.zip: cut.json: the JSON is cut off" in run.err


def test_a_malformed_record_is_named_by_its_member(command):
    run = command("scan", write("a.zip", zipped({"b.jsonl": jsonl(FINE) + b"{so\n"})), expect=3)
    assert "a.zip/b.jsonl" in run.err


def test_a_member_with_content_is_read_though_named_like_a_folder():
    assert texts(zipped({"a/": "", "b/": jsonl(HATE)})) == [HATE]


def test_an_archive_without_comments_does_not_pass_for_clean(command):
    run = command("scan", write("a.zip", zipped({"a.png": "x"})), expect=2)
    assert "no member" in run.err


@pytest.mark.parametrize(
    "content",
    [
        zipped(TWO)[:-30],
        zipped(TWO, zipfile.ZIP_STORED).replace(b"vermin", b"kitten"),
        swallowing(zipped(TWO)),
        zipped(TWO)[:-18] + bytes(18),
        zipped(TWO | {"inner.zip": zipped(TWO)}, zipfile.ZIP_STORED)[:-30],
        tarred(TWO)[:1024],
        tarred(TWO)[:1560],
        tarred(TWO).replace(b"b.jsonl", b"c.jsonl"),
        tarred(TWO, "gz")[:-4],
    ],
    ids="zip checksum directory zeroed-end inner-zip between-members member header gzip".split(),
)
def test_damage_fails_and_publishes_nothing(content, command):
    run = command("scan", write("a", content), "-o", "out.jsonl", expect=4)
    assert "cut off" in run.err and not Path("out.jsonl").exists()


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_each_limit_is_named(pack, monkeypatch):
    nested = pack(TWO)
    for _ in range(origin.ARCHIVE_NESTING):
        nested = pack({"inner": nested})
    with pytest.raises(InputError, match="limit of 3 levels"):
        read(nested)
    monkeypatch.setattr(origin, "ARCHIVE_MEMBERS", 3)
    with pytest.raises(InputError, match="limit of 3 members"):
        read(pack({"one": pack(TWO), "two": pack(TWO)}))
