"""The review page, in headless Chromium."""

import os
import shutil
from pathlib import Path

import pytest
from helpers import (
    FINE,
    HATE,
    SAMPLES,
    THREAT,
    hatefilter,
    jsonl,
    numbered,
    parse_jsonl,
    scan,
    write,
)
from playwright.sync_api import sync_playwright

from hatefilter.scoring.bundle import Bundle

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
HOSTILE = f"{HATE} </script><img src=x onerror=\"document.title='owned'\"> <!-- $script"


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def open_report(browser, command):
    """Every page is also checked for script errors and for requests."""
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on(
        "request",
        lambda request: request.url.startswith(("file:", "blob:")) or problems.append(request.url),
    )

    def open_(source, *options, is_scanned=False):
        scanned = source if is_scanned else f"scanned{source.suffix}"
        if not is_scanned:
            command("scan", source, "-o", scanned)
        command("report", scanned, "-o", "report.html", *options)
        page.goto(Path("report.html").absolute().as_uri())
        return page

    yield open_
    page.close()
    assert not problems


def test_totals_groups_and_the_order_of_flags(open_report):
    page = open_report(SAMPLES / "comments.csv", "--by", "channel")
    assert page.locator("#totals dd").all_inner_texts() == ["24", "23", "5 (21.7%)", "1"]
    assert page.locator("#groups tbody tr").first.inner_text().split()[:3] == ["news", "3", "8"]
    scores = page.locator("li:visible .score").all_inner_texts()
    assert len(scores) == 5 and scores == sorted(scores, reverse=True)


def test_text_is_hidden_until_asked_and_stays_text(open_report):
    page = open_report(write("a.jsonl", jsonl({"text": HOSTILE, "who": "<b>x</b>"})), "--by", "who")
    assert "vermin" not in page.inner_text("body")
    page.keyboard.press("Space")
    assert (
        page.inner_text(".text") == HOSTILE
        and "Immigrants" in page.locator("mark").all_inner_texts()
    )
    assert page.locator("img, b").count() == 0 and page.title() == "hatefilter review"


def test_search_and_the_slider(open_report):
    page = open_report(SAMPLES / "comments.jsonl")
    page.fill("#search", "VERMIN")
    assert page.locator("li:visible").count() == 1
    page.fill("#threshold", "1")
    assert page.locator("li:visible").count() == 0 and "flags 0 " in page.inner_text(
        "#at-threshold"
    )

    page.fill("#threshold", "0")
    lowest = page.input_value("#threshold")
    assert float(lowest) > Bundle.open().config.gate_ceiling
    flags = scan(SAMPLES / "comments.jsonl", "--threshold", lowest).flags.count(True)
    assert f"flags {flags} " in page.inner_text("#at-threshold")


def test_keyboard_marks_download_as_labels_for_eval(open_report):
    page = open_report(SAMPLES / "comments.jsonl")
    for key in "ynyku":
        page.keyboard.press(key)
    with page.expect_download() as download:
        page.keyboard.press("d")
    download.value.save_as("labels.jsonl")
    assert [row["label"] for row in parse_jsonl(Path("labels.jsonl").read_bytes())] == [1, 0]
    assert hatefilter("eval", "labels.jsonl", "--json").json["precision"] == 0.5


def scanned(text, score, reason=None, threat=0.0, target=None, language="en"):
    return {
        "text": text,
        "hate_score": score,
        "hate_flag": None if score is None else reason is not None,
        "hate_reason": reason,
        "hate_target": target,
        "harm_threat": threat,
        "hate_language": language,
    }


@pytest.fixture
def with_harms():
    return write(
        "harms.jsonl",
        jsonl(
            scanned(HATE, 0.99, "hate", target=["origin", "race"]),
            scanned(HATE, 0.98, "hate", target=[], language="<b>x</b>"),
            scanned(f"{HATE} {THREAT}", 0.97, "hate", threat=0.95, target=["origin"]),
            scanned(THREAT, 0.01, "threat", threat=0.9),
            scanned(FINE, 0.02),
            scanned("Guten Morgen", None, threat=None, language="de"),
        ),
    )


def test_counts_and_filters_by_reason_target_and_language(open_report, with_harms):
    page = open_report(with_harms, is_scanned=True)

    def table(name):
        return [row.split()[:3] for row in page.locator(f"#{name} tbody tr").all_inner_texts()]

    assert table("reasons") == [["hate", "3"], ["threat", "1"]]
    assert table("targets") == [["origin", "2"], ["race", "1"], ["(unsure)", "1"]]
    assert table("languages") == [["en", "3", "4"], ["<b>x</b>", "1", "1"], ["de", "0", "1"]]
    assert page.locator("b").count() == 0
    for name, value, count in [
        ("reason", "threat", 1),
        ("target", "origin", 2),
        ("language", "en", 3),
    ]:
        page.select_option(f"#{name}", value)
        assert page.locator("li:visible").count() == count
        page.select_option(f"#{name}", "")


def test_the_slider_hides_no_harm_and_a_harms_mark_is_no_hate_label(open_report, with_harms):
    page = open_report(with_harms, is_scanned=True)
    assert float(page.input_value("#threshold")) == Bundle.open().config.threshold("balanced")
    page.fill("#threshold", "1")
    assert page.locator("li:visible .score").all_inner_texts() == ["0.9700 hate", "0.9000 threat"]
    page.get_by_text("Right: threat").click()
    with page.expect_download() as download:
        page.click("#download")
    (row,) = parse_jsonl(Path(download.value.path()).read_bytes())
    assert (row["label_threat"], row["hate_score"]) == (1, 0.01) and "label" not in row


def test_the_page_does_not_grow_with_the_input():
    scan("-o", "scanned.jsonl", stdin=numbered(30_000) + jsonl(f"{FINE * 2000} {HATE}"))
    hatefilter("report", "scanned.jsonl", "--by", "id", "--top", 50)
    assert os.path.getsize("report.html") < 60_000


def test_an_unscanned_file_is_refused():
    assert "hatefilter scan" in hatefilter("report", SAMPLES / "comments.csv", expect=2).err
    assert not os.listdir()
