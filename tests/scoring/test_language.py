import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import numpy as np
import pytest
from helpers import GARDENING
from hypothesis import given, settings
from hypothesis import strategies as st

import hatefilter
from hatefilter.scoring.bundle import Bundle
from hatefilter.scoring.english import EnglishTest, Words
from hatefilter.scoring.language import LATIN, iso_codes, languages_of
from hatefilter.series import series_of
from hatefilter.text.tokenizer import Tokenizer
from hatefilter.text.vocabulary import Vocabulary
from train.augment.disguises import DISGUISES, disguise
from train.languages import english as training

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
    "thanks Przemyslaw",
    "PogChamp KEKW " * 20,
    "ha ha ha ha ha ha",
    "😂😂😂 🔥🔥",
    "¯\\_(ツ)_/¯ ಠ_ಠ",
    "ngl dat fit bussin fr fr",
    "he stay trippin, ion even kno why",
    "dem boys be wildin out",
    "RT @user: im a boss tho",
    "@hans_mueller @der_kleine_prinz @und_so_weiter #guten #morgen ok",
    "https://example.com/das/ist/eine/adresse",
    "We had a lovely time there, and the only word that I learnt all week was спасибо.",
]


def letters_for(plain, disguised):
    return lambda text: text.lower().translate(str.maketrans(plain, disguised))


WRITINGS = {
    "plain": str,
    **{name: lambda text, name=name: disguise(text, name, Random(0)) for name in DISGUISES},
    "emoji between words": lambda text: text.replace(" ", " 🪁 "),
    "marks between words": lambda text: text.replace(" ", ". "),
    "accents": letters_for("aeiou", "áëíöü"),
}


# fastText is unsure of these, or has no two-letter code for them.
UNNAMED = [
    "kal hum sab log bazaar jayenge aur khana khayenge",
    "this movie bilkul bakwas hai yaar mat dekhna",
    "I really like मिठाई",
    "besok kita semua pergi ke pasar untuk beli sayur",
    "hindi ko alam kung saan sila pupunta bukas",
    "kesho tutakwenda sokoni kununua matunda na mboga",
    "佢哋聽日唔得閒 所以我哋唔去飲茶喇。",
    "ئەمڕۆ کەشوهەوا زۆر خۆشە و دەچین بۆ بازاڕ",
    "odio las lentejas",
    "спасибо",
    "谢谢你",
]
BUNDLED = Bundle.open().vocabulary()


def detector(vocabulary):
    test, tokenizer = EnglishTest(vocabulary), Tokenizer(vocabulary)

    def detect(texts):
        texts = tokenizer.tokenize(texts)
        foreign = test.are_foreign(texts)
        codes = zip(iso_codes(texts, foreign), foreign, strict=True)
        return [code or ("other" if is_foreign else None) for code, is_foreign in codes]

    return detect


@pytest.fixture(scope="module")
def detect():
    return detector(BUNDLED)


def test_sentences_get_their_two_letter_code(detect):
    assert detect([*FOREIGN.values(), ENGLISH]) == [*FOREIGN, "en"]


@pytest.mark.parametrize("text", UNNAMED, ids=ascii)
def test_a_language_needs_no_name_to_be_noticed(detect, text):
    assert detect([text])[0] not in ("en", None)


@pytest.mark.parametrize(
    "words",
    [[], BUNDLED.words[:300], [*{*" ".join([*UNNAMED, *FOREIGN.values()]).lower().split()}]],
    ids=["none", "few", "foreign"],
)
def test_the_vocabulary_does_not_decide(words):
    codes = detector(Vocabulary(words, BUNDLED.pieces))([ENGLISH, *FOREIGN.values(), *UNNAMED[:2]])
    assert codes[0] == "en" and not {"en", None} & set(codes[1:])


def test_case_handles_links_and_a_loan_word_do_not_hide_a_language(detect):
    german = FOREIGN["de"]
    texts = [german.upper(), f"@user {german} https://example.com/a 😂", f"Sorry, {german}"]
    assert detect(texts) == ["de"] * 3


def test_a_sentence_without_spaces_is_no_mention(detect):
    texts = [f"{handle}{FOREIGN['zh']}" for handle in ("@", "@bob", "@bob_1", "u/bob", "@小明")]
    assert detect([*texts, f"@{FOREIGN['ja'].replace('、', '')}"]) == ["zh"] * 5 + ["ja"]
    assert detect([f"@小明同学 {ENGLISH}"]) == ["en"]


@pytest.mark.parametrize("text", CASUAL)
def test_short_and_casual_comments_are_no_other_language(detect, text):
    assert detect([text])[0] in ("en", None)


@pytest.mark.parametrize("writing", WRITINGS)
def test_english_is_not_hidden_by_a_disguise(detect, writing):
    assert detect([WRITINGS[writing](ENGLISH)])[0] in ("en", None)


def test_run_together_english_is_no_other_language(detect):
    assert set(detect([ENGLISH.replace(" ", ""), " ".join(ENGLISH)])) <= {"en", None}


@pytest.mark.parametrize("aside", ["Sent from my iPhone", GARDENING + ENGLISH])
def test_english_does_not_hide_a_foreign_text(detect, aside):
    texts = [f"{text} {aside}" for text in FOREIGN.values()]
    assert not {"en", None} & set(detect(texts))


def named(*texts):
    return languages_of(Tokenizer(BUNDLED).normalise(texts))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("de", "so ein quatsch echt"),
        ("es", "jajaja q bueno estuvo eso"),
        ("fr", "mdr jsuis trop fatigué là"),
        ("it", "ma che bella giornata raga"),
        ("nl", "wat een lekker weertje vandaag"),
        ("pl", "no i po co ci to wszystko"),
        ("pt", "kkkk vc nao sabe de nada"),
        ("hi-Latn", "this movie bilkul bakwas hai yaar mat dekhna"),
        ("hi-Latn", "bhai kal milte h"),
        ("hi", "यह फोन बहुत अच्छा है"),
        ("hi", "ye log बेकार hain"),
        ("hi", "खाना समय पर आना चाहिए"),
        ("ar", "خلاص مش لازم"),
        ("ar", "انا مش فاهم حاجة خالص"),
        ("zh", "太好吃了"),
        ("zh", "新的 iPhone 什么时候到货"),
    ],
    ids=ascii,
)
def test_short_casual_comments_are_named(name, text):
    assert named(text) == [(name,)]


@pytest.mark.parametrize(
    "text",
    [
        "besok kita semua pergi ke pasar untuk beli sayur",
        "gue ga tau mau ke mana",
        "yarın sabah erken kalkmam lazım",
        "kesho tutakwenda sokoni kununua matunda na mboga",
        "hindi ko alam kung saan sila pupunta bukas",
        "ek het nie geweet dat hulle môre kom nie",
        "demà anirem a la platja amb els nens",
        "jag vet inte vad vi ska äta i kväll",
        "فردا با هم به بازار می‌رویم",
        "کل ہم سب بازار جائیں گے",
        "उद्या आम्ही सगळे बाजारात जाणार आहोत",
        "भोलि हामी सबै बजार जान्छौं",
        "今日は本当に楽しかった",
        "東京大学の入学試験結果発表です",
        "佢哋聽日唔得閒 所以我哋唔去飲茶喇。",
    ],
    ids=ascii,
)
def test_a_neighbour_does_not_pass_for_a_language_that_a_model_may_read(text):
    assert not {*named(text)[0]} & {*LATIN[1:], "ar", "hi", "zh"}


def test_each_language_of_a_comment_is_named():
    german, turkish = FOREIGN["de"], "Yarın sabah erken kalkıp annemi ziyarete gideceğim."
    others = (FOREIGN["es"], FOREIGN["ru"], FOREIGN["zh"], turkish, GARDENING * 8)
    found = named(*(f"{german} {other}" for other in others))
    assert [{*names} - {"de"} for names in found] == [{"es"}, {"ru"}, {"zh"}, {"tr"}, set()]
    assert all("de" in names for names in found)


def test_fitted_weights_lean_as_their_texts_do():
    texts = ["the rain fell", "the sun rose", "der regen fiel", "die sonne schien"]
    weights = training.fit(texts, np.array([False, False, True, True]))
    whole, _ = Words.of(series_of(["rain regen"])).slots()
    assert weights[whole[0]] < weights[whole[1]] and weights[0] == 0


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


@settings(max_examples=50)
@given(st.lists(st.text(st.characters(exclude_categories=())), max_size=5))
def test_any_text_gets_a_code_or_none(detect, texts):
    codes = detect(texts)
    assert len(codes) == len(texts)
    assert all(code in (None, "other", "hi-Latn") or len(code) == 2 for code in codes)


def test_the_model_loads_late_and_without_a_downloader():
    script = (
        "import sys; from hatefilter.scoring import language;"
        "assert 'fasttext' not in sys.modules; language._model();"
        "assert not {'requests', 'robust_downloader'} & set(sys.modules)"
    )
    subprocess.run(
        [sys.executable, "-c", script], cwd=Path(hatefilter.__file__).parents[1], check=True
    )
