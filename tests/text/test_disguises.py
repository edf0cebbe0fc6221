"""Each kind of disguise gives the ids of the plain text, and ordinary text stays as it is."""

import re
import string
import time

import pytest

from hatefilter.series import series_of
from hatefilter.text.normalise import normalise
from hatefilter.text.tokenizer import Tokenizer
from hatefilter.text.vocabulary import Vocabulary

COMMON = """. , ! ? " the a i is to and of in it you at on we be he she all 's don't"""
# Frequent words count for more in parting, so these stand well behind the common ones.
RARER = """those gardeners plant yellow tulips every spring morning here good luck see line file
name read wrote wall fine grape grant rain train trail stall install installed station
relation migrant emit trans form port late action transform transport transplant translate
transaction missions like know 🇫 🇷"""
FILLER = [f"filler{number}" for number in range(200)]
LETTERS = string.ascii_lowercase + string.digits
VOCABULARY = Vocabulary(
    [*COMMON.split(), *FILLER, *RARER.split()],
    [*(f"{c}##" for c in LETTERS), *(f"##{c}" for c in LETTERS)],
)
TOKENIZER = Tokenizer(VOCABULARY)
VERSION_1 = Tokenizer(VOCABULARY, version=1)
PLAIN = "those gardeners plant yellow tulips every spring"


def ids(text, tokenizer=TOKENIZER):
    return tokenizer.encode([text]).to_lists()[0]


def assert_reads_as(text, plain):
    assert ids(text) == ids(plain)
    assert TOKENIZER.undisguise(TOKENIZER.tokenize([text]).normal) == [plain]


def each_word(change):
    return " ".join(map(change, PLAIN.split()))


def indicators(text, after=""):
    return re.sub("[a-z]", lambda letter: chr(0x1F1E6 + ord(letter[0]) - ord("a")) + after, text)


def percent(text):
    return "".join(f"%{ord(character):02X}" for character in text)


MARKDOWN = [(mark, mark) for mark in ("*", "**", "***", "_", "__", "~~", "||", "`")]
OTHER_MARKUP = [("**~~", "~~**"), (">!", "!<"), ("^(", ")"), ("[b]", "[/b]"), ("<kbd>", "</kbd>")]
MASKED_LINKS = [
    ("[", "](https://example.com)"),
    ("[", "](<https://example.com/a>)"),
    ("[", "](https://example.com/a_(b))"),
    ("[", "](/r/a)"),
]
COLOUR_CODES = [
    ("\x034", "\x03"),
    ("\x0304,12", "\x0f"),
    ("\x04ff8800", "\x0f"),
    ("\x1b[1;38;5;208m", "\x1b[0m"),
    ("\\033[31m", "\\033[0m"),
    ("§6§l", "§r"),
    ("&c", "&r"),
    ("[color=#ff8800]", "[/color]"),
]


@pytest.mark.parametrize(("start", "end"), [(0, 2), (1, 3), (2, 3), (3, 99)])
@pytest.mark.parametrize("marks", MARKDOWN + OTHER_MARKUP + MASKED_LINKS + COLOUR_CODES, ids=ascii)
def test_markup_inside_words(marks, start, end):
    text = each_word(lambda word: word[:start] + word[start:end].join(marks) + word[end:])
    assert ids(text) == ids(PLAIN)


WHOLE_TEXTS = {
    "emphasis": each_word(lambda word: f"{word[0]}**{word[1:3]}**{word[3:]}"),
    "joined emoji": indicators(PLAIN),
    "emoji kept from pairing": indicators(PLAIN, "\u200b"),
    "spaced emoji": indicators(PLAIN, " "),
    "emoji shortcodes": re.sub("[a-z]", r":regional_indicator_\g<0>:", PLAIN),
    "signs as letters": PLAIN.replace("o", "⭕"),
    "letter before": each_word("x{}".format),
    "letter after": each_word("{}q".format),
    "no spaces": PLAIN.replace(" ", ""),
    "some spaces": "those gardenersplant yellowtulipsevery spring",
    "encoded path": "https://example.com/" + percent(PLAIN),
    "link with a scheme": PLAIN + " https://example.com/good-luck",
    "straight quotes": f'"{PLAIN}"',
    "curly quotes": f"“{PLAIN}”",
    "one quote": f'"{PLAIN}',
    "quoted words": each_word('"{}"'.format),
    "alt": f'<img src="a.png" alt="{PLAIN}">',
    "title": f"<a href='/a' title='{PLAIN}'></a>",
    "prose as a class": f'<span class="{PLAIN}"></span>',
    "comment": f"<!-- {PLAIN} -->",
}


@pytest.mark.parametrize("kind", WHOLE_TEXTS)
def test_disguised_text_reads_as_the_plain_text(kind):
    assert_reads_as(WHOLE_TEXTS[kind], PLAIN)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("wedon'tknowthegardeners", "we don't know the gardeners"),
        ('[see](https://example.com "good luck") here', "see here good luck"),
        ('<video title="good luck">', "video good luck"),
        ('<a class="u-url mention" rel="nofollow noopener noreferrer">see</a>', "see"),
        ('<img alt="photo.png"> here', "here"),
        ("see https://example.com/good%20luck/caf%C3%A9", "see"),
        ("Y3ll0w tuuuulips, #GoodLuck!", "yellow tulips, good luck!"),
        ("see news.example.co.uk/see/good-luck?at=1", "see news.example"),
        ('see <a href="https://example.com/a">example.com/good-lu...</a>', "see example ..."),
        ("example.com/good%20mornin%67", "example good morning"),
        ("see youtu.be/a1b2", "see youtu"),
        ("those §gardeners §plant §Yellow §TULIPS", "those gardeners plant yellow tulips"),
        ("§cthose §l§agardeners§r", "those gardeners"),
        ("§I know", "i know"),
        ("§train", "rain train"),
        ("yellow§tulips", "yellow tulips"),
        ("tu§lips", "tulips"),
        ("\x1b[mgood \x1b[morning", "good morning"),
        ("at <time>", "at 10"),
        ("", ""),
    ],
)
def test_reading(text, plain):
    assert_reads_as(text, plain)


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4 is 24",
        "see file_name",
        "see § 4",
        "line[i] is fine",
        "good luck 🇫🇷🇩🇪",
        "it is fine.he/she wrote it",
        'he wrote "good luck" on the wall',
        "grapes",
        "trait",
        "emigrant",
        "installation",
        "transmissions",
        "a café in zürich",
    ],
    ids=ascii,
)
def test_ordinary_text_is_left_alone(text):
    assert ids(text) == ids(text, VERSION_1)
    assert TOKENIZER.undisguise(TOKENIZER.tokenize([text]).normal) == [text]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a~~i~~a", "a i a"),
        ("a[i](https://example.com)a", "a i a"),
        ("§athe", "a## ##t ##h ##e"),
        (indicators("fr"), "🇫 🇷"),
        ("xgood", "x## ##g ##o ##o ##d"),
        ("\u202edoog", "d## ##o ##o ##g"),
        ("https://example.com/" + percent("good"), "<other>"),
        ("fine.de/good", "fine . d## ##e good"),
        ('"good"', '" good "'),
        ('<img alt="good">', "<other>"),
    ],
    ids=ascii,
)
def test_version_1_keeps_its_tokens(text, expected):
    assert [VOCABULARY.tokens[id_] for id_ in ids(text, VERSION_1)] == expected.split()


@pytest.mark.parametrize(
    "text",
    [
        "yellow.ok/ tulips",
        "yellow.ok/tulips-every-spring-1",
        "yellow.com/ tulips",
        "yellow.de/tulips",
        "yellow.com/a1 tulips",
        "example.com/a1,yellow,tulips",
        "example.com/a1...yellow tulips",
        "so.true/we-plant-yellow-tulips",
        "so.it/we-plant-yellow-tulips-2",
        "[see](#we-plant-yellow-tulips)",
        "[see](/yellow/tulips)here",
        "[see](yellow.tulips)",
        "[see](mailto:yellow-tulips)",
        "[see](https://example.com/()yellow-tulips)",
        "§yellow §tulips",
        "\x1b[yellow \x9btulips",
        "\x1b[1;yellow \x1b(tulips",
        "\x1b]8;yellow-tulips;",
        "\u202eyellow tulips",
        "yellow||tulips||a",
        "yellow`tulips`",
        "I__yellow__tulips",
        "<we class=yellow id=tulips>",
        "<we data-yellow=tulips>",
        '<kbd class="yellow tulips">',
        "[color=yellow][b=tulips][/b]",
        "[quote=yellow_tulips][/quote]",
        "https://example.com<kbd>yellow tulips",
        "https://example.com<!---->yellow tulips",
        "https://example.com[b]yellow[/b] tulips",
        "https://example.com>!yellow tulips!<",
    ],
    ids=ascii,
)
@pytest.mark.parametrize("tokenizer", [VERSION_1, TOKENIZER], ids=["1", "2"])
def test_words_that_a_reader_may_see_are_kept(text, tokenizer):
    assert set(ids("yellow tulips")) <= set(ids(text, tokenizer))


@pytest.mark.parametrize(
    ("text", "turned", "typed"),
    [
        ("\u202e" + PLAIN[::-1], PLAIN, PLAIN[::-1]),
        ("\u202e" + PLAIN, PLAIN[::-1], PLAIN),
        ("\u202edoog\u202c \u202ekcul\u202c", "good luck", "doog kcul"),
        ("\u202edoog\nluck", "good luck", "doog"),
        ("good luck\u202e", "good luck", ""),
    ],
    ids=ascii,
)
def test_overridden_text_is_read_in_both_orders(text, turned, typed):
    assert ids(text) == ids(f"{turned} {typed}")


@pytest.mark.parametrize("marks", [("~~", "~~"), *OTHER_MARKUP[1:], MASKED_LINKS[0]], ids=ascii)
def test_markup_between_words_parts_them(marks):
    assert_reads_as(f"we{'see'.join(marks)}it", "we see it")


def test_version_1_parts_no_words():
    assert len(ids("gardenersplant", VERSION_1)) == len("gardenersplant")


def test_normalise_takes_the_version():
    texts = series_of(["Go§4od", "Fine"])
    assert normalise(texts).to_list() == ["good", "fine"]
    assert normalise(texts, 1).to_list() == ["go§4od", "fine"]


@pytest.mark.parametrize(
    "unit",
    [
        *("the", "a*", "~~a", ">!", "a&c", "[a](/(", "<a b=c ", "<!--", "a.b%41", "\u202ea", "🇦 "),
        *('"a', "§a", "a.com/", "www.", "[a](#abc)", "[/b][url=http://"),
    ],
    ids=ascii,
)
def test_hostile_input_is_quick(unit):
    start = time.process_time()
    TOKENIZER.encode([unit * (100_000 // len(unit))])
    assert time.process_time() - start < 5  # quadratic time would take minutes


@pytest.mark.parametrize(
    ("written", "is_repaired"), [("9ot", True), ("gto", True), ("9ooot", True), ("9to", False)]
)
def test_digits_and_a_slip_together_are_no_disguise(written, is_repaired):
    vocabulary = Vocabulary(["got"], VOCABULARY.pieces)
    wanted = [vocabulary.ids["got"]]
    assert (ids(written, Tokenizer(vocabulary)) == wanted) == is_repaired
    assert ids(written, Tokenizer(vocabulary, version=2)) == wanted
