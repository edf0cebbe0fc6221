"""Each kind of disguise gives the ids of the plain text, and ordinary text stays as it is."""

import re
import string
import time

import pytest

from hatefilter.text.normalise import normalise, to_series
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
    assert TOKENIZER.undisguise([text]) == [plain]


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
    "reversed": "\u202e" + PLAIN[::-1],
    "reversed words": each_word(lambda word: f"\u202e{word[::-1]}\u202c"),
    "reversed lines": "\u202etnalp srenedrag esoht\nyellow tulips every spring",
    "encoded path": "https://example.com/" + percent(PLAIN),
    "partly encoded path": "example.com/" + PLAIN.replace(" ", "%20").replace("e", "%65"),
    "link with a scheme": PLAIN + " https://example.com/good-luck",
    "bare link": PLAIN + " news.example.co.uk/see/good-luck?at=1",
    "bare link with a rare ending": PLAIN + " example.garden/good-luck-to-you",
    "link as its own text": PLAIN + ' <a href="https://example.com/a">example.com/good-lu...</a>',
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
    assert TOKENIZER.undisguise([text]) == [text]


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


def test_version_1_parts_no_words():
    assert len(ids("gardenersplant", VERSION_1)) == len("gardenersplant")


def test_normalise_takes_the_version():
    texts = to_series(["Go§cod", "Fine"])
    assert normalise(texts).to_list() == ["good", "fine"]
    assert normalise(texts, 1).to_list() == ["go§cod", "fine"]


@pytest.mark.parametrize(
    "unit",
    ["the", "a*", "~~a", ">!", "a&c", "[a](/(", "<a b=c ", "<!--", "a.b%41", "\u202ea", "🇦 ", '"a'],
    ids=ascii,
)
def test_hostile_input_is_quick(unit):
    start = time.process_time()
    TOKENIZER.encode([unit * (100_000 // len(unit))])
    assert time.process_time() - start < 5  # quadratic time would take minutes
