"""`--rules` on the commands, and beside the other options."""

from pathlib import Path

import pytest
from helpers import FINE, GERMAN, HATE, SAMPLES, THREAT, hatefilter, jsonl, load, parse_jsonl, write

RULES = SAMPLES / "rules.toml"
SCAM, TITLE = "Get your fr33 nitro here", "We watched Kill All Humans last night"
RECORDS = [
    {"author": "ann", "text": SCAM, "label": 1},
    {"author": "bob", "text": HATE, "label": 1},
    {"author": "fern", "text": HATE, "label": 0},
    {"author": "cy", "text": TITLE, "label": 0},
    {"author": "di", "text": FINE, "label": 0},
]
REASONS = ["rule:gift scam", "hate", None, None, None]
HITS = {"gift scam": 1, "selling followers": 0, "film title": 1, "staff": 1}


def reasons(run):
    return [record["hate_reason"] for record in run.records]


def test_a_scan_names_the_rule_and_counts_the_hits(command):
    rows = "".join(f"{record['author']},{record['text']}\n" for record in RECORDS)
    path = write("in.csv", f"author,text\n{rows}")
    run = command("scan", path, "--rules", RULES, "--to", "jsonl", "--summary", "s.json")
    assert reasons(run) == REASONS and load("s.json")["rules"] == HITS


def test_a_rescan_without_rules_drops_their_reason(command):
    command("scan", write("in.jsonl", jsonl(SCAM)), "--rules", RULES, "-o", "once.jsonl")
    (record,) = command("scan", "once.jsonl").records
    assert list(record) == ["text", "hate_score", "hate_flag"] and not record["hate_flag"]


def test_a_bad_rule_stops_the_scan_before_any_output(command):
    path, rules = (
        write("in.jsonl", jsonl(FINE)),
        write("r.toml", "[[block]]\nname='a'\npattern='('"),
    )
    run = command("scan", path, "--rules", rules, "--output-dir", "out", expect=2)
    assert "r.toml: line 3: rule 'a'" in run.err and not Path("out").exists()
    assert "none.toml" in command("check", FINE, "--rules", "none.toml", expect=2).err


def test_the_recheck_and_the_harms_read_no_allowed_words(command):
    rules = write("r.toml", f"{RULES.read_text()}[[allow]]\nname = 'line'\nwords = ['{THREAT}']")
    path = write("in.jsonl", jsonl(f"{FINE} {THREAT}", FINE, SCAM, f"{GERMAN} {SCAM}", HATE))
    options = "--recheck --harms --flag-on threat --explain --target --english-only".split()
    run = command("scan", path, "--rules", rules, *options)
    assert reasons(run) == [None, None, "rule:gift scam", "rule:gift scam", "hate"]
    assert run.records[0] | {"text": FINE} == run.records[1]


def test_a_folder_is_redone_when_its_rules_change_in_meaning(command):
    write("in/a.jsonl", jsonl(SCAM))

    def status(rules):
        options = ("--rules", write("r.toml", rules), "--summary", "s.json")
        command("scan", "in", "--output-dir", "out", *options)
        return load("s.json")["inputs"][0]["status"], load("out/a.jsonl")["hate_reason"]

    assert status(RULES.read_text()) == ("done", "rule:gift scam")
    assert status(f"# a note\n{RULES.read_text()}") == ("skipped", "rule:gift scam")
    assert status("# none for now") == ("done", None)


def test_eval_and_calibrate_count_the_rules_verdicts(command):
    path = write("in.jsonl", jsonl(*RECORDS))
    result = command("eval", path, "--rules", RULES, "--json").json
    assert result["accuracy"] == 1 and result["rules"] == list(HITS)
    shown = command("calibrate", path, "--rules", RULES, "--max-false-positives", 0).out.decode()
    assert "recall 100.0%" in shown and f"--rules {RULES}" in shown


def test_check_shows_which_rules_fired(command):
    texts = (f"{SCAM} and buy followers", TITLE)
    run = command("check", *texts, "--rules", RULES)
    assert [line.strip() for line in run.out.decode().splitlines() if ":  " in line] == [
        "because of:  fr33 nitro (100%)",
        "hate_reason:  rule:gift scam",
        "also matches:  rule:selling followers",
        "allowed by:  rule:film title",
    ]
    assert "1 rule(s) name a field" in run.err
    records = command("check", *texts, "--rules", RULES, "--json").records
    assert [each["rules"] for each in records] == [
        ["gift scam", "selling followers"],
        ["film title"],
    ]


def test_check_reads_a_comment_a_line_from_stdin():
    run = hatefilter("check", "first", "-", "last", "--json", stdin=f"{HATE}\r\n\n{FINE}")
    assert [record["text"] for record in run.records] == ["first", HATE, FINE, "last"]
    assert run.flags[1:3] == [True, False]


def test_rules_reach_a_clusters_workers(command):
    distributed = pytest.importorskip("distributed")
    write("in/a.jsonl", jsonl(*RECORDS * 20))
    options = ("--rules", RULES, "--output-dir", "out", "--summary", "s.json", "--split-mb", 0.004)
    with distributed.LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        command("scan", "in", *options, "--scheduler", cluster.scheduler_address)
    records = parse_jsonl(Path("out/a.jsonl").read_bytes())
    assert [record["hate_reason"] for record in records] == REASONS * 20
    assert load("s.json")["rules"] == {name: 20 * count for name, count in HITS.items()}
