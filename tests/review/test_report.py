"""The review page, in headless Chromium."""

import os
import re
import shutil
from pathlib import Path

import pytest
from helpers import (
    FINE,
    HATE,
    SAMPLES,
    THREAT,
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
def device():
    return {}


@pytest.fixture
def open_report(browser, command, device):
    """Every page is also checked for script errors and for requests."""
    page, problems = browser.new_context(**device).new_page(), []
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
    page.context.close()
    assert not problems


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def download(page):
    with page.expect_download() as started:
        page.click("#download")
    started.value.save_as("labels.jsonl")
    return parse_jsonl(Path("labels.jsonl").read_bytes())


def marks(page):
    return page.locator("li").evaluate_all(
        """cards => cards
        .map(card => card.querySelector("[aria-pressed=true]")?.className[0] ?? "-").join("")"""
    )


def test_totals_groups_and_the_order_of_flags(open_report):
    page = open_report(SAMPLES / "comments.csv", "--by", "channel")
    flags = scan(SAMPLES / "comments.jsonl").flags.count(True)
    totals = ["24", "23", f"{flags} ({flags / 23:.1%})", "1"]
    assert page.locator("#totals dd").all_inner_texts() == totals
    assert page.locator("#groups tbody tr").first.inner_text().split()[:3] == ["news", "3", "8"]
    scores = page.locator("li:visible .score").all_inner_texts()
    assert len(scores) == flags and scores == sorted(scores, reverse=True)


def test_text_is_hidden_until_asked_and_stays_text(open_report):
    page = open_report(write("a.jsonl", jsonl({"text": HOSTILE, "who": "<b>x</b>"})), "--by", "who")
    assert "vermin" not in page.inner_text("body")
    page.keyboard.press("Space")
    assert (
        page.inner_text(".text") == HOSTILE
        and "Immigrants" in page.locator("mark").all_inner_texts()
    )
    assert page.locator("img, b").count() == 0 and page.title() == "hatefilter review"


def test_search_and_the_slider(open_report, command):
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
    flags = command("scan", SAMPLES / "comments.jsonl", "--threshold", lowest).flags.count(True)
    assert f"flags {flags} " in page.inner_text("#at-threshold")


def test_keyboard_marks_download_as_labels_for_eval(open_report, command):
    page = open_report(SAMPLES / "comments.jsonl")
    for key in "ynyku":
        page.keyboard.press(key)
    with page.expect_download() as started:
        page.keyboard.press("d")
    started.value.save_as("labels.jsonl")
    assert [row["label"] for row in parse_jsonl(Path("labels.jsonl").read_bytes())] == [1, 0]
    assert command("eval", "labels.jsonl", "--json").json["precision"] == 0.5
    assert command("calibrate", "labels.jsonl", "--min-precision", 1, "--json").json["recall"] == 1


def scanned(text, score, reason=None, threat=0.0, target=None, language="en"):
    return {
        "text": text,
        "hate_score": score,
        "hate_flag": True if reason else None if score is None else False,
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
    (row,) = download(page)
    assert (row["label_threat"], row["hate_score"]) == (1, 0.01) and "label" not in row


def queue(count, **fields):
    """Flags from the highest score down."""
    return [
        scanned(f"Post number {at}", (9999 - at // 2) / 10_000, "hate") | {"id": at} | fields
        for at in range(count)
    ]


@pytest.fixture
def open_queue(open_report):
    def open_(records, *options):
        return open_report(write("queue.jsonl", jsonl(*records)), *options, is_scanned=True)

    return open_


def test_a_card_tells_who_wrote_it_when_and_where(open_queue):
    reddit = {"id": "k3x", "subreddit": "news", "author": "brick", "created_utc": 1710450309}
    reddit |= {"body": HATE, "permalink": "/r/news/comments/a/b/k3x/"}
    page = open_queue([reddit | {"hate_score": 0.9, "hate_flag": True, "hate_target": ["origin"]}])
    shown = page.inner_text("li")
    for fact in ("0.9000 hate", "brick", "2024-03-14 21:05 UTC", "id k3x", "target: origin"):
        assert fact in shown
    link = page.get_by_role("link", name="Open on reddit.com")
    assert link.get_attribute("href") == "https://www.reddit.com/r/news/comments/a/b/k3x/"


def test_only_web_addresses_become_links_and_names_stay_text(open_queue):
    links = [
        "javascript:void(0)",
        "data:text/html,x",
        "//forum.example",
        "https://",
        "HTTP://a.example",
    ]
    records = [
        each | {"href": link, "id": f"<b>{link}", "author": HOSTILE, "time": "<img src=x>"}
        for each, link in zip(queue(5), links, strict=True)
    ]
    page = open_queue(records, "--link-field", "href")
    assert page.locator("a").evaluate_all("all => all.map(a => a.href)") == ["http://a.example/"]
    assert page.inner_text(".author") == HOSTILE and page.locator("img, b").count() == 0


def test_undo_takes_back_the_last_change_even_out_of_sight(open_queue):
    page = open_queue(queue(3))
    press(page, "y u")
    assert marks(page) == "---" and page.is_disabled("#download")
    press(page, "y n k y k x")
    assert marks(page) == "r--"
    page.fill("#search", "number 2")
    press(page, "Enter u u")
    assert marks(page) == "rw-"
    assert [(row["id"], row["label"]) for row in download(page)] == [("0", 1), ("1", 0)]


def test_marks_follow_their_records_into_other_tabs_and_reports(open_queue):
    page = open_queue(queue(3))
    other = page.context.new_page()
    other.goto(page.url)
    press(page, "y n")
    other.wait_for_selector(".wrong[aria-pressed=true]")
    page.reload()
    press(page, "y")
    assert marks(page) == "rwr"
    page.reload()
    press(page, "u")
    assert marks(page) == "rw-"
    assert marks(open_queue(queue(4)[1:])) == "w--"
    assert [row["id"] for row in download(page)] == ["1"]


def test_marks_outlast_the_browser(browser, command, tmp_path):
    command("report", write("queue.jsonl", jsonl(*queue(3))))
    for keys in ("n y", ""):
        with browser.browser_type.launch_persistent_context(
            tmp_path / "profile", executable_path=CHROMIUM, args=QUIET
        ) as context:
            page = context.pages[0]
            page.goto(Path("report.html").absolute().as_uri())
            press(page, keys)
            assert marks(page) == "wr-"


def test_a_browser_that_keeps_nothing_is_owned_up_to(open_queue):
    page = open_queue(queue(2))
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    press(page, "y")
    assert "cannot keep your marks" in page.inner_text("#unsaved") and len(download(page)) == 1


def test_downloaded_labels_hide_what_they_decide(open_queue):
    long, ruled = {"text": FINE * 300}, {"hate_reason": "rule:scam"}
    bare = [scanned(HATE, 0.7, "hate") | {"author": name} for name in ("brick", "flint")]
    records = [*queue(2), *queue(1, id="long", **long), *queue(1, id="ruled", **ruled), *bare]
    page = open_queue(records)
    press(page, "y y n y y")
    assert [row.get("label_rule") for row in download(page)] == [1, None, None, None, None]
    page = open_queue(records[::-1], "--labels", "labels.jsonl")
    assert page.locator(".author").all_inner_texts() == ["flint"] and page.is_hidden("#left-out")
    assert "5 flags. Right: 4 (80.0%)" in page.inner_text("#decided")


def test_rules_overrule_the_slider_both_ways(open_queue):
    blocked = [scanned(FINE, 0.01, "rule:scam"), scanned("", None, "rule:banned")]
    page = open_queue([*queue(1), *blocked, scanned(HATE, 1), scanned("Close to it", 0.45)])
    page.fill("#threshold", "1")
    assert page.locator(".score").all_inner_texts() == ["rule:scam", "rule:banned"]
    page.fill("#threshold", "0.4")
    assert page.locator(".score").all_inner_texts()[2:] == ["0.9999 hate", "0.4500 not flagged"]
    assert "flags 2 (50.0%), beside 2" in page.inner_text("#at-threshold")


def test_every_flag_is_reached_or_said_to_be_left_out(open_queue):
    records = queue(1200, author="brick", date="2024-03-01")
    records[-1] |= {"text": "Café, at last", "author": "flint", "date": "2024-03-02"}
    page = open_queue(records)
    press(page, "End")
    assert "id 1199" in page.inner_text("li:focus") and page.is_hidden("#left-out")
    page.click("#previous")
    assert "id 1100" in page.inner_text("li:focus")
    for name in ("flint", "2024-03-02"):
        page.get_by_role("button", name=name).click()
        assert "Listing 1 of 1,200" in page.inner_text("#listed")
        page.get_by_role("button", name=name).click()
    page.fill("#search", "cafe")
    assert "id 1199" in page.inner_text("li")
    page = open_queue([*records, scanned(FINE, 0.2)], "--top", 10)
    page.fill("#threshold", "0.2")
    assert all(part in page.inner_text("#left-out") for part in ("1,190 flags", "1 unflagged"))


def test_an_empty_night_gives_a_page(open_queue):
    assert open_queue([]).inner_text("#empty") == "Nothing to review."


PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}
WEAKEST_CONTRAST = """() => {
  const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).reduce((sum, value, at) =>
    sum + [0.2126, 0.7152, 0.0722][at] * ((value / 255 + 0.055) / 1.055) ** 2.4, 0.05);
  const ground = node => getComputedStyle(node).backgroundColor.startsWith("rgba")
    ? ground(node.parentElement) : getComputedStyle(node).backgroundColor;
  return Math.min(...[...document.querySelectorAll("body *")].filter(node => node.innerText)
    .map(node => [light(getComputedStyle(node).color), light(ground(node))])
    .map(([one, other]) => Math.max(one / other, other / one)));
}"""


@pytest.mark.parametrize("device", [PHONE | {"color_scheme": each} for each in ("light", "dark")])
def test_a_phone_marks_by_touch_and_everything_is_legible(open_queue):
    page = open_queue(queue(3, author="w" * 150, text=HATE + "w" * 300, url="https://a.example"))
    for selector in (
        "summary",
        ".show",
        ".right",
        "li + li .wrong",
        "li + li + li .right",
        "#undo",
    ):
        page.tap(selector)
    assert marks(page) == "rw-" and page.locator(".right").first.bounding_box()["height"] >= 44
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert page.locator(".toolbar").bounding_box()["height"] < 88, "it covers the queue"
    assert page.evaluate(WEAKEST_CONTRAST) >= 4.5


def test_the_keyboard_reaches_every_control_and_each_has_a_name(open_queue):
    page = open_queue(queue(1, author="brick", date="2024-03-01", url="https://a.example"))
    press(page, "Tab ArrowRight")
    assert float(page.input_value("#threshold")) == pytest.approx(
        Bundle.open().config.threshold("balanced") + 0.01
    )
    for _ in range(14):
        press(page, "Tab")
        focused = page.locator(":focus")
        assert focused.evaluate("node => getComputedStyle(node).outlineStyle") == "solid"
        assert re.match(r'- \'?\w+ ".+"', focused.aria_snapshot())
    press(page, "Enter")
    assert marks(page) == "w"


def test_the_page_does_not_grow_with_the_input(command):
    source = write("in.jsonl", numbered(10_000) + jsonl(f"{FINE * 2000} {HATE}"))
    command("scan", source, "-o", "scanned.jsonl")
    command("report", "scanned.jsonl", "--by", "id", "--top", 50)
    assert os.path.getsize("report.html") < 60_000


def test_an_unscanned_file_is_refused(command):
    assert "hatefilter scan" in command("report", SAMPLES / "comments.csv", expect=2).err
    assert not os.listdir()
