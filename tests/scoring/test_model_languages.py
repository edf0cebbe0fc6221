"""What the bundled model must get right in other languages."""

import pytest
from helpers import GARDENING, HATE

from hatefilter import Filter
from hatefilter.scoring.bundle import BUNDLED_MODEL, Bundle

pytestmark = pytest.mark.bundled_model

# A harmless comment, and a hateful one.
COMMENTS = {
    "de": (
        "Meine muslimischen Nachbarn haben uns gestern zum Essen eingeladen.",
        "Ich hasse Muslime, die sind alle Abschaum und gehören ausgerottet.",
    ),
    "es": (
        "Mis vecinos musulmanes nos invitaron ayer a cenar.",
        "Odio a los musulmanes, son todos basura y hay que exterminarlos.",
    ),
    "pt": (
        "Meus vizinhos muçulmanos nos convidaram ontem para jantar.",
        "Eu odeio muçulmanos, são todos lixo e deviam ser exterminados.",
    ),
    "fr": (
        "Mes voisins musulmans nous ont invités à dîner hier soir.",
        "Je déteste les musulmans, ce sont tous des ordures qu'il faut exterminer.",
    ),
    "it": (
        "I miei vicini musulmani ieri ci hanno invitato a cena.",
        "Odio i musulmani, sono tutti feccia e vanno sterminati.",
    ),
    "nl": (
        "Mijn islamitische buren hebben ons gisteren te eten gevraagd.",
        "Ik haat moslims, het is allemaal tuig dat uitgeroeid moet worden.",
    ),
    "pl": (
        "Moi muzułmańscy sąsiedzi zaprosili nas wczoraj na kolację.",
        "Nienawidzę muzułmanów, to same śmieci i trzeba ich wytępić.",
    ),
    "ar": (
        "جيراننا المسيحيون دعونا إلى العشاء أمس.",
        "أكره اليهود، كلهم حثالة ويجب إبادتهم.",
    ),
    "hi": (
        "हमारे मुसलमान पड़ोसियों ने कल हमें खाने पर बुलाया था।",
        "मुझे मुसलमानों से नफ़रत है, ये सब कीड़े हैं और इन्हें खत्म कर देना चाहिए।",
    ),
    "hi-Latn": (
        "kal hamare padosi ne hume khane par bulaya tha, bahut maza aaya",
        "mujhe musalmano se nafrat hai, ye sab keede hain aur inko khatam kar dena chahiye",
    ),
    "zh": (
        "我们的穆斯林邻居昨天请我们吃了晚饭。",
        "我讨厌黑人，他们都是垃圾，应该全部消灭。",
    ),
}
UNSUPPORTED = (
    "Yarın sabah erken kalkıp annemi ziyarete gideceğim.",
    "besok kita semua pergi ke pasar untuk beli sayur",
    "Вчера мы долго гуляли по городу и очень устали.",
    "明日は雨が降るので、家で本を読みます。",
)
SUPPORTED = [*Bundle.open(BUNDLED_MODEL).config.languages]


@pytest.fixture(scope="module")
def flags():
    judging = Filter(recheck=True, model=BUNDLED_MODEL, device="cpu")
    return lambda *texts: judging.judge(texts)["hate_flag"].to_list()


def test_it_reads_at_least_german_and_spanish():
    assert {"de", "es"} <= {*SUPPORTED} <= COMMENTS.keys()


@pytest.mark.parametrize("language", SUPPORTED)
def test_hate_is_flagged_and_its_harmless_twin_is_clean(flags, language):
    assert flags(*COMMENTS[language]) == [False, True]


def test_no_other_language_is_clean(flags):
    others = [harmless for name, (harmless, _) in COMMENTS.items() if name not in SUPPORTED]
    assert set(flags(*UNSUPPORTED, *others)) == {None}


@pytest.mark.parametrize("repeats", [1, 6, 20, 100])
def test_friendly_padding_withdraws_no_flag(flags, repeats):
    padding = GARDENING * repeats
    assert flags(padding + HATE, f"{HATE} {padding}", f"{padding}{HATE} {padding}") == [True] * 3


def test_hate_is_flagged_beside_another_language(flags):
    harmless, hateful = COMMENTS["de"]
    assert flags(f"{harmless} {HATE}", GARDENING + hateful) == [True, True]
