"""The review page, in headless Chromium."""

import gzip
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from helpers import (
    FINE,
    HATE,
    ROOT,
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
    found = command("calibrate", "labels.jsonl", "--min-precision", 1, "--json").json
    assert (found["precision"], found["recall"]) == (1, None)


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


def test_a_mark_stays_with_its_own_of_two_comments_with_one_id(open_queue, command):
    records = [*queue(1, channel="news"), *queue(1, channel="sport")]
    page = open_queue(records)
    press(page, "y")
    write("labels/1.jsonl", jsonl(*download(page)))
    page = open_queue(records, "--labels", "labels")
    assert marks(page) == "-" and "queue.jsonl:2" in page.inner_text("li")
    press(page, "n")
    write("labels/2.jsonl", jsonl(*download(page)))
    assert command("eval", "labels", "--json").json["count"] == 2


def test_an_audit_hides_the_scores_and_its_marks_are_plotted(open_queue, command):
    records = [
        scanned(f"Post number {at}", 0.9137 - at / 100, "hate" if at < 5 else None)
        | {"id": at, "time": "2026-03-04", "room": "big" if at else "<b>small", "parent_id": 1}
        for at in range(80)
    ]
    page = open_queue(records)
    press(page, "y")
    command("sample", "queue.jsonl", "--size", 40, "--seed", 0, "--by", "room", "-o", "audit.html")
    page.goto(Path("audit.html").absolute().as_uri())
    rows = page.evaluate("content.rows")
    assert not {"points", "reason"} & {name for row in rows for name in row}
    assert marks(page) == "-" * 40 and "flag" not in page.inner_text("body").lower()
    assert "Answers" in page.inner_text("ol") and page.locator("mark").count() == 0
    press(page, " ".join("y" if int(row["id"]) < 20 else "n" for row in rows))
    labels = download(page)
    assert sum(row["sample_weight"] for row in labels) == pytest.approx(80, abs=0.01)
    options = ("--labels", "labels.jsonl", "--by", "room")
    found = command("report", "queue.jsonl", *options, "--json").json["prevalence"]
    assert found["low"] < 0.25 < found["high"] < 0.5
    page = open_queue(records, *options)
    shown = float(page.inner_text("#estimate strong").removesuffix("%"))
    assert shown == pytest.approx(100 * found["estimate"], abs=0.051)
    assert page.locator("#weekly circle").count() == 1 and "<b>small" in page.inner_text("#shares")


def test_the_guide_from_the_first_scan_to_a_threshold(open_queue):
    guide = (ROOT / "docs" / "guide.md").read_text().partition("## 4.")[0]
    start, nightly, *later = re.findall(r"```sh\n(.*?)```", guide, re.DOTALL)
    home, page = Path.cwd(), open_queue([])
    folder = home / "moderation"

    def shell(script, cwd=folder, expect=0):
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        env = os.environ | {"HOME": str(home), "PATH": path, "clone": str(ROOT)}
        return hatefilter(script, command=["sh", "-ec"], cwd=cwd, env=env, expect=expect)

    def mark(name):
        page.goto((folder / name).as_uri())
        for text in page.locator(".text").all_text_contents():
            press(page, "y" if re.search("Refugees|Muslims|Immigrants", text) else "n")
        write("Downloads/labels.jsonl", jsonl(*download(page)))

    shell(start, cwd=ROOT)
    write(folder / "nightly.sh", nightly)
    shell("sh nightly.sh")
    for script in later:
        if "Downloads" in script:
            mark("audit.html" if "audit-" in script else "report.html")
        shown = shell(script).out.decode()
        assert "calibrate" not in script or ("Weighted" in shown and "\nrecall" in shown)
    page.goto((folder / "report.html").as_uri())
    assert "in 1 audit" in page.inner_text("#prevalence")

    shutil.rmtree(folder)
    write(folder / "exports/cut.jsonl", jsonl(HATE, FINE)[:-9])  # with no channel either
    (folder / "labels").mkdir()
    write(folder / "nightly.sh", nightly)
    assert "cut.jsonl" in shell("sh nightly.sh", expect=3).err
    page.goto((folder / "report.html").as_uri())
    assert "exports/cut.jsonl is cut off" in page.inner_text("#gaps")


def test_the_slider_hides_no_rule_and_what_a_rule_allowed_is_listed_only_by_it(open_queue):
    blocked = [scanned(FINE, 0.01, "rule:scam"), scanned("", None, "rule:banned")]
    page = open_queue([*queue(1), *blocked, scanned(HATE, 1), scanned("Close to it", 0.45)])
    assert page.locator(".score").all_inner_texts() == ["rule:scam", "rule:banned", "0.9999 hate"]
    page.fill("#threshold", "1")
    assert page.locator(".score").all_inner_texts()[2:] == ["1.0000 not flagged"]
    page.fill("#threshold", "0.4")
    assert page.locator(".score").all_inner_texts()[4:] == ["0.4500 not flagged"]
    assert "flags 3 (75.0%), beside 2" in page.inner_text("#at-threshold")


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
    page.tap("summary")
    # The browser may make a click of a tap only after the tap has returned.
    for selector, effect in {
        ".show": "li:first-child .text",
        ".right": "li:first-child .right[aria-pressed=true]",
        "li + li .wrong": "li + li .wrong[aria-pressed=true]",
        "li + li + li .right": "li + li + li .right[aria-pressed=true]",
        "#undo": "li + li + li .right[aria-pressed=false]",
    }.items():
        page.tap(selector)
        page.wait_for_selector(effect)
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
    for _ in range(11):
        press(page, "Tab")
        focused = page.locator(":focus")
        assert focused.evaluate("node => getComputedStyle(node).outlineStyle") == "solid"
        assert re.match(r'- \'?\w+ ".+"', focused.aria_snapshot())
    press(page, "Enter")
    assert marks(page) == "w"


def found(page, query):
    """The ids that are listed, and what is highlighted in them."""
    page.fill("#search", query)
    ids = re.findall(r"id (\d+)", " ".join(page.locator(".origin").all_inner_texts()))
    return ids, "".join(page.locator(".found").all_text_contents())


def test_search_finds_words_as_they_are_typed(open_queue):
    texts = [
        "They DIDN\u2019T ask 🙂 us",
        "Go back\nhome, Zoë",
        "Tea &amp; toast<br>isn&#39;t (it)",
    ]
    link = {"url": "https://a.example/comments/1", "author": "brick"}
    page = open_queue(
        [each | link | {"text": text} for each, text in zip(queue(3), texts, strict=True)]
    )
    for query, expected in {
        "didn't": (["0"], "DIDN\u2019T"),
        "us  they": (["0"], "Theyus"),
        "back home": (["1"], "backhome"),
        '"back home" zoe': (["1"], "back\nhomeZoë"),
        '"home back"': ([], ""),
        "&": (["2"], "&amp;"),
        '"toast isn\u2019t" (it': (["2"], "toast<br>isn&#39;t(it"),
        "brick 🙂": (["0"], "brick🙂"),
        "2": (["2"], ""),
        **dict.fromkeys(("hate", "men", "queue", "amp"), ([], "")),
    }.items():
        assert found(page, query) == expected, query


def near_miss(**fields):
    return scanned("Close to it", Bundle.open().config.threshold("sensitive") + 0.001) | fields


def test_search_tells_what_lies_below_the_slider_and_off_the_page(open_queue):
    page = open_queue([*queue(1), near_miss(id="near"), scanned(FINE, 0.01), scanned("Close", 0)])
    assert found(page, "close")[0] == [] and page.is_hidden("#empty")
    assert "below the slider: 1. Not searched: 2 records" in page.inner_text("#unlisted")
    page.click("#lower")
    assert "id near" in page.inner_text("li")


@pytest.mark.parametrize(("first", "second"), [(0.97, 0.91), (0.91, 0.97)])
def test_two_nights_with_different_thresholds(open_report, first, second):
    for night, (name, threshold) in enumerate([("wed", first), ("thu", second)]):
        records = (
            scanned(f"{name} {score}", score, "hate" if score >= threshold else None)
            for score in (0.905, 0.91, 0.95, 0.97)
        )
        os.utime(write(f"nights/{name}.jsonl", jsonl(*records)), (night, night))
    page = open_report("nights", is_scanned=True)
    reaching = 6 if second == 0.91 else 2
    assert float(page.input_value("#threshold")) == second and page.locator("li").count() == 4
    assert all(each in page.inner_text("#at-threshold") for each in (f"flags {reaching} ", "guess"))
    page.click("#reset")
    assert page.locator("li").count() == reaching
    page.fill("#threshold", "0.95")
    assert page.locator("li").count() == 4 and "flags 4 " in page.inner_text("#at-threshold")
    assert "0.9500 not flagged" in page.locator(".score").all_inner_texts()


def test_the_summary_gives_the_threshold_and_what_was_not_read(open_report, command):
    write("in/cut.jsonl.gz", gzip.compress(numbered(200))[:-40])
    write("in/<b>torn.jsonl", jsonl(HATE, FINE, FINE)[:-9])
    options = ("--output-dir", "out", "--threshold", 0.61, "--summary", "out/.last-night.json")
    command("scan", "in", *options, expect=4)
    page = open_report("out", is_scanned=True)
    assert page.input_value("#threshold") == "0.61" and "guess" not in page.inner_text("aside")
    gaps = page.inner_text("#gaps")
    assert "in/cut.jsonl.gz failed" in gaps and "in/<b>torn.jsonl is cut off" in gaps


def test_a_click_and_then_space_or_another_click_keeps_the_mark(open_queue):
    page = open_queue(queue(2))
    page.click(".right")
    press(page, "Space")
    assert marks(page) == "r-" and page.is_visible(".text")
    page.dblclick("li + li .wrong")
    assert marks(page) == "rw"
    page.click(".clear")
    assert marks(page) == "-w"
    download(page)
    page.dblclick("li + li .right")
    assert marks(page) == "-r" and page.is_visible("#outdated")


def test_undo_after_a_reload_erases_nothing(open_queue):
    page = open_queue(queue(3))
    press(page, "y y k k n x")
    page.reload()
    press(page, "u")
    assert marks(page) == "w--" and page.is_disabled("#undo")


def test_a_change_after_the_download_is_shown_and_reaches_the_next_report(open_queue):
    page = open_queue(queue(3))
    press(page, "y y")
    assert page.inner_text("#download") == "Download (2 new)"
    write("labels/1.jsonl", jsonl(*download(page)))
    assert page.inner_text("#download") == "Download (2)" and page.is_hidden("#outdated")
    press(page, "Home n x")
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    page.reload()
    assert asked == ["beforeunload"] and "2 marks changed" in page.inner_text("#outdated")
    write("labels/2.jsonl", jsonl(*download(page)))
    assert page.is_hidden("#outdated")
    page = open_queue(queue(3), "--labels", "labels")
    assert "1 flag. Right: 0" in page.inner_text("#decided") and marks(page) == "--"


def test_a_mark_on_a_rules_flag_is_none_on_another_rules(open_queue):
    press(open_queue(queue(1, hate_reason="rule:scam")), "y")
    assert marks(open_queue(queue(1, hate_reason="rule:doxing"))) == "-"
    assert marks(open_queue(queue(1, hate_reason="rule:scam"))) == "r"


def test_marks_of_release_0_2_0_load(open_queue):
    records = [*queue(1, author="brick"), scanned("Bare words", 0.9, "rule:scam")]
    page = open_queue(records)
    stored = {
        "hatefilter:910ca388207b5e0d1db5641d.1:label": "0 1798700000000",
        "hatefilter:df39e9cc15fba1f71b9fd5c9.1:label_rule": "1 1798700000001",
    }
    page.evaluate("stored => Object.assign(localStorage, stored)", stored)
    page.reload()
    assert marks(page) == "rw" and page.inner_text("#download") == "Download (2 new)"


def test_an_edit_counts_once_and_a_wrong_flag_against_nobody(open_queue):
    edited = [each | {"id": "e"} for each in queue(2, author="brick")]
    records = [*edited, *queue(3, author="flint"), *queue(1, author="moss", id="m")]
    labels = [records[2] | {"label": 1}, records[3] | {"label": 0}, records[5] | {"label": 0}]
    page = open_queue(records, "--labels", write("labels.jsonl", jsonl(*labels)))
    table = [row.split() for row in page.locator("#authors tbody tr").all_inner_texts()]
    assert table == [["flint", "2", "1", "3", "66.7%"], ["brick", "1", "0", "1", "100.0%"]]
    press(page, "Space")
    assert re.search(r"Edited.*\s+Post number 1", page.inner_text("li .edit"))
    assert "1 edit counted once" in page.inner_text("#title") and page.is_hidden("#left-out")


def test_a_reload_keeps_the_slider_the_filters_and_a_marked_near_miss(open_queue):
    records = [*queue(1, author="brick"), *queue(1, author="flint"), near_miss(author="brick")]
    page = open_queue(records)
    page.fill("#threshold", "0")
    lowest = page.input_value("#threshold")
    page.select_option("#author", "brick")
    page.fill("#search", "o")
    page.click(".near .right")
    page.reload()
    kept = [page.input_value(each) for each in ("#threshold", "#author", "#search")]
    assert kept == [lowest, "brick", "o"] and marks(page) == "-r"
    page = open_queue([*records, scanned(FINE, 0.01)])
    assert page.input_value("#threshold") != lowest and marks(page) == "--r"


def test_keys_act_on_what_is_in_view(open_queue):
    records = queue(30, author="brick")
    records[0]["text"] = "A line\n" * 60 + "The end"
    page = open_queue(records)
    page.evaluate("scrollTo(0, 2000)")
    press(page, "y")
    assert marks(page).index("r") > 5 and page.evaluate("scrollY") == 2000
    assert 0 < page.locator(".right[aria-pressed=true]").bounding_box()["y"] < 300

    page.focus("#author")
    page.select_option("#author", "brick")
    press(page, "n j")
    assert "queue.jsonl:2" in page.inner_text("li:focus") and "w" not in marks(page)

    press(page, "Home Space ArrowDown")
    assert "The end" in page.inner_text("li:focus") and page.evaluate("scrollY") > 400
    while "The end" in page.inner_text("li:focus"):
        bottom = page.evaluate("$('li').getBoundingClientRect().bottom - innerHeight")
        press(page, "ArrowDown")
    assert bottom < 0


@pytest.mark.parametrize("device", [PHONE])
def test_a_phone_shows_a_table_whole_or_says_that_there_is_more(open_queue):
    page = open_queue([each | {"author": f"user {each['id']}"} for each in queue(12)])
    page.tap("summary")
    page.get_by_role("button", name="Show all 12").tap()
    page.locator("#authors tbody tr").nth(11).wait_for()
    assert page.locator("#authors tbody tr:visible").count() == 12
    panel, last = (page.locator(each).last.bounding_box() for each in ("#authors", "#authors tr"))
    assert last["y"] + last["height"] < panel["y"] + panel["height"]


def test_the_download_has_the_fields_of_by(open_queue, command):
    records = queue(2, channel="news", meta={"site": "a"}, label="x")
    options = ("--by", "channel", "--by", "meta.site", "--by", "label")
    page = open_queue(records, *options)
    press(page, "y n")
    rows = [(row["channel"], row["meta.site"], row["label"]) for row in download(page)]
    assert rows == [("news", "a", 1), ("news", "a", 0)]
    assert "news" in command("eval", "labels.jsonl", "--by", "channel").out.decode()


def test_a_card_shows_what_it_answers_as_anothers_words(open_queue):
    parent = scanned(HOSTILE, 0.01) | {"id": "p", "author": "<b>fern"}
    page = open_queue([*queue(1, author="brick", parent_id="p"), parent])
    assert "Answers a comment by <b>fern" in page.inner_text(".parent")
    assert "vermin" not in page.inner_text("body")
    press(page, "Space y")
    assert page.inner_text("blockquote") == HOSTILE and page.locator("img, b").count() == 0
    assert page.inner_text(".text") == download(page)[0]["text"] == "Post number 0"
    assert found(page, "vermin")[0] == []


def test_a_card_names_the_field_that_was_flagged(open_report):
    records = jsonl(
        {"title": HATE, "body": FINE}, {"title": "About the garden", "body": f"{HATE}!"}
    )
    page = open_report(write("a.jsonl", records))
    origins = page.locator(".origin").all_inner_texts()
    assert {each[-1]: "from the field title" in each for each in origins} == {"1": True, "2": False}


def test_the_page_does_not_grow_with_the_input(command):
    source = write("in.jsonl", numbered(10_000) + jsonl(f"{FINE * 2000} {HATE}"))
    command("scan", source, "-o", "scanned.jsonl")
    command("report", "scanned.jsonl", "--by", "id", "--top", 50)
    assert os.path.getsize("report.html") < 80_000


def test_an_unscanned_file_is_refused(command):
    assert "hatefilter scan" in command("report", SAMPLES / "comments.csv", expect=2).err
    assert not os.listdir()
