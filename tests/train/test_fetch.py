"""`python -m train fetch` against a local server, with invented rows in each published layout."""

import gzip
import hashlib
import io
import json
import os
import pickle
import re
import sys
import tarfile
from pathlib import Path

import polars as pl
import pytest
from helpers import ROOT, hatefilter, jsonl, parse_csv, write

from train.data import layouts
from train.data.catalogue import SOURCES, load_sources
from train.data.cleaning import clean_everyday_text, hashed_split, short_hash
from train.data.download import expand

VOTES = {"1": ["hatespeech", "hatespeech", "normal"], "2": ["hatespeech", "offensive", "offensive"]}
TARGETS = {"hatespeech": ["Elves", "Orcs"], "offensive": ["None"], "normal": ["Men"]}
POSTS = {
    key: {
        "post_tokens": [word],
        "annotators": [{"label": vote, "target": TARGETS[vote]} for vote in VOTES[key]],
    }
    for key, word in (("1", "bad"), ("2", "good"))
}
# Each gives the text "bad" the label 1, and "good" the label 0.
LAYOUTS = {
    "dynahate": 'text,label,split,target\nbad,hate,train,"elf, orc"\ngood,nothate,dev,none\n',
    "hatexplain": {"posts": json.dumps(POSTS), "divisions": '{"train": ["1"], "val": ["2"]}'},
    "measuring_hate_speech": "text,label\nbad,1\ngood,0\n",
    "gab_hate_corpus": "text\thd\tcv\tvo\nbad\t0\t1\t0\ngood\t0\t0\t1\n",
    "cad": "text\tlabels\nbad\tPersonDirectedAbuse,IdentityDirectedAbuse\ngood\tNeutral\n",
    "edos": "text,label_sexist,split\nbad,sexist,test\ngood,not sexist,train\n",
    "hatemoji_build": "text,label_gold\nbad,1\ngood,0\n",
    "civil_comments_spans": {
        "comments": "comment_id,comment_text\n1,bad\n2,good\n3,dropped\n",
        "annotations": "annotation,comment_id,all toxic\na,1,False\nb,2,False\nc,3,True\n",
        "spans": "annotation,type\na,Identity based Attack\nb,Insult\nc,Insult\n",
    },
    "davidson": ",class,tweet\n0,0,bad\n1,1,good\n",
    "goemotions": "good\t27\tabc\n",
    "wiki_talk_nontoxic": "text,label\ngood,0\ndropped,1\n",
    "identity_harmless": "template,toxicity,phrase\na,nontoxic,good\na,toxic,dropped\n",
}


def fetch(*names, expect=0):
    paths = ["--sources", Path("sources.toml").absolute(), "--data", Path("data").absolute()]
    return hatefilter(
        "fetch", *names, *paths, command=[sys.executable, "-m", "train"], cwd=ROOT, expect=expect
    )


def local_sources(home):
    shipped = "".join(path.read_text(encoding="utf-8") for path in SOURCES)
    sources = load_sources(
        write("sources.toml", re.sub('home = "https://', f'home = "{home}', shipped))
    )
    assert all(source.home.startswith(home) for source in sources.values())
    return sources


def tar(files, compression):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def serve(home, sources, mocks):
    """A mock is a file's content, or such by table, or a function of the file's path."""
    archives = {}
    for name, mock in mocks.items():
        for table, files in sources[name].files.items():
            for file in expand(files):
                content = mock[table] if isinstance(mock, dict) else mock
                content = content(file) if callable(content) else content
                content = content.encode() if isinstance(content, str) else content
                if file.endswith(".parquet"):
                    pl.read_csv(content).write_parquet(packed := io.BytesIO())
                    content = packed.getvalue()
                address = sources[name].home.removeprefix(home) + file
                if "*" in file:
                    _, owner, repository, commit, path = address.split("/", 4)
                    files = archives.setdefault(f"{owner}/{repository}/tar.gz/{commit}", {})
                    files["top/" + re.sub(r"/\*$", "/7_1.txt", path).replace("*", "x")] = content
                else:
                    write(f"served/{address}", content)
    for address, files in archives.items():
        write(f"served/codeload.github.com/{address}", tar(files, "gz"))


def fetched(folder, name):
    return parse_csv(Path("data", folder, f"{name}.csv").read_bytes())


def own_sources(home, **fields):
    common = f'credit = ""\nlicence = ""\nhome = "{home}"\n'
    write("sources.toml", "".join(f"[{name}]\n{common}{own}\n" for name, own in fields.items()))


def test_every_published_layout_is_converted(home):
    sources = local_sources(home)
    converted = {name for name, source in sources.items() if source.query}
    assert converted == {*LAYOUTS, *HARMS, *EVERYDAY}
    serve(home, sources, LAYOUTS)
    run = fetch(*LAYOUTS)
    targets = {
        "dynahate": "elf|orc",
        "hatexplain": "Elves|Orcs",
        "edos": "women",
        "hatemoji_build": "",
    }
    for name in LAYOUTS:
        header, *rows = fetched(sources[name].folder, name)
        wanted = {("good", "0"), ("bad", "1")} if "bad" in str(LAYOUTS[name]) else {("good", "0")}
        assert header == ["text", "label", "split", *["target"] * (name in targets)], name
        assert {(text, label) for text, label, *_ in rows} == wanted, name
        assert {row[2] for row in rows} <= {"train", "dev", "test"}
        if name in targets:
            assert {row[0]: row[3] for row in rows} == {"bad": targets[name], "good": ""}
    assert re.findall(r"(\w+): no targets", run.err) == ["hatemoji_build"]


def instances(text, output):
    return json.dumps({"Instances": [{"input": text, "output": [output]}]})


JIGSAW = "toxic,severe_toxic,obscene,threat,insult,identity_hate\n"
TURN = {"text": "turn", "offense_label": "Offensive", "offense_targets": ["women", "gay folks"]}
# The mock, and the rows that it must give. "?" stands for the split by hash.
HARMS = {
    "jigsaw_2018": (
        {
            "labels": JIGSAW + "0,0,0,0,0,0\n1,0,0,1,1,0\n1,0,0,1,0,1\n",
            # There is one insult, so two texts for it cannot be placed.
            "positives": lambda file: (
                "comment_text\n" + ("second\nthird\n" if "threat_" in file else "one\ntoo many\n")
            ),
            "opening": "comment_text\nfirst\n" + '""\n' * 9999,
            "labelled": f"comment_text,{JIGSAW}copied,1,0,1,0,0,0\n",
            "test": "held out,1\n",
        },
        [
            "first,train,0,0,0,0,0,,",
            "second,train,0,1,1,1,0,,",
            "third,train,1,1,0,1,0,,",
            "copied,train,0,1,0,0,1,,",
            "held out,test,,1,,,,,",
        ],
    ),
    "civil_comments": (
        {
            "shares": "text,toxicity,identity_attack,insult,threat,obscene,sexual_explicit\n"
            "shared,0.0,0.16667,0.2,0.3,0.4,0.5\n",
            "tasks": lambda file: instances(
                "Comment: task", "Yes" if re.search("task32[25]", file) else "Non-rude"
            ),
            "examples": "example,label\nshared,toxic\nexample,not toxic\n",
            "sorted": lambda file: "text\nkind\n" if "safe" in file else "text\nrude\n",
        },
        [
            "shared,?,0.167,0,0.2,0.3,0.4,0.5,",
            "task,?,1,0,0,1,0,0,",
            "example,?,,0,,,,,",
            "kind,?,,0,,,,,",
            "rude,?,,1,,,,,",
        ],
    ),
    "toxic_spans": (
        {
            "comments": "comment_id,comment_text\n1,twice\n2,once\n",
            "annotations": "annotation,comment_id\na,1\nb,1\nc,2\nd,2\n",
            "spans": "annotation,type\na,Insult\nb,Insult\nb,Threat\nc,Insult\n",
        },
        ["twice,?,0,1,1,0.5,0,,", "once,?,,1,,,,,"],
    ),
    "mhs_violence": ("text,label\nrated,3.0\nrated,2.0\n", ["rated,?,,,,0.5,,,"]),
    "convabuse": (
        lambda file: (
            "user,is_abuse,racist,sexist,homophobic,transphobic,ableist,sex_harassment\n"
            + "bot,-2,0,1,0,0,0,0\nbot,1,0,0,0,0,0,0\n" * ("valid" in file)
        ),
        ["bot,dev,0.5,0.5,,,,0,gender"],
    ),
    "social_bias_frames": (
        {
            "dev": "post,offensiveYN,sexYN,targetCategory,targetMinority\n"
            "joke,1.0,0.0,culture,muslim folks\njoke,0.5,,,\n",
            "task": instances("asked", "Yes"),
        },
        ["joke,dev,0.5,0.75,,,,0,religion", "asked,?,,1,,,,,"],
    ),
    "toxichat": (
        jsonl({"reddit_thread": [TURN]}, {"reddit_thread": []}),
        ["turn,train,,1,,,,,gender|sexuality"],
    ),
    "stormfront": (
        {"labels": "id,label\n7_1,hate\n", "texts": "sentence\n", "sampled": "sentence\n"},
        ["sentence,test,1,,,,,,"],
    ),
    "online_misogyny": (
        "body,level_1,level_2,level_3,split\nposted,Misogynistic,a_personal_attack,,test\n",
        ["posted,test,1,,1,,,,gender"],
    ),
    "isca_antisemitism": ("Text,Biased\ntweet,1\ntweet,0\n", ["tweet,?,0.5,,,,,,religion"]),
    "wiki_identity_sentences": (
        f"comment\tsplit\narticle\tdev\n{'long ' * 401}\tdev\nKnown\tdev\n",
        ["article,dev,0,0,,,,,"],
    ),
}


def test_every_harms_layout_is_converted(home):
    serve(home, local_sources(home), {name: mock for name, (mock, _) in HARMS.items()})
    write("data/train/old.csv", "text,label,split\nknown,0,test\n")
    assert "toxichat: 1 rows, where the bundled model's copy has 4,248" in fetch(*HARMS).err
    for name, (_, wanted) in HARMS.items():
        header, *rows = map(",".join, fetched("harms", name))
        assert header == "text,split,hate,toxic,insult,threat,obscene,sexual,target"
        assert set(rows) == {row.replace("?", hashed_split(row.split(",")[0])) for row in wanted}, (
            name
        )


def columns(header, row="TALK"):
    return f"{header}\n{row}\n"


CHAT = "@id=1 :ann!ann@host PRIVMSG #room :TALK\r\n:ann JOIN #room\r\n"
CASSETTE = json.dumps({"body": "a=b", "response": json.dumps({"data": [{"body": "TALK"}]})})
# Each holds the one comment TALK.
EVERYDAY = {
    "twitter_us_election_2020": columns("Tweet"),
    "twitter_atheism_feminism_abortion": columns("text", "TALK #SemST"),
    "reddit_israel_palestine_a": columns("self_text"),
    "reddit_israel_palestine_b": columns("self_text"),
    "reddit_suspicious_accounts": columns("body", "TALK\n[deleted]"),
    "reddit_us_parties": lambda file: columns("title" if "posts" in file else "text"),
    "reddit_trump_campus": columns("content"),
    "reddit_political_threads": columns("comment_1,comment_2", ",TALK"),
    "nyt_room_for_debate": columns("id\ttext", "1\tTALK"),
    "reddit_changemyview": {"threads": '{"body": "TALK"}\n{}', "titles": "1\tTALK\n"},
    "debate_portals": columns("id\targument", "1\tTALK"),
    "debate_forums": "TALK",
    "youtube_general": "TALK",
    "polis_statements": columns("comment-body"),
    "twitter_2021_mixed": jsonl({"data": [{"text": "TALK"}]}, {}).decode(),
    **{
        f"reddit_top_{topic}": columns("title,selftext", f"TALK,{'long ' * 140}")
        for topic in ("identity", "world", "us_politics", "games_chess", "hobbies")
    },
    "twitch_chat_a": CHAT,
    "twitch_chat_b": CHAT,
    "twitch_chat_c": json.dumps({"any": CHAT.splitlines()}),
    "twitch_copypasta": "TALK\n\n",
    "discord_diplomacy": '{"messages": ["TALK"]}',
    "game_chat_avalon": '{"any": {"1": {"msg": "TALK"}}}',
    "gitter_freecodecamp": "1\t2\t3\t4\t5\t6\tTALK\n",
    "reddit_all_a": CASSETTE,
    "reddit_all_b": CASSETTE,
    "twitter_2013_sample": columns("id, tweet", "1,TALK"),
    "twitter_boxing": columns("text"),
    "twitter_trump_2017": columns("text"),
    "twitter_broad": jsonl("TALK", "[deleted] \ud83d").decode(),
    "twitter_sarcasm": lambda file: columns("tweet" if "train" in file else "text"),
    "twitter_conversations": "TALK\n",
    "bluesky_news": columns("text"),
}


class Trap:
    def __reduce__(self):
        return os.mkdir, (os.path.abspath("sprung"),)


def packed_as(file, text):
    if file.endswith(".pickle"):
        return pickle.dumps({"texts": [text], "other": Trap()}, protocol=2)
    if file.endswith(".tar.bz2"):
        return tar({"thread.json": text.encode()}, "bz2")
    return gzip.compress(text.encode()) if file.endswith(".gz") else text


def test_every_everyday_layout_is_converted(home):
    def mock_of(name, table):
        mock = EVERYDAY[name][table] if isinstance(EVERYDAY[name], dict) else EVERYDAY[name]
        return lambda file: packed_as(
            file, (mock(file) if callable(mock) else mock).replace("TALK", f"{name} :) é")
        )

    sources = local_sources(home)
    serve(
        home,
        sources,
        {name: {table: mock_of(name, table) for table in sources[name].files} for name in EVERYDAY},
    )
    fetch(*EVERYDAY)
    for name in EVERYDAY:
        text = f"{name} :) é"
        assert fetched("everyday", name) == [["text", "split"], [text, hashed_split(text)]]
    assert not Path("sprung").exists()


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        (" RT @a_b-c: ask /u/some-one\r\nor u/other ", "RT @user: ask @user\nor @user"),
        ("[see](http://www.site.org/a?b=c). site.com/x", "[see](https://www.site.org). site.com"),
        ("a.b@mail.org, 10.1.2.3, (202) 555-0199", "name@example.com, 192.0.2.1, 555-0100"),
        ("you &amp; me,  and/or menu/list", "you &amp; me,  and/or menu/list"),
    ],
)
def test_everyday_cleaning(text, cleaned):
    assert clean_everyday_text(text) == cleaned == clean_everyday_text(cleaned)


def test_an_everyday_sample_keeps_labelled_texts_and_drops_repeats(monkeypatch):
    labels = write("labels.csv", f"hash,label\n{short_hash('@user Talk 7')},harmless\n")
    monkeypatch.setattr(layouts, "EVERYDAY_LABELS", labels)
    dropped = ["known", "x" * 1501, "Привет всем", "I am a bot", "@only", None]
    rows = [(text,) for text in [*(f"talk {n}" for n in range(50)), "@ann Talk 7", *dropped]]
    assert len(layouts.everyday_records(rows, {"known"}, None)) == 50
    sample = layouts.everyday_records(rows, {"known"}, 3)
    assert len(sample) == 3 and sample[0]["text"] == "@user Talk 7"
    assert sample == layouts.everyday_records(rows[::-1], {"known"}, 3)


def test_sources_to_make_by_hand_are_named_until_they_are_there(home):
    local_sources(home)
    write("data/everyday/irc_ubuntu.csv", "text,split\n")
    run = fetch("holistic_bias", "irc_ubuntu")
    assert "eval/holistic_bias.csv by hand" in run.err and "ResponsibleNLP" in run.err
    assert "left to be made by hand: holistic_bias." in run.err


def test_each_surprise_is_explained_and_leaves_no_file(home):
    write("served/a.csv", "text,share\nhello,7\n")
    write("served/codeload.github.com/o/r/tar.gz/c", tar({"top/deep/a.csv": b"text\nhi\n"}, "gz"))
    write("served/codeload.github.com/o/r/tar.gz/cut", tar({"top/a": os.urandom(9999)}, "gz")[:999])
    damaged = ("parquet", "pickle", "txt.gz", "tar.bz2", "json")
    cases = {
        "column": ("a.csv", "SELECT body FROM a", "no such column"),
        "share": ("a.csv", "SELECT text, share AS hate FROM a", "from 0 to 1"),
        "split": ("a.csv", "SELECT text, share AS split FROM a", "train, dev or test"),
        "empty": ("a.csv", "SELECT text FROM a WHERE 0", "no new rows"),
        "elsewhere": ("*.csv", "SELECT 1", "only for files on GitHub"),
        "unmatched": ("raw.githubusercontent.com/o/r/c/*.csv", "SELECT 1", "holds no"),
        "cut": ("raw.githubusercontent.com/o/r/cut/*", "SELECT 1", "cannot get"),
    }
    for number, suffix in enumerate(damaged):
        write(f"served/b.{suffix}", "<html>moved</html>")
        cases[f"damaged{number}"] = (f"b.{suffix}", "SELECT json(json) FROM a", "layout")
    own_sources(
        home,
        **{
            name: f'folder = "harms"\nfiles.a = "{file}"\nquery = "{query}"'
            for name, (file, query, _) in cases.items()
        },
    )
    run = fetch(expect=4)
    for name, (*_, message) in cases.items():
        assert re.search(f"hatefilter: {name}: .*{message}", run.err), name
    assert not Path("data").exists()
    own_sources(home, bare="")
    assert "needs `files` or `by_hand`" in fetch(expect=2).err


def test_personal_details_go_and_one_failure_spares_the_rest(home):
    content = "text\nask @some_one at a.b@mail.org or https://site.org/x\n"
    write("served/a.csv", content)
    digest = hashlib.sha256(content.encode()).hexdigest()
    common = f'credit = ""\nlicence = ""\nhome = "{home}"\n'
    write(
        "sources.toml",
        f'[missing]\n{common}files.a = "nothing.csv"\n'
        f'[altered]\n{common}files.a = "a.csv"\nsha256.a = "00"\n'
        f'[pinned]\n{common}files.a = "a.csv"\nsha256.a = "{digest}"\n'
        f'[converted]\n{common}files.a = "a.csv"\nquery = "SELECT text, 0, NULL FROM a"\n',
    )
    run = fetch(expect=4)
    assert "404" in run.err and "SHA-256" in run.err
    assert sorted(path.name for path in Path("data/train").iterdir()) == [
        "converted.csv",
        "pinned.csv",
    ]
    text = "ask @user at user@example.com or https://example.com"
    assert parse_csv(Path("data/train/converted.csv").read_bytes())[1] == [
        text,
        "0",
        hashed_split(text),
    ]
