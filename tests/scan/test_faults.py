"""Faults that similar tools have had in reading and writing, through the real command."""

import bz2
import gzip
import lzma
import os
import resource
import select
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from helpers import (
    COMMAND,
    FINE,
    HATE,
    heed_signals,
    jsonl,
    load,
    numbered,
    parse_jsonl,
    patched,
    scan,
    start_scan,
    wait_until,
    write,
)

from hatefilter.streams.compression import zstd

CODECS = {"gz": gzip, "bz2": bz2, "xz": lzma, "zst": zstd}


def test_a_bad_line_costs_only_itself():
    run = scan(
        "--rejects",
        "r.jsonl",
        "--summary",
        "s.json",
        stdin='{"text":"a"}\noops\n{"text":"c"}\n',
        expect=3,
    )
    assert [record["text"] for record in run.records] == ["a", "c"]
    assert "line 2" in run.err and "oops" not in run.err
    (reject,) = parse_jsonl(Path("r.jsonl").read_bytes())
    assert (reject["source"], reject["line"], reject["raw"]) == ("-", 2, "oops")
    assert [load("s.json")[key] for key in ("read", "scored", "malformed", "exit_code")] == [
        3,
        2,
        1,
        3,
    ]


def test_stderr_names_only_the_first_few_bad_lines():
    run = scan("--rejects", "r.jsonl", stdin=(jsonl(FINE) + b"{oops\n") * 500, expect=3)
    assert len(run.err.splitlines()) == 11 and "500 malformed" in run.err
    assert len(parse_jsonl(Path("r.jsonl").read_bytes())) == 500


def test_odd_records_are_scored_and_keep_their_bytes():
    lines = [
        b'{"text":"a","x":NaN}',
        b'{"id":2000000000000000001,"n":1.10,"e":1E999,"text":"hi"}',
        '{"text":"a\u2028b"}'.encode(),
        rb'{"text":"half \ud83d"}',
        b'{"text":"a\0b"}',
        b'{"text":"caf\xe9"}',
        b'{ "text" : "spaced" , "big" : ' + b"9" * 5000 + b" }",
    ]
    out = scan(stdin=b"\n".join(lines)).out.split(b"\n")[:-1]
    assert [line.partition(b',"hate_score":0.')[0] + b"}" for line in out] == lines


def test_blank_lines_line_ends_and_a_bom_change_nothing():
    clean = jsonl(FINE, HATE)
    first, second = clean.splitlines()
    assert scan(stdin=b"\xef\xbb\xbf" + first + b"\r\n\r\n" + second).out == scan(stdin=clean).out


def test_text_may_first_appear_far_into_the_file():
    run = scan(stdin=jsonl(*[{"kind": "like"}] * 15_000, "hi"))
    assert run.flags == [None] * 15_000 + [False]


def test_only_numbers_and_real_text_are_scored():
    values = [None, 42, "", "[deleted]", "  ", True]
    assert scan(stdin=jsonl(*({"text": value} for value in values))).flags == [
        None,
        False,
        *[None] * 4,
    ]


@pytest.mark.parametrize("boundary", [8192, 65536, 262144])
def test_a_character_across_a_buffer_boundary(boundary):
    cell = "x" * (boundary - len("id,text\n1,") - 1) + "é"
    assert scan(write("a.csv", f"id,text\n1,{cell}\n")).rows()[1][1] == cell


def test_windows_1252_first_seen_after_a_megabyte():
    run = scan(
        write("a.csv", b"id,text\n" + (b"1," + b"plain " * 100 + b"\n") * 2000 + b"2,caf\xe9\n")
    )
    assert run.rows()[-1][1] == "café" and run.out.startswith(b"id,")


@pytest.mark.parametrize(
    ("content", "delimiter", "rows"),
    [
        ('\ufeff"text","id"\nhello,1\n', ",", [["text", "id"], ["hello", "1"]]),
        ('id,text\n1,my 27" screen\n', ",", [["id", "text"], ["1", 'my 27" screen']]),
        ("id;text;\n1;hello;\n", ";", [["id", "text", ""], ["1", "hello", ""]]),
        ("text\na; b, c\nd; e, f\n", ",", [["text"], ["a; b, c"], ["d; e, f"]]),
        ("id,text\n1," + "word " * 40_000 + "\n", ",", [["id", "text"], ["1", "word " * 40_000]]),
    ],
    ids=["bom", "inch mark", "trailing delimiter", "one column", "huge cell"],
)
def test_awkward_tables(content, delimiter, rows):
    out = scan(stdin=content).rows(delimiter)
    assert [row[:-2] for row in out] == rows
    assert all(row[-1] == "false" for row in out[1:])


@pytest.mark.parametrize("good_row", ["2,fine\n", '2,"fine, thanks"\n'])
def test_a_quote_that_never_closes_costs_one_row(good_row):
    run = scan(stdin='id,text\n1,"never closes\n' + good_row * 1000, expect=3)
    assert len(run.rows()) == 1001 and "line 2: a quote" in run.err


def test_a_row_with_too_many_cells_is_kept_in_rejects():
    run = scan("--rejects", "r.jsonl", stdin="id,text\n1,ok\n2,too,many\n3,ok\n", expect=3)
    assert [row[0] for row in run.rows()] == ["id", "1", "3"] and "line 3" in run.err
    assert load("r.jsonl")["raw"] == "2,too,many"


@pytest.mark.parametrize("suffix", CODECS)
def test_compression_in_and_out(suffix):
    plain, codec = numbered(30), CODECS[suffix]
    two_streams = codec.compress(plain[:100]) + codec.compress(plain[100:])
    scan("-o", f"out.jsonl.{suffix}", stdin=two_streams)
    assert codec.decompress(Path(f"out.jsonl.{suffix}").read_bytes()) == scan(stdin=plain).out


@pytest.mark.parametrize("suffix", CODECS)
def test_cut_off_input_fails_and_spares_the_earlier_output(suffix):
    packed = CODECS[suffix].compress(numbered(5000))
    earlier = write("out.jsonl", "earlier")
    run = scan(write("in", packed[: len(packed) // 2]), "-o", earlier, expect=4)
    assert "cut off" in run.err
    assert earlier.read_text() == "earlier" and sorted(os.listdir()) == ["in", "out.jsonl"]


def peak_megabytes(feed, *arguments):
    """Through a small parent: a child's peak starts from that of the process which forked it."""
    parent = (
        "import resource, subprocess, sys\n"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)\n"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", parent, *COMMAND, "scan", *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.writelines(feed)
        process.stdin.close()
        return int(process.stdout.read()) / (2**20 if sys.platform == "darwin" else 2**10)


def never_repeating(count):
    """Each comment has four words that no other has, so every cache of texts or words fills."""
    for first in range(0, count, 10_000):
        numbers = range(first, first + 10_000)
        lines = "".join(f"a{number} b{number} e{number} o{number}\n" for number in numbers)
        words = lines.translate(str.maketrans("0123456789", "cdfhjlmpvw")).splitlines()
        yield "".join(f'{{"text":"{text}"}}\n' for text in words).encode()


def test_memory_is_flat_on_a_long_stream():
    """The shorter stream is already long enough to fill the caches."""
    short, long = (
        peak_megabytes(never_repeating(count), "--jobs", "2") for count in (600_000, 1_800_000)
    )
    assert long < 1.25 * short


def test_an_endless_line_is_refused_in_bounded_memory():
    feed = [jsonl(FINE), b'{"text":"', *[b"a" * 2**20] * 600, b'"}\n', jsonl(FINE)]
    assert peak_megabytes(feed, "--summary", "s.json") < 400
    assert (load("s.json")["scored"], load("s.json")["malformed"]) == (2, 1)


def test_a_closed_pipe_ends_the_scan_quietly():
    with start_scan(write("big.jsonl", numbered(50_000))) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_behind_stdout_is_named():
    with open("/dev/full", "wb") as full:
        assert "No space left" in scan(stdin=jsonl(FINE), stdout=full, expect=4).err


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.jsonl.gz"])
def test_a_write_that_fails_half_way_leaves_the_earlier_output(name):
    source, earlier = write("in.jsonl", numbered(5000)), write(name, "earlier")
    run = scan(
        source,
        "-o",
        name,
        expect=4,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)),
        # The limit would cut a new .pyc short, which would break every later import.
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert "cannot be written" in run.err
    assert earlier.read_text() == "earlier" and len(os.listdir()) == 2


def test_stdin_and_a_file_together():
    run = scan("-", write("b.csv", "id,text\n2,two\n"), stdin="id,text\n1,one\n")
    assert [row[0] for row in run.rows()] == ["id", "1", "2"]


def test_many_files_share_one_model():
    counting = patched(
        "import sys; from hatefilter.scoring.engine import Engine; load = Engine.__init__\n"
        "Engine.__init__ = lambda *a: print('loaded', file=sys.stderr) or load(*a)"
    )
    files = [write(f"{n}.jsonl", jsonl({"id": n, "text": FINE})) for n in range(500)]
    run = scan(*files, command=counting)
    assert [record["id"] for record in run.records] == list(range(500))
    assert run.err == "loaded\n"


def test_a_bare_cron_environment():
    home = Path("home").absolute()
    home.mkdir(0o555)
    run = scan(stdin="text\ncafé ☕\n", env={"HOME": str(home), "LANG": "C", "TMPDIR": os.getcwd()})
    assert run.rows()[1][0] == "café ☕" and run.err == ""
    assert list(Path().rglob("*")) == [Path("home")]


@pytest.mark.parametrize(
    ("stop", "code"),
    [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGHUP, 143), (signal.SIGKILL, -9)],
)
def test_a_stopped_run_leaves_nothing_that_looks_complete(stop, code):
    earlier = write("out.jsonl", "earlier")
    with start_scan("-o", earlier, preexec_fn=heed_signals) as process:
        process.stdin.write(numbered(2000))
        process.stdin.flush()
        wait_until(lambda: any(path.stat().st_size for path in Path().glob(".out*")))
        process.send_signal(stop)
        assert process.wait(60) == code and b"Traceback" not in process.stderr.read()
    assert earlier.read_text() == "earlier"
    assert [name for name in os.listdir() if stop != signal.SIGKILL or name[0] != "."] == [
        "out.jsonl"
    ]


def test_ctrl_c_ends_a_scan_whose_reader_has_stalled():
    with start_scan(write("in.jsonl", numbered(3000)), preexec_fn=heed_signals) as process:
        process.stdout.read(1)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130 and b"Traceback" not in process.stderr.read()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("target", ["-o", "--output-dir"])
def test_the_summary_takes_names_that_are_not_utf8(command, target):
    name, summary = os.fsdecode(b"in/caf\xe9.jsonl"), os.fsdecode(b"r\xe9sum\xe9.json")
    write(name, jsonl(FINE) + b"oops\n")
    command("scan", name, target, "out", "--source", "--summary", summary, expect=3)
    assert [(each["path"], each["scored"]) for each in load(summary)["inputs"]] == [(name, 1)]


@pytest.mark.parametrize(
    ("opening", "record"),
    [
        (b"", jsonl(FINE)),
        (b"id,text\n", b"1,hello\n"),
        (b"[\n", b'{"text": "hello"},\n'),
        (b"", b'{\n "text": "hello"\n}\n'),
    ],
    ids=["jsonl", "csv", "array", "indented"],
)
def test_a_live_pipe_is_answered_record_by_record(opening, record):
    with start_scan("--to", "jsonl", bufsize=0) as process:
        process.stdin.write(opening)
        for _ in range(2):
            process.stdin.write(record)
            assert select.select([process.stdout], [], [], 60)[0], (
                "no answer while the pipe was open"
            )
            assert b'"hate_flag":false' in process.stdout.readline()
        process.kill()


def test_a_named_pipe_as_output_is_written_not_replaced():
    os.mkfifo("pipe")
    received = []
    reader = threading.Thread(
        target=lambda: received.append(Path("pipe").read_bytes()), daemon=True
    )
    reader.start()
    scan("-o", "pipe", stdin=jsonl(FINE))
    reader.join(60)
    assert b"hate_score" in received[0] and Path("pipe").is_fifo()
