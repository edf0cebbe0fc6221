"""`--seen`: the same message in two chats is two, and each stays seen in the next export."""

import json
import shutil
import zipfile

import pytest
from helpers import DATA, FINE, jsonl, parse_jsonl, write

from hatefilter.formats.envelope import chat_of_log
from hatefilter.records import limits

MESSAGE = {"id": 7, "date": "2026-03-01T10:00:00", "from": "ann", "text": FINE}
WITHOUT_ID = {"sender_name": "ann", "timestamp_ms": 1772359200000, "content": FINE}
SLACK = {"type": "message", "user": "U1", "ts": "1772359200.000100", "text": FINE}
WHATSAPP = f"01/03/2026, 10:00 - Ann: {FINE}\n"
IRC = f"[10:00:00] <ann> {FINE}\n"
DISCORD_CSV = f"AuthorID,Author,Date,Content\n9,ann,2026-03-01T10:00:00,{FINE}\n"


@pytest.fixture
def count_new(command):
    return lambda *inputs: len(
        command("scan", *inputs, "--seen", "seen.db", "--to", "jsonl").records
    )


@pytest.fixture(params=["whole", "streamed"])
def either_size(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(limits, "RECORD_BYTES", 150)


def document(value):
    return write("result.json", json.dumps(value, indent=1))


def telegram(chat, name="Garden"):
    return {"name": name, "type": "private_supergroup", "id": chat, "messages": [MESSAGE]}


def discord(chat, name="general"):
    return {"guild": {"id": "1"}, "channel": {"id": chat, "name": name}, "messages": [MESSAGE]}


def post(chat, name="Garden"):
    return {"id": chat, "title": name, "comments": [MESSAGE]}


@pytest.mark.parametrize("export", [telegram, discord, post])
def test_an_envelopes_id_tells_chats_apart_whatever_they_are_called(count_new, either_size, export):
    assert count_new(document(export(1))) == count_new(document(export(2))) == 1
    assert count_new(document(export(2, "Kitchen"))) == count_new(document(export(1))) == 0


def test_an_envelopes_name_does_where_it_has_no_id(count_new, either_size):
    def count(name, copies):
        return count_new(document({"name": name, "messages": [WITHOUT_ID] * copies}))

    assert [count("a", 1), count("b", 2), count("a", 2), count("b", 2)] == [1, 2, 1, 0]


@pytest.mark.parametrize("options", [(), ("--records", "chats.list[].messages")])
def test_a_chat_is_the_same_alone_and_in_an_accounts_export(count_new, either_size, options):
    assert count_new(document(telegram(2))) == 1
    account = {"about": "", "chats": {"list": [telegram(chat) for chat in (1, 2, 3)]}}
    assert count_new(document(account), *options) == 2
    assert count_new(write("chats.jsonl", jsonl(telegram(3), telegram(4), telegram(1)))) == 1


def test_records_with_several_texts_keep_their_chat(count_new):
    message = MESSAGE | {"caption": "The first ones from the greenhouse this year."}
    chats = [{"id": chat, "messages": [message]} for chat in (1, 2)]
    assert count_new(document(chats)) == 2


def test_a_pages_own_id_and_name_are_no_chat(count_new, either_size):
    pages = [{"id": f"request-{at}", "name": f"run {at}", "data": [MESSAGE]} for at in (1, 2)]
    assert [count_new(document(page)) for page in pages] == [1, 0]


@pytest.mark.parametrize("is_bare_first", [True, False])
def test_a_message_stays_seen_in_a_format_that_names_no_chat(count_new, is_bare_first):
    table = write("bare.csv", f"{','.join(MESSAGE)}\n{','.join(map(str, MESSAGE.values()))}\n")
    inputs = [document(telegram(1)), table]
    assert [count_new(each) for each in inputs[:: -1 if is_bare_first else 1]] == [1, 0]
    assert count_new(document(telegram(2))) == 1


@pytest.mark.parametrize(
    ("content", "pattern", "later"),
    [
        (WHATSAPP, "WhatsApp Chat with {}.txt", "new/WhatsApp Chat with {} (1).txt"),
        (WHATSAPP, "WhatsApp Chat - {}/_chat.txt", "{} 2026-03-02.txt"),
        (IRC, "#{}/2026-03-01.log", "#{}_20260301.log"),
        (json.dumps([SLACK]), "export/{}/2026-03-01.json", "export (1)/{}/2026-03-01.json"),
        (DISCORD_CSV, "Club - general [80000000000000000{}].csv", "a [80000000000000000{}] 2.csv"),
    ],
    ids=["android", "iphone", "irc", "slack", "discord"],
)
def test_a_files_name_tells_chats_apart(count_new, content, pattern, later):
    assert count_new(*(write(pattern.format(chat), content) for chat in (1, 2))) == 2
    with zipfile.ZipFile("later.zip", "w") as archive:
        for chat in (3, 2, 1):
            archive.writestr(later.format(chat), content)
    assert count_new("later.zip") == 1
    assert count_new(write(later.format(3), content)) == 0


def test_other_dumps_are_the_same_in_any_folder(count_new):
    content = json.dumps([{"ts": 1772359200, "text": FINE}])
    assert count_new(*(write(f"{folder}/2026-03-01.json", content) for folder in "ab")) == 1


@pytest.mark.parametrize(
    ("name", "chat"),
    [
        ("WhatsApp Chat with Ann (12).txt.gz", "ann"),
        ("WhatsApp Chat with Ann - Copy (2).txt", "ann"),
        ("2026-03-02T0300_WhatsApp_Chat_with_Ann.txt", "ann"),
        ("WhatsApp Chat with Ann (02.03.2026).txt", "ann"),
        ("WhatsApp Chat with Ann 2 March 2026.txt", "ann"),
        ("WhatsApp Chat - Ann (1).zip/_chat.txt", "ann"),
        ("WhatsApp Chat with Class 5.txt", "class 5"),
        ("WhatsApp Chat with Class of 2026.txt", "class of 2026"),
        ("WhatsApp Chat with +1 (202) 555-0101.txt", "+1 (202) 555 0101"),
        ("WhatsApp Chat with +7 900 555-01-02.txt", "+7 900 555 01 02"),
        ("WhatsApp Chat with +7 900 12-01-02.txt", "+7 900 12 01 02"),
        ("WhatsApp Chat with 🌱.txt", "🌱"),
        ("2026-03-02/chat.txt", None),
        ("-", None),
        ("/dev/fd/63", None),
    ],
)
def test_what_counts_of_a_logs_name(name, chat):
    assert chat_of_log(name) == chat


def test_telethons_peer_tells_chats_apart_however_it_is_written(count_new):
    peers = [{"_": "PeerChannel", "channel_id": 1}, {"_": "PeerUser", "user_id": 2}]
    assert count_new(write("a.jsonl", jsonl(*(MESSAGE | {"peer_id": each} for each in peers)))) == 2
    spellings = [
        {"peer_id._": "PeerChannel", "peer_id.channel_id": "1.0"},
        {"peer_id": "PeerUser(user_id=2)"},
        {"peer_id": 2},
    ]
    assert count_new(write("b.jsonl", jsonl(*(MESSAGE | each for each in spellings)))) == 0


def test_what_version_1_holds_stays_seen_in_the_first_chat_that_has_it(count_new):
    shutil.copy(DATA / "seen_version_1" / "seen.db", "seen.db")
    messages = parse_jsonl((DATA / "seen_version_1" / "export.jsonl").read_bytes())
    found = [count_new(document({"id": chat, "messages": messages})) for chat in (1, 2, 1, 2)]
    assert found == [0, len(messages), 0, 0]


def lines_of(said):
    """`a1` is what Ann says at 10:01, `b2` what Bo says at 10:02, and `*3` an event."""
    names = {"a": "Ann", "b": "Bo", "c": "Cy", "*": None}
    return [(f"10:0{minute}", names[who], f"{FINE} {who}{minute}") for who, minute in said.split()]


def whatsapp(said):
    return "".join(
        f"01/03/2026, {time} - {f'{name}: ' if name else ''}{text}\n"
        for time, name, text in lines_of(said)
    )


def irc(said):
    return "".join(
        f"[{time}] {f'<{name}>' if name else '***'} {text}\n" for time, name, text in lines_of(said)
    )


def named_envelope(said, name="Garden"):
    messages = [{"from": name, "date": time, "text": text} for time, name, text in lines_of(said)]
    return json.dumps({"name": name, "messages": messages})


@pytest.fixture
def said_anew(command):
    def said(name, content):
        with open(write("piped" if name == "-" else name, content)) as file:
            name = f"/dev/fd/{file.fileno()}" if name == "-" else name  # as nameless as stdin
            run = command("scan", name, "--seen", "seen.db", "--to", "jsonl")
        return " ".join(each["text"][-2:] for each in run.records)

    return said


@pytest.mark.parametrize(
    ("name", "export"),
    [("-", whatsapp), ("#garden.log", irc), ("chat.json", named_envelope)],
    ids=["stdin", "log", "envelope"],
)
@pytest.mark.parametrize(
    ("first", "second", "new"),
    [
        # Two chats, or two days, that share some messages.
        ("b1 a2 b3", "c1 a2 c3", "c1 a2 c3"),
        ("b1 a2 a3 a4", "c1 a2 a3 a4", "c1 a2 a3 a4"),
        ("a1 a2 b3", "a1 a2 c3", "a1 a2 c3"),
        ("a1 a2", "a1 a3", "a1 a3"),
        ("b1 a2", "a2", "a2"),
        # One chat: grown, shorter, cut at its start, grown there, and with a message deleted.
        ("a1", "a1 a2 b3", "a2 b3"),
        ("a1 b2 b3 c4", "a1 b2", ""),
        ("a1 b2 b3 c4", "b3 c4 a5", "a5"),
        ("a3 b2 a1", "a4 a3 b2 a1", "a4"),
        ("a1 b2 c3 a4 b5", "a1 b2 a4 b5 c6", "c6"),
    ],
)
def test_a_message_without_an_id_is_known_by_those_around_it(
    said_anew, name, export, first, second, new
):
    found = [said_anew(name, export(said)) for said in (first, second, first, second)]
    assert found == [first, new, "", ""]


def test_an_event_is_no_second_speaker(said_anew):
    for said in ("b1 *2 a3 *4", "c1 *2 a3 *4"):
        assert said_anew("-", irc(said)) == said


def test_chats_that_open_alike_each_grow_on_their_own(said_anew):
    logs = ["a1 b2", "a1 c2", "a1 c3", "a1 c2 a4", "a1 b2 a4", "a1 c3"]
    assert [said_anew("-", irc(said)) for said in logs] == [*logs[:3], "a4", "a4", ""]


def test_a_log_is_the_same_on_stdin_and_however_it_is_cut(said_anew, monkeypatch):
    assert said_anew("#garden/2026-03-01.log", irc("a1 a2 b3 c4"))
    assert said_anew("-", irc("a1 a2 b3 c4 c5")) == "c5"
    monkeypatch.setattr("hatefilter.records.batch.BATCH_RECORDS", 1)
    assert said_anew("#garden/2026-03-01.log", irc("a1 a2 b3 c4 c5 a6")) == "a6"


def test_a_name_that_looks_like_an_id_is_still_a_name(said_anew):
    for said in ("b1 a2 b3", "c1 a2 c3"):
        assert said_anew("a.json", named_envelope(said, "team1")) == said


def test_messengers_thread_is_the_same_when_renamed_or_archived(count_new):
    paths = ["inbox/ann_10155001", "inbox/ann_10155002", "archived_threads/annlee_10155001"]
    threads = [{"messages": [WITHOUT_ID], "title": "Ann", "thread_path": each} for each in paths]
    assert [count_new(document(thread)) for thread in threads] == [1, 1, 0]


def test_jsonl_with_a_logs_fields_is_the_same_on_stdin(said_anew):
    rows = (dict(zip(("time", "author", "text"), each, strict=True)) for each in lines_of("a1 b2"))
    content = jsonl(*rows)
    assert [said_anew(name, content) for name in ("a.jsonl", "-")] == ["a1 b2", ""]


@pytest.mark.parametrize("chat", [5, "garden"])
def test_an_envelope_with_an_id_may_change_its_order(said_anew, chat):
    def export(said):
        return json.dumps(json.loads(named_envelope(said)) | {"id": chat})

    assert [said_anew("a.json", export(said)) for said in ("a1 b2", "b2 c3 a1")] == ["a1 b2", "c3"]


@pytest.mark.parametrize(
    "name", ["#a/2026-03-0{}.log", "#a_0{}.03.2026.log", "2026-03-0{}/#a.log", "#a/2026/0{}/01.log"]
)
def test_a_clock_time_is_of_the_day_in_the_logs_name(count_new, name):
    logs = [write(name.format(day), irc("a1 b2")) for day in (1, 2)]
    assert [count_new(log) for log in logs * 2] == [2, 2, 0, 0]


def test_a_day_that_the_log_states_outranks_its_name(count_new):
    days = [f"--- Day changed Mar 0{day} 2026\n{irc('a1 b2')}" for day in (1, 2, 3)]
    assert [count_new(write("#a.log", day)) for day in days[:2]] == [3, 3]
    assert count_new(write("#a 2026-03-04.log", "".join(days))) == 3
