"""`python -m train fetch` against a local server, with invented rows in each published layout."""

import hashlib
import json
import re
import sys
from pathlib import Path

from helpers import ROOT, hatefilter, parse_csv, write

from train.data.fetch import SOURCES, hashed_split, load_sources

VOTES = {"1": ["hatespeech", "hatespeech", "normal"], "2": ["hatespeech", "offensive", "offensive"]}
POSTS = {
    key: {"post_tokens": [word], "annotators": [{"label": vote} for vote in VOTES[key]]}
    for key, word in (("1", "bad"), ("2", "good"))
}
# Each gives the text "bad" the label 1, and "good" the label 0.
LAYOUTS = {
    "dynahate": "text,label,split\nbad,hate,train\ngood,nothate,dev\n",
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


def test_every_published_layout_is_converted(home):
    local = re.sub(r'home = "https://', f'home = "{home}', SOURCES.read_text())
    sources = load_sources(write("sources.toml", local))
    assert all(source.home.startswith(home) for source in sources.values())
    assert set(LAYOUTS) == {name for name, source in sources.items() if source.query}
    for name, layout in LAYOUTS.items():
        for table, file in sources[name].files.items():
            write(
                sources[name].home.replace(home, "served/") + file,
                layout[table] if isinstance(layout, dict) else layout,
            )
    fetch(*LAYOUTS)
    for name in LAYOUTS:
        header, *rows = parse_csv(Path("data", sources[name].folder, f"{name}.csv").read_bytes())
        wanted = {("good", "0"), ("bad", "1")} if "bad" in str(LAYOUTS[name]) else {("good", "0")}
        assert (
            header == ["text", "label", "split"]
            and {(text, label) for text, label, _ in rows} == wanted
        ), name
        assert {split for *_, split in rows} <= {"train", "dev", "test"}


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
