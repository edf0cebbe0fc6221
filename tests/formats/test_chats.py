"""WhatsApp and IRC logs, and the files of an X archive."""

import json
import os
import random

import pytest
from helpers import FINE, HATE, load, read, texts, write

from hatefilter.errors import InputError


def messages(content, **options):
    records, rejects = read(content, **options)
    assert not rejects
    found = [json.loads(record.data) for record in records]
    return [(each["time"], each["author"], each["text"]) for each in found]


def script(kind, *records):
    return f"window.YTD.{kind}.part0 = {json.dumps(records, indent=2)}"


TWEETS = script(
    "tweets",
    *(
        {
            "tweet": {
                "id_str": "1",
                "created_at": "Mon Jun 10 09:00:00 +0000 2024",
                "full_text": text,
            }
        }
        for text in (FINE, HATE)
    ),
)


@pytest.mark.parametrize(
    ("stamp", "time"),
    [
        ("[3/14/25, 9:00:01 AM] ", "3/14/25, 9:00:01 AM"),
        ("\u200e[3/14/25, 9:00:01\u202fAM] ", "3/14/25, 9:00:01 AM"),
        ("3/14/25, 9:00 PM - ", "3/14/25, 9:00 PM"),
        ("14/03/2025, 21:00 - ", "14/03/2025, 21:00"),
        ("14/03/2025,\xa021:00\xa0-\xa0", "14/03/2025, 21:00"),
        ("[14.03.25, 09:00:01] ", "14.03.25, 09:00:01"),
        ("14.03.25 um 09:00 - ", "14.03.25 um 09:00"),
        ("14/3/25 9:00 p.\xa0m. - ", "14/3/25 9:00 p. m."),
        ("14-03-2025 09:00 - ", "14-03-2025 09:00"),
        ("2025-03-14, 9:00 a.m. - ", "2025-03-14, 9:00 a.m."),
        ("14.3.2025 klo 9.00 - ", "14.3.2025 klo 9.00"),
        ("[2025/3/14 下午9:00:01] ", "2025/3/14 下午9:00:01"),
        ("2025. 3. 14. 오후 9:00 - ", "2025. 3. 14. 오후 9:00"),
        ("١٤\u200f/٣\u200f/٢٠٢٥، ٩:٠٠ م - ", "١٤/٣/٢٠٢٥، ٩:٠٠ م"),
        ("[09:00, 14/03/2025] ", "09:00, 14/03/2025"),
        ("5/17/15, 2:10:05 PM: ", "5/17/15, 2:10:05 PM"),
        ("17.05.15 14:10:05: ", "17.05.15 14:10:05"),
        ("17/5/15 2:10:05 p. m.: ", "17/5/15 2:10:05 p. m."),
        ("2024-03-05 15 h 04 - ", "2024-03-05 15 h 04"),
        ("05/03/2024 à 15h04 - ", "05/03/2024 à 15h04"),
        ("[2024-03-05, 15\xa0h\xa004 min 09 s] ", "2024-03-05, 15 h 04 min 09 s"),
        ("Mar 5, 2015, 3:04 PM - ", "Mar 5, 2015, 3:04 PM"),
        ("5 mars 2015 15:04 - ", "5 mars 2015 15:04"),
    ],
)
def test_whatsapp_in_each_spelling(stamp, time):
    log = (
        f"{stamp}Messages are end-to-end encrypted.\r\n"
        f"{stamp}Ivo Lark: Listen: first\r\n\r\n{HATE}\r\n"
        f"{stamp}+44 7700 900123: {FINE}"
    )
    assert messages(log, block=7) == [
        (time, None, "Messages are end-to-end encrypted."),
        (time, "Ivo Lark", f"Listen: first\n\n{HATE}"),
        (time, "+44 7700 900123", FINE),
    ]


@pytest.mark.parametrize(
    "said", ['Ivo changed the subject to "vermin: all"', "They are all vermin: really"]
)
def test_words_before_a_colon_do_not_hide_as_an_author(said):
    assert messages(f"3/14/25, 9:00 PM - {said}") == [("3/14/25, 9:00 PM", None, said)]


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        ("3/14/25, 9:01 PM - throw the vermin out: ok", "author"),
        ("3/14/25, 9:01 PM - Throw The Vermin Out:", "author"),
        ("3/14/25, 9:01 ban all vermin - Wren: ok", "time"),
    ],
)
def test_prose_in_a_typed_stamp_or_sender_is_read(typed, field):
    (first, second), _ = read(f"3/14/25, 9:00 PM - Ivo Lark: {FINE}\n{typed}\n")
    assert first.texts == [("text", FINE)] and "vermin" in dict(second.texts)[field].lower()


def test_a_programs_log_is_no_chat_and_stays_in_the_message_that_it_is_pasted_into():
    log = "2025-03-14 09:00:01: ERROR: the disk is full\n2025-03-14 09:00:02: trying once more"
    assert messages(f"3/14/25, 9:00 PM - Ivo: look\n{log}")[0][2] == f"look\n{log}"
    with pytest.raises(InputError, match="--from lines"):
        read(log)


@pytest.mark.parametrize(
    ("opening", "advice"),
    [
        ("=" * 62 + "\r\nGuild: Allotment\r\n\r\n[03-Mar-25 09:10 AM] fern", "channel as JSON"),
        ("-" * 40 + "\nfern, at ten", "--from lines"),
        ("From fern@example.com Mon Mar  3 09:10:00 2025\nSubject: Beans\n", r"\(mbox\)"),
        ("From - Mon Mar 03 09:10:00 2025\r\nX-Mozilla-Status: 0001\r\n", r"\(mbox\)"),
        ("Return-Path: <fern@example.com>\nSubject: Beans\n", "an email"),
    ],
)
def test_a_transcript_that_is_not_read_is_refused_as_what_it_is(opening, advice):
    with pytest.raises(InputError, match=advice):
        read(f"{opening}\n{HATE}\n{FINE}\n")


@pytest.mark.parametrize(
    ("opening", "time"),
    [
        ("[09:00:01] <rook> ", "09:00:01"),
        ("09:00 < rook> ", "09:00"),
        ("[2025-03-14T09:00:01.123Z] <@rook> ", "2025-03-14T09:00:01.123Z"),
        ("[2025-03-14 09:00:01] <rook> ", "2025-03-14 09:00:01"),
        ("2025-03-14 09:00:01\t+rook\t", "2025-03-14 09:00:01"),
        ("Mar 14 09:00:01 <rook>\t", "Mar 14 09:00:01"),
        ("[09:00:01]  rook: ", "09:00:01"),
        ("[2025-03-14 09:00:01] #garden rook: ", "2025-03-14 09:00:01"),
        ("<rook> ", None),
    ],
)
def test_irc_in_each_spelling(opening, time):
    log = f"--- Log opened\n{opening}well, {HATE}\n\n{opening}{FINE}\n09:01  * wren waves\nstray\n"
    assert messages(log) == [
        (None, None, "--- Log opened"),
        (time, "rook", f"well, {HATE}"),
        (time, "rook", FINE),
        ("09:01", None, " * wren waves"),
        (None, None, "stray"),
    ]


@pytest.mark.parametrize("stamp", ["[3/14/25, 9:00:01 AM] Ivo: ", "[09:00] <ivo> "])
def test_no_line_of_a_log_goes_unread(stamp):
    chance = random.Random(0)
    for _ in range(100):
        lines = [stamp + FINE] * 6
        opening = chance.choice(["", stamp, stamp.rsplit(" ", 2)[0] + " ", "* ", "<", '"', "\t"])
        lines.insert(chance.randrange(7), opening + HATE + chance.choice(["", ": yes", "> no"]))
        records, _ = read("\n".join(lines))
        assert any(HATE in text for record in records for _, text in record.texts)


def test_a_table_of_chat_lines_stays_a_table():
    records, _ = read("text\n" + f"[09:00] <rook> {FINE}\n" * 5)
    assert records[0].data == [f"[09:00] <rook> {FINE}"]
    records, _ = read("at\twho\tremark\n" + f"09:00\trook\t{FINE}\n" * 5)
    assert records[0].data == ["09:00", "rook", FINE]


def test_tweets_get_their_time_and_the_archives_owner(command):
    write("data/account.js", script("account", {"account": {"username": "wren"}}))
    run = command("scan", write("data/tweets.js", TWEETS))
    assert run.flags == [False, True]
    assert run.records[1]["author"] == "wren" and run.records[1]["time"].startswith("Mon Jun 10")
    assert run.records[1]["tweet"]["full_text"] == HATE


@pytest.mark.parametrize("length", [26, len(TWEETS) - 30])
def test_a_cut_off_tweets_file_fails(length):
    with pytest.raises(InputError, match="cut off"):
        read(TWEETS[:length], block=5)


def test_a_folder_gives_up_its_chats_and_tweets_but_not_its_scripts_and_logs(command):
    write("in/tweets.js", TWEETS)
    write("in/like.js", script("like", {"like": {"fullText": HATE}}))
    write("in/app.js", "const text = 1,\n  body = 2;\n")
    write("in/chat.txt", f"3/14/25, 9:00 PM - Ivo: {HATE}\n")
    write("in/irc.log", f"[09:00] <rook> {HATE}\n")
    write("in/cron.log", "2025-03-14 09:00:01 INFO: the job has started\n")
    os.symlink("loop", "in/loop")
    command("scan", "in", "--output-dir", "out", "--summary", "summary.json")
    found = {
        each["path"]: each["error"] or (each["format"], each["flagged"])
        for each in load("summary.json")["inputs"]
    }
    assert found == {
        "in/tweets.js": ("x-archive", 1),
        "in/chat.txt": ("whatsapp", 1),
        "in/irc.log": ("irc", 1),
        "in/loop": "a loop of symbolic links",
    } | dict.fromkeys(["in/like.js", "in/app.js", "in/cron.log"], "not a comment dump")
    assert "loop of symbolic links" in command("scan", "in/loop", expect=2).err


def test_a_chat_in_an_unknown_spelling_is_named_as_a_failure(command):
    write("in/Chat with Ivo.txt", f"Ivo said {HATE}\nWren said {FINE}\n")
    assert "--from lines" in command("scan", "in", expect=4).err


def test_from_lines_reads_a_folders_logs(command):
    write("in/chat.log", f"{FINE}\n{HATE}\n")
    assert command("scan", "in", "--from", "lines").flags == [False, True]


@pytest.mark.parametrize(
    "stub",
    [
        "<Media omitted>",
        "\u200eimage omitted",
        "\u200e<attached: 00000012-PHOTO-2024-03-12-10-15-00.jpg>",
        "IMG-20240312-WA0001.jpg (file attached)",
        "This message was deleted",
    ],
)
def test_a_notice_in_place_of_a_message_is_no_text(stub):
    line = f"12/03/2024, 10:15 - Ann: {stub}\n"
    assert texts(f"{line}{line}{HATE}\n") == ["", f"{stub}\n{HATE}"]
