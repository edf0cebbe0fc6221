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
import zipfile
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from helpers import ROOT, hatefilter, jsonl, parse_csv, write

from hatefilter.errors import HatefilterError
from train.data import layouts
from train.data.catalogue import SOURCES, load_sources
from train.data.cleaning import clean_comment, hashed_split
from train.data.download import Original, expand
from train.data.fetch import fetch_all
from train.data.labels import LABELS, label_key, read_labels
from train.data.query import run_query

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
    "hatemoji_build": "text,label_gold,target\nbad,1,\"['elf', 'orc']\"\ngood,0,['none']\n",
    "civil_comments_spans": {
        "comments": "comment_id,comment_text\n1,bad\n2,good\n3,dropped\n",
        "annotations": "annotation,comment_id,all toxic\na,1,False\nb,2,False\nc,3,True\n",
        "spans": "annotation,type\na,Identity based Attack\nb,Insult\nc,Insult\n",
    },
    "davidson": ",class,tweet\n0,0,bad\n1,1,good\n",
    "goemotions": "good\t27\tabc\n",
    "wiki_talk_nontoxic": "text,label\ngood,0\ndropped,1\n",
    "identity_harmless": "template,toxicity,phrase\na,nontoxic,good\na,toxic,dropped\n"
    "name_adj,nontoxic,dropped\n",
}


def fetch(*names, expect=0):
    paths = ["--sources", Path("sources.toml").absolute(), "--data", Path("data").absolute()]
    return hatefilter(
        "fetch", *names, *paths, command=[sys.executable, "-m", "train"], cwd=ROOT, expect=expect
    )


def local_sources(home):
    shipped = "".join(path.read_text(encoding="utf-8") for path in SOURCES)
    shipped = re.sub("(?m)^checksum = .*", "", shipped)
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
                if file.endswith(".xlsx"):
                    book = openpyxl.Workbook()
                    for cells in parse_csv(content):
                        book.active.append(cells)
                    book.save(packed := io.BytesIO())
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
    assert converted == {*LAYOUTS, *HARMS, *COMMENTS, *CHECKS, *FOREIGN_CORPORA}
    serve(home, sources, LAYOUTS)
    run = fetch(*LAYOUTS)
    targets = {
        "dynahate": "elf|orc",
        "hatexplain": "Elves|Orcs",
        "edos": "women",
        "hatemoji_build": "elf|orc",
    }
    for name in LAYOUTS:
        header, *rows = fetched(sources[name].folder, name)
        wanted = {("good", "0"), ("bad", "1")} if "bad" in str(LAYOUTS[name]) else {("good", "0")}
        assert header == ["text", "label", "split", *["target"] * (name in targets)], name
        assert {(text, label) for text, label, *_ in rows} == wanted, name
        assert {row[2] for row in rows} <= {"train", "dev", "test"}
        if name in targets:
            assert {row[0]: row[3] for row in rows} == {"bad": targets[name], "good": ""}
    assert "no targets" not in run.err
    assert re.search(r"davidson: only 0 of its [\d,]+ labels found their text", run.err)


def instances(text, output):
    return json.dumps({"Instances": [{"input": text, "output": [output]}]})


JIGSAW = "toxic,severe_toxic,obscene,threat,insult,identity_hate\n"
# Three raters, of whom the second skipped the row. As published, a column's name recurs.
RATED = [f"Rater{rater}_{field}" for rater in (1, 2, 3) for field in range(17)]
RATED[2 * 17 + 11] = "Rater2_11"
RATINGS = [*"00010000000100000", *[""] * 17, *"10000000000000000"]
TURN = {
    "text": " Title: turn",
    "offense_label": "Offensive",
    "offense_targets": ["women", "gay folks"],
}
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
            "labelled": f'comment_text,{JIGSAW}"""\ncopied""",1,0,1,0,0,0\n',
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
            f"a,b,c,d,e,user,f,{','.join(RATED)}\n"
            + f"1,1,1,1,1,bot,1,{','.join(RATINGS)}\n" * ("valid" in file)
        ),
        ["bot,dev,0.5,0.5,,,,0,gender"],
    ),
    "social_bias_frames": (
        {
            "dev": "post,WorkerId,offensiveYN,sexYN,targetCategory,targetMinority\n"
            "joke,1,1.0,0.0,culture,muslim folks\njoke,1,1.0,0.0,gender,gay men\njoke,2,0.5,,,\n",
            "task": instances("asked", "Yes"),
        },
        ["joke,dev,0.5,0.75,,,,0,religion|sexuality", "asked,?,,1,,,,,"],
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
COMMENTS = {
    "twitter_us_election_2020": columns("Tweet"),
    "reddit_israel_palestine_a": columns("self_text"),
    "reddit_israel_palestine_b": columns("self_text"),
    "reddit_suspicious_accounts": columns("body", "TALK\n[deleted]"),
    "reddit_us_parties": lambda file: columns("title" if "posts" in file else "text"),
    "reddit_trump_campus": columns("content", "TALK\nGARBLED"),
    "reddit_political_threads": columns("comment_1,comment_2", ",TALK"),
    "reddit_changemyview": {"threads": '{"body": "TALK"}\n{}', "titles": "1\tTALK\n"},
    "debate_portals": columns("id\targument", "1\tTALK"),
    "polis_statements": columns("comment-body"),
    "twitter_2021_mixed": jsonl({"data": [{"text": "TALK"}]}, {}).decode() + '{"text": "cu',
    **{
        f"reddit_top_{topic}": columns("title,selftext", f"TALK,{'long ' * 140}")
        for topic in ("identity", "world", "us_politics", "games_chess", "hobbies")
    },
    "twitch_chat_a": CHAT,
    "twitch_chat_b": CHAT.replace("\r\n", "\0"),
    "twitch_chat_c": json.dumps({"any": [*CHAT.splitlines(), ":ann PRIVMSG #room [deleted]"]}),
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
    "4chan_pol_2025_a": '{"threads": [{"replies": [{"content": ">>123456789TALK"}]}]}',
    "youtube_immigration": columns("Comment Text"),
    "youtube_israel_hamas": columns("id,text,,", "1,TALK"),
    "reddit_israel_hamas": columns(",self_text", "1,GARBLED"),
    "youtube_israel_qatar": columns("content"),
    "youtube_covid_china": columns("Comment", "<b>TALK</b><br>&#32;"),
    "youtube_ukraine_news": columns("Comments"),
    "youtube_blm_lgbt": {"tabs": "TALK\tlabel\t\n", "semicolons": "text;label;\nTALK;label;\n"},
    "youtube_butler_gender": "1,Ann,TALK\n",
    "youtube_gorman": columns("description"),
    "facebook_india_news": "1,TALK,label\n",
    "reddit_gendercritical": columns("comments", "\"['TALK', '[removed]']\"\n['cut"),
    "twitter_immigration_2016": columns(
        "text,more", "b'RT @ann: BYTES',F,F\nb'cut\\xe2\\x80\\xa6',F,F"
    ),
    **dict.fromkeys(["youtube_gaza_news", "twitter_gaza"], columns("text")),
    **dict.fromkeys(
        ["youtube_ice_shooting", "reddit_mensrights", "reddit_twox", "reddit_askmen"],
        columns("body"),
    ),
    **dict.fromkeys(
        [
            "youtube_girlboss",
            "reddit_immigration",
            "reddit_conservative",
            "reddit_liberal_politics",
            "reddit_autism",
        ],
        columns("Comment"),
    ),
    "es_emoevent": columns("id\ttweet", "1\tHASHTAG TALK  URL"),
    "es_youtube_peru": columns("comentario"),
    **{f"{code}_umsab": "TALK http\n" for code in ("pt", "de", "fr", "it", "hi")},
    **dict.fromkeys(["pt_minas_gerais", "zh_weibo"], columns("Text")),
    **dict.fromkeys(["fr_election2017", "it_referendum2016"], columns("Tweet")),
    "nl_jensen": columns("body", "<em>TALK</em>"),
    "nl_party_tweets": columns("Tweet", "TALK (LINK)"),
    "pl_sejm_chat": "TALK",
    "ar_arsarcasm": columns("tweet", '"""TALK"""'),
    "hi_amazon": columns("content_hindi"),
    "zh_takeaway": columns("review"),
}


class Trap:
    def __reduce__(self):
        return open, (str(Path("sprung").absolute()), "w")


def packed_as(file, text):
    if file.endswith(".pkl"):
        authors = [f"Ann van der Berg {number}" for number in range(68_580)]
        return pickle.dumps([*authors, text, "too short", Trap()])
    if file.endswith(".tar.bz2"):
        return tar({"thread.json": text.encode()}, "bz2")
    return gzip.compress(text.encode()) if file.endswith(".gz") else text


def test_every_layout_of_comments_is_converted(home):
    def mock_of(name, table):
        mock = COMMENTS[name][table] if isinstance(COMMENTS[name], dict) else COMMENTS[name]
        return lambda file: packed_as(
            file,
            (mock(file) if callable(mock) else mock)
            .replace("TALK", f"{name} is :) é”")
            .replace("GARBLED", f"{name} is :) Ã©â€" + ("_x009d_" if "xlsx" in file else "\x9d"))
            .replace("BYTES", rf"{name} is :) \xc3\xa9\xe2\x80\x9d"),
        )

    sources = local_sources(home)
    serve(
        home,
        sources,
        {name: {table: mock_of(name, table) for table in sources[name].files} for name in COMMENTS},
    )
    fetch(*COMMENTS)
    for name in COMMENTS:
        text = f"{name} is :) é”"
        assert fetched(sources[name].folder, name) == [
            ["text", "split"],
            [text, hashed_split(text)],
        ]
    assert not Path("sprung").exists()


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


CASES = "\ncase ,hateful,plain_h,elves\ncase,hateful,plain_h,elves\n@kept,non-hateful,plain_nh,\n"
CHECKS = {
    **{
        f"hatecheck_{code}": "test_case,label_gold,functionality,target_ident" + CASES
        for code in ("es", "pt", "de", "fr", "it", "nl", "pl", "ar", "hi", "zh")
    },
    "hatecheck_hinglish": "test_case,label,functionality,target" + CASES,
}
MLMA = zipped(
    {
        f"mlma/{code}_dataset.csv": "tweet,sentiment,target,group\n"
        f"{code} bad @url,hateful,origin,elves\n"
        f"{code} rude,hateful,other,individual\n{code} good,normal,origin,elves\n"
        for code in ("fr", "ar", "en")
    }
)
# The mock, and the text, hate and toxic that it must give.
FOREIGN_CORPORA = {
    "pt_toldbr": (
        "text,homophobia,obscene,insult,racism,misogyny,xenophobia\n"
        "mau,0.0,0,0,2.0,0,0\nrude,1,0,3,0,0,0\nbom,0,0,0,0,0,0\nnÃ£o,0,0,0,0,0,0\n",
        ["mau,1,1", "rude,,1", "bom,0,0"],
    ),
    "pt_tupy": (
        "text,aggressive,hate,ageism,capacitism,lgbtphobia,racism,religious_intolerance,"
        "misogyny,xenophobia\nruim,0,1,0,0,0,1,0,0,0\nbobo,1,1,0,0,0,0,0,0,0\n",
        ["ruim,1,1", "bobo,0,1"],
    ),
    "de_gahd": (
        "text,label\nböse,1\ngut,0\nGut!,0\nstrittig,1\nStrittig,0\nCase,1\n",
        ["böse,1,1", "gut,0,"],
    ),
    **{
        f"{code}_mlma": (MLMA, [f"{code} bad,1,1", f"{code} rude,,1", f"{code} good,0,0"])
        for code in ("fr", "ar")
    },
    "fr_ftr": ("tweet,label\nmal,1\nFacho,1\nbien,0\n", ["mal,1,1", "Facho,,1", "bien,0,"]),
    "pl_troszynski": (
        'ocena,tekst\n3," <font color=\\"blue\\"> zły</font> <s> gt</s> , tak"\n2,nie\n0,dobry\n',
        ["zły , tak,1,1", "dobry,0,"],
    ),
    "ar_lhsab": ("Tweet\tClass\nسيئ\thate\nفظ\tabusive\n", ["سيئ,1,1", "فظ,0,1"]),
    "hi_thar": (
        "Comment,SubTask1\nbura,AntiReligion\naccha,Non-AntiReligion\n",
        ["bura,1,1", "accha,0,"],
    ),
    "zh_cold": ("label,fine-grained-label,TEXT\n1,2,坏\n1,1,笨\n", ["坏,1,1", "笨,0,1"]),
    "zh_swsr": ("comment_text,label\n差,1\n好,0\n", ["差,1,1", "好,0,"]),
}


def test_every_layout_of_other_languages_is_converted(home):
    mocks = CHECKS | {name: mock for name, (mock, _) in FOREIGN_CORPORA.items()}
    serve(home, local_sources(home), mocks)
    assert re.search(r"zh_cold: only 0 of its [\d,]+ labels", fetch(*mocks).err)
    for name in CHECKS:
        assert list(map(",".join, fetched("languages/eval", name))) == [
            "text,hate,functionality,target",
            "case,1,plain_h,elves",
            "@kept,0,plain_nh,",
        ]
    for name, (_, wanted) in FOREIGN_CORPORA.items():
        header, *rows = fetched("languages/train", name)
        assert header == ["text", "hate", "toxic", "split"]
        assert sorted(",".join(row[:3]) for row in rows) == sorted(wanted), name


def test_a_sample_of_a_foreign_corpus_keeps_labelled_and_hateful_rows():
    lines = ["text,hate", "bad,1", "@Ann van Dijk known,0", *(f"{text},0" for (text,) in TALK)]
    file = Original("rows", "a.csv", "\n".join(lines).encode())

    def kept(limit):
        rows = run_query(load_sources()["de_gahd"], "SELECT text, hate FROM rows", [file])
        records = layouts.language_records(rows, {"known"}, {label_key("known")}, limit)
        return [record["text"] for record in records]

    assert kept(1) == ["bad", "@user known"]
    assert len(kept(5)) == 5 and len(kept(None)) == 52


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        (" RT @a_b-c: ask /u/some-one\r\nor u/other ", "RT @user: ask @user\nor @user"),
        ("[see](http://www.site.org/a?b=c). site.com/x", "[see](https://www.site.org). site.com"),
        ("\u200b@@ann-1 yes", "@user yes"),
        ("by @ann.bsky.social. @bo.Yes", "by @user. @user.Yes"),
        ("a.b@mail.org, 10.1.2.3, (202) 555-0199", "name@example.com, 192.0.2.1, 555-0100"),
        ("you &amp; me,  and/or menu/list", "you &amp; me,  and/or menu/list"),
    ],
)
def test_cleaning_of_comments(text, cleaned):
    assert clean_comment(text) == cleaned == clean_comment(cleaned)


NOT_KEPT = ["known", "x" * 2001, "Привет всем", "I am a bot", "@only", "Sex education for kids"]
TALK = [(f"talk {'a' * number}",) for number in range(1, 51)]


def sample(rows, labelled, limit):
    records = layouts.comment_records(rows, {"known"}, set(map(label_key, labelled)), limit)
    return [record["text"] for record in records]


def test_a_sample_takes_labelled_comments_first_and_drops_repeats():
    rows = [*TALK, ("@ann Talk aa",), ("TALK AAA",), (None,), *zip(NOT_KEPT)]
    assert len(sample(rows, [], None)) == 50
    kept = sample(rows, ["talk aaaa"], 3)
    assert len(kept) == 3 and kept[0] == "talk aaaa"
    assert kept == sample(rows[::-1], ["talk aaaa"], 3)


def test_no_filter_or_limit_drops_a_labelled_text():
    texts = [text.replace("@only", "@user") for text in NOT_KEPT]
    assert sorted(sample([*TALK, *zip(texts)], texts, 1)) == sorted(texts)
    source = load_sources()["isca_antisemitism"]
    file = Original("rows", "a.csv", "\n".join(["text", *texts]).encode())
    rows = run_query(source, "SELECT text FROM rows", [file])
    records = layouts.harms_records(rows, {"known"}, set(map(label_key, texts)))
    assert [record["text"] for record in records] == texts


def test_a_label_says_where_a_name_of_several_words_ends():
    rows = [("@Ann van Dijk Fair point",), ("+Bo Li so true",), ("@Cy Well said",)]
    kept = sample(rows, ["@user Fair point", "@user so true"], None)
    assert set(kept) == {"@user Fair point", "@user so true", "@user Well said"}


def test_every_source_is_pinned_and_every_label_has_its_source():
    sources = load_sources()
    for name, source in sources.items():
        for file in expand([each for files in source.files.values() for each in expand(files)]):
            assert re.fullmatch("[0-9a-f]{40}", (source.home + file).split("/")[5]), name
    assert [name for name, source in sources.items() if not source.checksum] == ["goemotions"]
    for folder in (LABELS, LABELS / "languages"):
        assert set(read_labels(folder)["corpus"]) <= set(sources)


@pytest.mark.parametrize("name", ["hatexplain", "civil_comments_spans", *HARMS])
def test_no_join_scans_one_table_for_each_row_of_another(name):
    source, mock = load_sources()[name], HARMS[name][0] if name in HARMS else LAYOUTS[name]
    files = []
    for table, names in source.files.items():
        path = expand(names)[-1].replace("*", "7_1.txt")
        content = mock[table] if isinstance(mock, dict) else mock
        content = content("valid.csv") if callable(content) else content
        files.append(
            Original(table, path, content if isinstance(content, bytes) else content.encode())
        )
    plan = run_query(source, f"EXPLAIN QUERY PLAN {source.query}", files)
    loops = [parent for _, parent, _, step in plan if re.fullmatch(r"SCAN \S+", step)]
    assert loops and len(loops) == len(set(loops))


@pytest.mark.parametrize("query", ["", 'query = "SELECT line, 0, NULL FROM a"'])
def test_the_checksum_is_of_the_files_however_they_are_packed(home, query):
    # `git hash-object` of the files "hello\n" and "".
    ids = "ce013625030ba8dba906f756967f9e9ca394464a\ne69de29bb2d1d6434b8b29ae775ad8c2e48c5391\n"
    fields = f'files.a = "*.txt"\nchecksum = "{hashlib.sha256(ids.encode()).hexdigest()}"\n{query}'
    own_sources(f"{home}raw.githubusercontent.com/o/r/c/", pinned=fields)
    archive, target = "served/codeload.github.com/o/r/tar.gz/c", Path("data/train/pinned.csv")
    files = {"top/b.txt": b"", "top/other.md": b"ignored", "top/a.txt": b"hello\n"}
    for altered in ({"top/a.txt": b"hullo\n"}, {"top/c.txt": b"added"}):
        write(archive, tar(files | altered, "gz"))
        with pytest.raises(HatefilterError, match="pinned"):
            fetch_all([], Path("data"), Path("sources.toml"))
        assert not target.exists()
    write(archive, tar(files, "gz"))
    fetch_all([], Path("data"), Path("sources.toml"))
    assert "hello" in target.read_text()


def test_each_surprise_is_explained_and_leaves_no_file(home):
    write("served/a.csv", "text,share\nhello,7\n")
    write("served/codeload.github.com/o/r/tar.gz/c", tar({"top/deep/a.csv": b"text\nhi\n"}, "gz"))
    write("served/codeload.github.com/o/r/tar.gz/cut", tar({"top/a": os.urandom(9999)}, "gz")[:999])
    damaged = ("parquet", "xlsx", "txt.gz", "tar.bz2")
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
    assert "files" in fetch(expect=2).err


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
