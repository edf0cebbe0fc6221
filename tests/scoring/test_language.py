import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hatefilter
from hatefilter.scoring import language
from hatefilter.scoring.bundle import Bundle
from hatefilter.scoring.language import LanguageDetector, iso_code
from hatefilter.text.tokenizer import Tokenizer
from train.augment.disguises import DISGUISES, disguise

FOREIGN = {
    "de": "Ich habe gestern den ganzen Abend auf den Zug gewartet.",
    "es": "Mañana vamos a comer con mis abuelos en el pueblo.",
    "fr": "Je ne comprends pas pourquoi le magasin est fermé aujourd'hui.",
    "pt": "Não consegui dormir ontem porque os vizinhos fizeram muito barulho.",
    "ru": "Вчера мы долго гуляли по городу и очень устали.",
    "el": "Αύριο θα πάμε όλοι μαζί στη θάλασσα.",
    "he": "אתמול הלכנו לשוק וקנינו הרבה פירות.",
    "hi": "कल हम सब मिलकर बाज़ार जाएंगे।",
    "ja": "明日は雨が降るので、家で本を読みます。",
    "zh": "我們明天早上要一起去圖書館看書。",
}
ENGLISH = "I hate all those people and they should leave this country"
CASUAL = [
    "lol",
    "gg ez",
    "no bueno",
    "danke schön",
    "ha ha ha ha ha ha",
    "😂😂😂 🔥🔥",
    "¯\\_(ツ)_/¯ ಠ_ಠ",
    "ngl dat fit bussin fr fr",
    "he stay trippin, ion even kno why",
    "dem boys be wildin out",
    "і ԝапт то ѕ е п ԁ аӏӏ оғ тһем аԝау",
    "RT @user: im a boss tho",
    "@hans_mueller @der_kleine_prinz @und_so_weiter #guten #morgen ok",
    "https://example.com/das/ist/eine/sehr/lange/adresse",
]


def letters_for(plain, disguised):
    return lambda text: text.lower().translate(str.maketrans(plain, disguised))


WRITINGS = {
    "plain": str,
    **{name: lambda text, name=name: disguise(text, name, Random(0)) for name in DISGUISES},
    "backwards": lambda text: text[::-1],
    "emoji between words": lambda text: text.replace(" ", " 🪁 "),
    "marks between words": lambda text: text.replace(" ", ". "),
    "accents": letters_for("aeiou", "áëíöü"),
    "Greek": letters_for("aeinoptuy", "αειηορτυγ"),
    "Cyrillic throughout": letters_for("acdehilnoprsty", "асԁеһіӏпоргѕту"),
    "mock Cyrillic": letters_for("aenru", "дэияц"),
}


@pytest.fixture(scope="module")
def detect():
    return LanguageDetector(Tokenizer(Bundle.open().vocabulary())).detect


def test_sentences_get_their_two_letter_code(detect):
    assert detect([*FOREIGN.values(), ENGLISH]) == [*FOREIGN, "en"]


def test_a_language_without_a_two_letter_code_is_noticed_all_the_same(detect):
    codes = detect(
        [
            "Ang mga bata nagdula sa gawas sa balay samtang nagluto ang ilang inahan.",
            "佢哋聽日唔得閒 所以我哋唔去飲茶喇。",
            "ئەمڕۆ کەشوهەوا زۆر خۆشە و دەچین بۆ بازاڕ",
        ]
    )
    assert codes == ["ceb", "yue", "ckb"]
    assert set(map(iso_code, [*codes, "sh", None])) == {None} and iso_code("de") == "de"


@pytest.mark.parametrize(
    ("code", "chance", "found"), [("sco", 0.99, None), ("nds", 0.6, None), ("nds", 0.9, "nds")]
)
def test_the_near_kin_of_english_are_doubted(detect, monkeypatch, code, chance, found):
    model = SimpleNamespace(predict=lambda *_, **__: ([f"__label__{code}"], [chance]))
    monkeypatch.setattr(language, "_model", lambda: model)
    assert detect(["dinnae fash yersel aboot thon wee bairn"]) == [found]


def test_case_handles_links_and_a_loan_word_do_not_hide_a_language(detect):
    german = FOREIGN["de"]
    texts = [german.upper(), f"@user {german} https://example.com/a 😂", f"Sorry, {german}"]
    assert detect(texts) == ["de"] * 3


@pytest.mark.parametrize("text", CASUAL)
def test_short_and_casual_comments_are_no_other_language(detect, text):
    assert detect([text])[0] in ("en", None)


@pytest.mark.parametrize("writing", WRITINGS)
def test_english_is_not_hidden_by_a_disguise(detect, writing):
    assert detect([WRITINGS[writing](ENGLISH)])[0] in ("en", None)


def test_a_fair_share_of_english_counts_even_in_several_stretches(detect):
    texts = [f"{ENGLISH} {pad} {pad} {ENGLISH}" for pad in FOREIGN.values()]
    assert set(detect(texts)) <= {"en", None}


def test_run_together_english_is_no_other_language(detect):
    assert set(detect([ENGLISH.replace(" ", ""), " ".join(ENGLISH)])) <= {"en", None}


@pytest.mark.parametrize(
    "aside", ["Sent from my iPhone", ENGLISH, ENGLISH[::-1], "Wiфи Goог Skyпе"]
)
def test_a_little_english_does_not_hide_a_long_foreign_text(detect, aside):
    for joiner in (" ", ""):
        long = [joiner.join([text] * 40) for text in FOREIGN.values()]
        assert detect([f"{text} {aside}" for text in long]) == [*FOREIGN]
        assert detect([f"{aside} {text}" for text in long]) == [*FOREIGN]


def test_a_result_does_not_depend_on_the_batch_or_the_thread(detect):
    texts = [*CASUAL, "", *(each for text in FOREIGN.values() for each in (ENGLISH, text))]
    alone = {text: detect([text])[0] for text in texts}
    batches = [Random(seed).sample(texts, len(texts)) for seed in range(16)]
    with ThreadPoolExecutor(4) as pool:
        for batch, codes in zip(batches, pool.map(detect, batches), strict=True):
            assert codes == [alone[text] for text in batch]


def test_odd_strings_are_judged_like_any_other(detect):
    assert detect([]) == []
    assert detect(["", " \n", "\x00\x1b\x85", "\ud800", "\uffff", "x" * 1_000_000]) == [None] * 6
    assert detect([f"{FOREIGN['de']}\n\x00\udc80\u2028{FOREIGN['de']}"]) == ["de"]


@settings(max_examples=50, deadline=None, database=None)
@given(st.lists(st.text(st.characters(exclude_categories=())), max_size=5))
def test_any_text_gets_a_code_or_none(detect, texts):
    codes = detect(texts)
    assert len(codes) == len(texts)
    assert all(code is None or len(code) == 2 for code in map(iso_code, codes))


def test_the_model_loads_late_and_without_a_downloader():
    script = (
        "import sys; from hatefilter.scoring import language;"
        "assert 'fasttext' not in sys.modules; language._model();"
        "assert not {'requests', 'robust_downloader'} & set(sys.modules)"
    )
    subprocess.run(
        [sys.executable, "-c", script], cwd=Path(hatefilter.__file__).parents[1], check=True
    )
