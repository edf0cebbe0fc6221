"""`--seen`: only new or edited records come out, and none is lost on the way."""

import gzip
import os
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
from helpers import (
    FINE,
    HATE,
    ROOT,
    jsonl,
    load,
    numbered,
    parse_csv,
    parse_jsonl,
    patched,
    scan,
    tree,
    write,
)

from hatefilter.scan.seen import memory, store
from hatefilter.scan.seen.store import open_store
from hatefilter.verdicts.judge import Judge

SEEN = ("--seen", "seen.db", "--summary", "summary.json")
VERSION_1 = ROOT / "tests" / "data" / "seen_version_1"  # what release 0.2.0 stored of that export
KILLED_BEFORE_PUBLISHING = """
import os, pathlib
from hatefilter.scan.seen import store
store.CACHE_KIB = 1  # so that unfinished work reaches the file
pathlib.Path.replace = lambda *_: os.kill(os.getpid(), 9)
"""


def comments(*ids):
    return jsonl(*({"id": id_, "text": f"{FINE} {id_}"} for id_ in ids))


def ids_in(name):
    return [record["id"] for record in parse_jsonl(Path(name).read_bytes())]


def counts():
    return load("summary.json")["read"], load("summary.json")["seen"]


@pytest.fixture
def new_in(command):
    def records(content, *options, name="in.jsonl"):
        return command("scan", write(name, content), *SEEN, *options).records

    return records


@pytest.fixture(params=["joined", "cut"])
def either_way(request, monkeypatch):
    if request.param == "cut":
        monkeypatch.setattr("hatefilter.scan.batching.BATCH_SIZE", 300)
        monkeypatch.setattr("hatefilter.records.batch.BATCH_RECORDS", 2)


def test_only_new_and_edited_records_come_out(new_in, either_way):
    first = [{"id": id_, "text": FINE, "likes": 0} for id_ in "abc"]
    assert len(new_in(jsonl(*first))) == 3 and counts() == (3, 0)
    later = [{"likes": 9, "text": FINE, "id": "a"}, {"id": "b", "text": HATE}, first[2]]
    found = new_in(jsonl(*later, {"id": "d", "text": FINE}), "--source")
    assert [(each["id"], each["hate_flag"], each["hate_source"]) for each in found] == [
        ("b", True, "in.jsonl:2"),
        ("d", False, "in.jsonl:4"),
    ]
    assert counts() == (2, 2)


def test_a_record_in_two_exports_of_one_run_comes_out_once(command, either_way):
    inputs = write("a.jsonl", comments(1, 2, 3, 1)), write("b.jsonl", comments(3, 4))
    assert [each["id"] for each in command("scan", *inputs, *SEEN).records] == [1, 2, 3, 4]
    assert counts() == (4, 2)


def test_without_an_id_the_whole_record_counts(new_in):
    new_in(jsonl({"who": "ann", "text": FINE}, "half a pair \ud83d"))
    again = jsonl({"text": FINE, "who": "ann"}, {"who": "bo", "text": FINE}, "half a pair \ud83d")
    assert [each["who"] for each in new_in(again)] == ["bo"]


@pytest.mark.parametrize("name", ["text", "who"])
def test_each_value_of_a_repeated_key_counts(new_in, name):
    plain = f'"who": "ann", "text": "{FINE}"'
    new_in(f"{{{plain}}}\n")
    repeating = "".join(f'{{"{name}": "{value}", {plain}}}\n' for value in (HATE, "go away"))
    assert len(new_in(repeating)) == 2
    assert not new_in(repeating)


def test_an_id_alone_does_not_stand_for_a_record_whose_text_was_not_found(new_in):
    def export(photo):
        return comments(1) + jsonl({"id": 2, "photo": photo})

    new_in(export("a.png"))
    assert [each["photo"] for each in new_in(export("b.png"))] == ["b.png"]
    assert not new_in(export("b.png"))


def test_text_that_is_newly_read_is_not_withheld(new_in):
    content = jsonl(*({"text": FINE, "said": HATE} | each for each in ({"id": 1}, {})))
    assert [each["hate_flag"] for each in new_in(content, "--text-field", "text")] == [False] * 2
    assert [each["hate_flag"] for each in new_in(content)] == [True] * 2
    assert not new_in(content)


def test_an_id_is_the_same_in_another_format(new_in):
    new_in(jsonl({"id": 7, "text": FINE}))
    found = new_in(f"id,body\n7,{FINE}\n8,{FINE}\n", "--to", "jsonl", name="in.csv")
    assert [each["id"] for each in found] == ["8"]


def test_the_id_field_may_be_named(new_in, command):
    def export(likes):
        return jsonl({"id": likes, "meta": {"ticket": "t1"}, "text": FINE}, {"text": HATE})

    assert len(new_in(export(1), "--id-field", "meta.ticket")) == 2
    assert not new_in(export(2), "--id-field", "meta.ticket")
    run = command("scan", "in.jsonl", *SEEN, "--id-field", "meta.tiket", expect=2)
    assert "nearest names are 'meta.ticket'" in run.err and not run.out


def test_what_only_left_out_comes_out_when_it_is_asked_for(command, either_way):
    arguments = "scan", write("in.jsonl", jsonl(HATE, FINE, "")), *SEEN, "--fail-on-flag"
    assert command(*arguments, "--only", "clean", expect=1).flags == [False]
    assert not command(*arguments, "--only", "clean", expect=1).out and counts() == (1, 2)
    assert command(*arguments, "--only", "flagged", expect=1).flags == [True]
    assert not command(*arguments, "--only", "clean").out
    assert command(*arguments).flags == [None] and counts() == (1, 2)


def blocking(name="crops", **rule):
    lines = (f"{key} = {value!r}" for key, value in (rule or {"words": ["tomatoes"]}).items())
    return "--rules", write("rules.toml", "\n".join(["[[block]]", f"name = {name!r}", *lines]))


@pytest.mark.parametrize("options", [(), ("--recheck",)], ids=["plain", "recheck"])
def test_a_record_comes_out_again_with_each_change_of_its_verdict(new_in, either_way, options):
    def reasons(*more):
        content = jsonl("Thanks for the seeds.", HATE, {"id": 1, "text": FINE})
        found = new_in(content, *options, *more)
        assert counts() == (len(found), 3 - len(found))
        return [each.get("hate_reason") or each["hate_flag"] for each in found]

    assert reasons() == [False, True, False]
    assert reasons(*blocking()) == ["rule:crops"] and load("summary.json")["flagged"] == 1
    assert reasons(*blocking()) == []
    assert reasons() == [False]
    assert reasons(*blocking(words=["vermin"])) == ["rule:crops"]
    assert reasons("--threshold", 0) == [True, True, True]


def test_a_flag_is_not_sent_twice_for_having_been_clean_out_of_sight(new_in):
    def flags(*options):
        return len(new_in(comments(1), "--only", "flagged", *options))

    assert [flags(), flags(*blocking()), flags(), flags(*blocking())] == [0, 1, 0, 0]


def test_another_model_with_the_same_verdicts_sends_nothing(new_in, bundle_copy):
    new_in(jsonl(HATE, FINE))
    assert not new_in(
        jsonl(HATE, FINE), "--model", bundle_copy(model_id="next"), "--exact", "--fail-on-flag"
    )
    assert counts() == (0, 2)


@pytest.mark.parametrize("options", [(), ("--only", "flagged")])
def test_a_record_is_not_scored_again_while_the_settings_stay(new_in, monkeypatch, options):
    scored, judge = [], Judge.judge

    def spy(self, texts, *more):
        scored.extend(texts.values)
        return judge(self, texts, *more)

    monkeypatch.setattr(Judge, "judge", spy)
    for threshold in (0.5, 0.5, 0.6, 0.6):
        new_in(jsonl(HATE, FINE), "--threshold", threshold, *options)
    assert len(scored) == 4


def test_a_change_in_a_field_that_a_rule_reads_may_change_the_verdict(new_in):
    def flags(reports):
        content = jsonl({"id": 1, "text": FINE, "reports": reports})
        return [each["hate_flag"] for each in new_in(content, *rules)]

    rules = blocking(field="reports", pattern="[0-9][0-9]")
    assert [flags(0), flags(3), flags(12), flags(13)] == [[False], [], [True], []]


@pytest.mark.parametrize("layout", ["one batch", "batches on their way", "batches in turn"])
@pytest.mark.parametrize(
    ("stored", "reports", "options", "expected"),
    [
        ([], [0, 3, 12, 13], (), [0, 12]),
        ([], [0, 12, 0], (), [0, 12, 0]),
        ([0], [12, 0], (), [12, 0]),
        ([], [12, 0, 3], ("--only", "clean"), [0]),
        ([], [12, 0, 13], ("--only", "flagged"), [12]),
    ],
)
def test_copies_in_one_run_come_out_with_each_change_of_verdict(
    command, new_in, layout, stored, reports, options, expected
):
    def copies(*counts):
        return jsonl(*({"id": 1, "text": FINE, "reports": count} for count in counts))

    options = *options, *blocking(field="reports", pattern="[0-9][0-9]")
    new_in(copies(*stored), *options)
    exports = [reports] if layout == "one batch" else [[count] for count in reports]
    names = [write(f"in/{at}.jsonl", copies(*export)) for at, export in enumerate(exports)]
    if layout == "batches in turn":  # a folder's file is read once the last is published
        command("scan", "in", "--output-dir", "out", *SEEN, *options)
        outputs = sorted(Path("out").glob("*.jsonl"))
        found = parse_jsonl(b"".join(path.read_bytes() for path in outputs))
    else:  # small inputs are all read before any is judged
        found = command("scan", *names, *SEEN, *options).records
    assert [each["reports"] for each in found] == expected
    assert not new_in(copies(reports[-1]), *options)


def test_a_copy_of_a_record_that_the_output_rejects_is_not_seen(command, new_in):
    def copy(reports, **more):
        return jsonl({"id": 1, "time": 1772359200, "text": FINE, "reports": reports, **more})

    rules = blocking(field="reports", pattern="[0-9][0-9]")
    export = write("in.jsonl", copy(0, padding=" " * 40_000) + copy(3))
    command("scan", export, *SEEN, *rules, "-o", "out.xlsx", expect=3)
    assert len(new_in(copy(3), *rules)) == 1


def test_a_new_rule_reaches_a_folders_unchanged_exports(command):
    arguments = "scan", write("a.jsonl", jsonl(FINE, HATE)), *SEEN, "--output-dir", "out"
    command(*arguments)
    command(*arguments, *blocking(), "--fail-on-flag", expect=1)
    assert [each["text"] for each in parse_jsonl(tree("out")["a.jsonl"])] == [FINE]
    assert len(parse_jsonl(tree("out")["a.earlier-1.jsonl"])) == 2


POSTED = {"id": 7, "author": "ann", "time": "2026-03-01T10:00:00Z", "text": FINE}
UNDATED = {"id": 7, "text": FINE}
ESTIMATED = {"id": "UgzQx8r1mZp4k2Lw9Yd4AaABAg", "author": "ann", "text": FINE}


@pytest.mark.parametrize(
    ("record", "field", "values", "count"),
    [
        (POSTED, "author", ("ann", "bo"), 2),
        (POSTED, "time", (1772359200, 1772359201), 2),
        (POSTED, "channel", ("news", "sport"), 2),
        (POSTED, "videoId", (1, 2), 2),
        (POSTED, "chat", ({"id": 1}, {"id": 2}), 2),
        (POSTED, "meta", ({"site": "a"}, {"site": "b"}), 2),
        (UNDATED, "kanal", ("news", "sport"), 2),
        (POSTED, "time", ("2026-03-01T10:00:00.000Z", "2026-03-01 10:00:00"), 1),
        (POSTED, "time", ("2 hours ago", "1 day ago"), 1),
        (POSTED, "flair", ("new", "regular"), 1),
        (POSTED, "chat", ({"id": 1, "members": 2}, {"id": 1, "members": 3}), 1),
        (POSTED, "page", (1, 2), 1),
        (UNDATED, "hearts", ("980", "1.2K"), 1),
        (UNDATED, "pinned", ("false", "true"), 1),
        (UNDATED, "status", ("pending", "approved"), 1),
        (UNDATED, "retrieved_at", ("2026-03-01", "2026-03-02"), 1),
        (ESTIMATED, "timestamp", (1772323200, 1772409600), 1),
    ],
    ids=lambda value: "" if isinstance(value, dict) else str(value),
)
def test_what_makes_two_comments_of_one_id_and_text(new_in, record, field, values, count):
    content = jsonl(*(record | {field: value} for value in values))
    assert len(new_in(content)) == count


@pytest.mark.parametrize(
    ("shared", "field", "values"),
    [
        ({"date": "2026-03-01"}, "Name", ["Ann", "Bo"]),
        ({"date": "2026-03-01"}, "Posted By", ["Ann", "Bo"]),
        ({}, "uid", [5, 6]),
        ({"author": "ann"}, "Date Posted", ["2026-03-01 10:00", "2026-03-02 10:00"]),
        ({"author": "ann"}, "createdOn", [1772359200, 1772445600]),
    ],
)
def test_an_author_or_a_time_counts_under_a_sites_own_name(new_in, shared, field, values):
    first, second = ({"id": 1, "text": HATE, **shared, field: value} for value in values)
    assert len(new_in(jsonl(first))) == len(new_in(jsonl(first, second))) == 1
    assert not new_in(jsonl(second | {"likes": 3, "fetched_at": "2026-03-05 10:00"}))


def test_without_ids_the_same_words_twice_in_an_export_are_two(new_in, either_way, command):
    assert len(new_in(jsonl(FINE, HATE, FINE))) == 3
    assert [each["text"] for each in new_in(jsonl(FINE, FINE, HATE, FINE, FINE))] == [FINE] * 2
    overlapping = [write(f"{count}.jsonl", jsonl(*[HATE] * count)) for count in (2, 3)]
    assert len(command("scan", *overlapping, *SEEN).records) == 2


def test_a_malformed_record_is_reported_each_time(command):
    for _ in range(2):
        command("scan", write("in.jsonl", comments(1) + b"oops\n"), *SEEN, expect=3)
    assert counts() == (1, 1)


def test_a_table_with_nothing_new_keeps_its_header(command):
    for _ in range(2):
        command("scan", write("in.csv", f"id,text\n1,{FINE}\n"), *SEEN, "-o", "out.csv")
    assert parse_csv(Path("out.csv").read_bytes()) == [["id", "text", "hate_score", "hate_flag"]]


def test_slices_of_the_recheck_count_each_record_once(new_in):
    new_in(comments(1, 3))
    assert [each["id"] for each in new_in(comments(*range(6)), "--recheck")] == [0, 2, 4, 5]
    assert counts() == (4, 2)


def test_the_file_has_a_version_and_neither_texts_nor_ids(new_in):
    new_in(jsonl({"id": "ticket-77", "text": FINE}))
    with closing(sqlite3.connect("seen.db")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)
    content = Path("seen.db").read_bytes()
    assert b"tomatoes" not in content and b"ticket-77" not in content


def test_a_file_of_version_1_still_opens(new_in):
    with closing(sqlite3.connect("seen.db")) as database:
        database.executescript(
            """
            PRAGMA application_id = 1751544686; PRAGMA user_version = 1;
            CREATE TABLE about (salt BLOB NOT NULL);
            CREATE TABLE recent (key BLOB PRIMARY KEY) WITHOUT ROWID;
            CREATE TABLE older (key BLOB PRIMARY KEY) WITHOUT ROWID;
            INSERT INTO about VALUES (zeroblob(16));
            INSERT INTO recent VALUES (x'43c66f97722ad4c7102b5766b33b5718');
            INSERT INTO older VALUES (x'e2f3ca24f7b8a55569be502702422a2f');
            """
        )
    content = jsonl({"id": 1, "text": "nice rain"}, "nice rain", {"id": 2, "text": "nice rain"})
    assert [each["id"] for each in new_in(content)] == [2]


def test_what_release_0_2_0_stored_stays_seen_until_its_verdict_changes(new_in):
    shutil.copy(VERSION_1 / "seen.db", "seen.db")
    export = (VERSION_1 / "export.jsonl").read_bytes()
    for _ in range(2):
        assert not new_in(export, "--fail-on-flag") and counts() == (0, 4)
    elsewhere = jsonl(parse_jsonl(export)[0] | {"channel": "kitchen"})
    assert [each["channel"] for each in new_in(elsewhere + export)] == ["kitchen"]
    assert [each["author"] for each in new_in(export, *blocking(words=["rain"]))] == ["cy"]


def test_keys_outlast_their_move_to_the_large_table(monkeypatch):
    monkeypatch.setattr(store, "MOST_RECENT_KEYS", 10)
    keys = [bytes([number]) * store.KEY_BYTES for number in range(60)]
    first, last = b"1" * store.NOTE_BYTES, b"2" * store.NOTE_BYTES
    with open_store(Path("seen.db")) as stored:
        for note, end in ((first, 28), (last, 12)):
            for at in range(0, end, 4):
                stored.add(dict.fromkeys(keys[at : at + 4], note))
        stored.commit()
        stored.add(dict.fromkeys(keys[20:], last))
    with open_store(Path("seen.db")) as stored:
        assert stored.notes_of(keys) == dict(zip(keys, [last] * 12 + [first] * 16, strict=False))


@pytest.mark.parametrize("output", [(), ("-o", "out.jsonl")], ids=["stdout", "file"])
def test_a_failed_run_marks_nothing(command, new_in, output):
    cut = write("cut.jsonl.gz", gzip.compress(numbered(300))[:-40])
    command("scan", write("in.jsonl", comments(1, 2)), cut, *SEEN, *output, expect=4)
    assert len(new_in(comments(1, 2))) == 2


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_marks_nothing(command, new_in):
    command("scan", write("in.jsonl", comments(1)), *SEEN, "-o", "/dev/full", expect=4)
    assert len(new_in(comments(1))) == 1


def test_a_killed_run_marks_nothing_and_blocks_nobody(new_in):
    new_in(numbered(5))
    arguments = write("in.jsonl", numbered(2000)), *SEEN, "-o", "out.jsonl"
    scan(*arguments, command=patched(KILLED_BEFORE_PUBLISHING), expect=-9)
    assert Path("seen.db-journal").stat().st_size
    assert [each["id"] for each in new_in(numbered(2000))] == list(range(5, 2000))


@pytest.mark.parametrize(("wanted_bytes", "again"), [(10, 3), (-1, 0)], ids=["head", "cat"])
def test_a_pipe_marks_only_what_its_reader_took_to_the_end(command, new_in, wanted_bytes, again):
    def read():
        with open("pipe", "rb", buffering=0) as pipe:
            pipe.read(wanted_bytes)

    os.mkfifo("pipe")
    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    command("scan", write("in.jsonl", comments(1, 2, 3)), *SEEN, "-o", "pipe")
    reader.join()
    assert len(new_in(comments(1, 2, 3))) == again


def test_stdin_to_stdout(new_in):
    new_in(comments(1))
    assert [each["id"] for each in scan(*SEEN, stdin=comments(1, 2)).records] == [2]
    assert not new_in(comments(1, 2))


def test_a_live_pipe_is_marked_as_it_goes(command, new_in, monkeypatch):
    marked, mark = threading.Event(), memory.Memory.mark

    def mark_then_stop(self):
        mark(self)
        marked.set()
        raise KeyboardInterrupt

    def feed():
        with open("pipe", "wb", buffering=0) as pipe:
            pipe.write(comments(1, 2))
            marked.wait(60)

    os.mkfifo("pipe")
    threading.Thread(target=feed, daemon=True).start()
    with monkeypatch.context() as patch:
        patch.setattr(memory, "SECONDS_BETWEEN_MARKS", 0)
        patch.setattr(memory.Memory, "mark", mark_then_stop)
        assert len(command("scan", "pipe", *SEEN, expect=130).records) == 2
    assert [each["id"] for each in new_in(comments(1, 2, 3))] == [3]


def test_an_overlapping_run_is_locked_out(command, monkeypatch):
    monkeypatch.setattr(store, "WAIT_SECONDS", 0)
    arguments = "scan", write("in.jsonl", comments(1)), *SEEN, "-o", write("out.jsonl", "earlier")
    with open_store(Path("seen.db")):
        assert "another run" in command(*arguments, expect=4).err
    assert Path("out.jsonl").read_text() == "earlier"
    command(*arguments)
    assert ids_in("out.jsonl") == [1]


def of_another_program(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE plants (name)")


def overwritten(at, content):
    def damage(path):
        with path.open("r+b") as file:
            file.seek(at)
            file.write(content)

    return damage


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("my notes"), "not a file that --seen made"),
        (of_another_program, "not a file that --seen made"),
        (overwritten(63, b"\x03"), "newer hatefilter"),
        (lambda path: os.truncate(path, 9000), "damaged"),
        (overwritten(8192, b"\xff" * 4096), "damaged"),
    ],
    ids=["text", "foreign", "newer", "cut", "overwritten"],
)
@pytest.mark.parametrize("checked_bytes", [0, store.CHECKED_BYTES], ids=["large", "small"])
def test_an_unusable_file_is_named_and_left_alone(
    command, monkeypatch, spoil, message, checked_bytes
):
    monkeypatch.setattr(store, "CHECKED_BYTES", checked_bytes)
    path = Path("seen.db")
    with open_store(path):
        pass
    spoil(path)
    before = path.read_bytes()
    run = command("scan", write("in.jsonl", comments(1)), *SEEN, "-o", "out.jsonl", expect=4)
    assert "seen.db" in run.err and message in run.err
    assert path.read_bytes() == before and not Path("out.jsonl").exists()


@pytest.mark.parametrize(
    "options",
    [
        "--id-field id",
        "--seen in.jsonl",
        "--seen out -o out",
        "--seen .",
        "--seen -",
        "--seen nowhere/seen.db",
    ],
)
def test_wrong_usage_makes_no_file(command, options):
    command("scan", write("in.jsonl", comments(1)), *options.split(), expect=2)
    assert tree(".") == {"in.jsonl": comments(1)}


def test_a_folders_outputs_hold_each_record_once_over_the_nights(command, either_way):
    def night(**exports):
        for name, ids in exports.items():
            write(f"in/{name}.jsonl", comments(*ids))
        command("scan", "in", "--output-dir", "out", *SEEN)
        return {path.stem: ids_in(path) for path in Path("out").glob("*.jsonl")}

    assert night(a=(1, 2), b=(2, 3)) == night() == {"a": [1, 2], "b": [3]}
    assert night(a=(1, 2, 3), c=(3, 4)) == {"a.earlier-1": [1, 2], "a": [], "b": [3], "c": [4]}
    assert night(a=(1, 2, 3, 5)) == {"a.earlier-1": [1, 2], "a": [5], "b": [3], "c": [4]}


def test_an_output_is_kept_though_a_power_cut_left_the_state_calling_it_empty(command):
    def night(*ids):
        write("in/a.jsonl", comments(*ids))
        command("scan", "in", "--output-dir", "out", *SEEN)

    night(1)
    night(1, 1)
    (state,) = Path("out").rglob("state.jsonl")
    stale = state.read_bytes()
    night(1, 2, 3)
    state.write_bytes(stale)
    night(1, 2, 3, 4)
    assert sorted(map(ids_in, Path("out").glob("*.jsonl"))) == [[1], [2, 3], [4]]


def test_a_failed_file_of_a_folder_takes_no_record_from_the_others(command, either_way):
    write("in/a.jsonl", comments(0))
    padded = comments(*range(8)) + jsonl({"id": 9, "text": FINE, "padding": " " * 2**20})
    write("in/b.jsonl.gz", gzip.compress(padded)[:-8])
    write("in/c.jsonl", comments(0, 1))
    command("scan", "in", "--output-dir", "out", *SEEN, expect=4)
    assert ids_in("out/c.jsonl") == [1] and load("summary.json")["inputs"][1]["read"] >= 7
    write("in/b.jsonl.gz", gzip.compress(comments(0, 1, 2)))
    command("scan", "in", "--output-dir", "out", *SEEN)
    assert counts() == (1, 2)


def test_a_folder_scanned_with_seen_is_redone_whole_without_it(command):
    write("in/a.jsonl", comments(1, 2))
    command("scan", write("old.jsonl", comments(1)), *SEEN)
    command("scan", "in", "--output-dir", "out", *SEEN)
    command("scan", "in", "--output-dir", "out")
    assert ids_in("out/a.jsonl") == [1, 2]
