"""The server reads the bundle's languages without being asked, and refuses the rest."""

import pytest
from helpers import FINE, FRENCH, GERMAN, GERMAN_HATE, SPANISH, SPANISH_HATE
from serving import ANALYZE, JUDGE, MODERATIONS, analysis, summary_scores


def language_error(answer):
    assert answer.status == 400
    return answer.error["details"][0]["languageNotSupportedByAttributeError"]


def test_every_route_scores_a_supported_language(server):
    texts = [GERMAN, GERMAN_HATE, FINE, SPANISH_HATE, SPANISH]
    expected = [False, True, False, True, False]
    judged = server.call(JUDGE, {"texts": texts}).json["results"]
    assert [each["hate_flag"] for each in judged] == expected
    assert judged == [server.call(JUDGE, {"texts": [text]}).json["results"][0] for text in texts]
    moderated = server.call(MODERATIONS, {"input": texts}).json["results"]
    assert [each["flagged"] for each in moderated] == expected
    for name in ("IDENTITY_ATTACK", "TOXICITY"):
        assert [server.scores(text, name)[name] >= 0.7 for text in texts] == expected


@pytest.mark.parametrize("tag", ["de", "de-AT", "DE_de", "de-Latn", "en"])
def test_a_caller_may_name_it(server, tag):
    answer = server.call(ANALYZE, analysis(GERMAN, "THREAT", languages=[tag])).json
    assert answer["detectedLanguages"] == ["de"] and summary_scores(answer)["THREAT"] < 0.5


def test_a_script_counts_in_a_tag(server):
    text = "kal hum sab log bazaar jayenge"
    answer = server.call(ANALYZE, analysis(text, "IDENTITY_ATTACK", languages=["hi-Latn"])).json
    assert answer["detectedLanguages"] == ["hi-Latn"] and summary_scores(answer)
    refused = server.call(ANALYZE, analysis(text, "IDENTITY_ATTACK", languages=["hi"]))
    assert language_error(refused)["requestedLanguages"] == ["hi"]


def test_perspective_refuses_an_attribute_that_the_language_lacks(server):
    names = ("TOXICITY", "SEVERE_TOXICITY", "THREAT")
    detected = language_error(server.call(ANALYZE, analysis(SPANISH, *names)))
    assert detected == {"detectedLanguages": ["es"], "attribute": "THREAT"}
    requested = language_error(server.call(ANALYZE, analysis(FINE, *names, languages=["es"])))
    assert requested == {"requestedLanguages": ["es"], "attribute": "THREAT"}
    dropping = analysis(SPANISH, *names, dropUnsupportedAttributes=True, spanAnnotations=True)
    assert [*summary_scores(server.call(ANALYZE, dropping).json)] == [*names[:2]]


@pytest.mark.parametrize("second", [FRENCH, SPANISH])
def test_perspective_does_not_blame_a_language_that_it_reads(server, second):
    answer = server.call(ANALYZE, analysis(f"{GERMAN} {GERMAN} {second}", "THREAT"))
    assert language_error(answer)["detectedLanguages"] == ["de", "und"]
    assert answer.error["message"].endswith("languages: und")


def test_a_category_that_the_language_lacks_is_not_applied(server, start):
    (result,) = server.call(MODERATIONS, {"input": SPANISH}).json["results"]
    assert [name for name, types in result["category_applied_input_types"].items() if types] == [
        "hate"
    ]
    asking = start(flag_on=(("threat", None),))
    error = asking.call(MODERATIONS, {"input": [GERMAN, SPANISH_HATE, SPANISH]}).error
    assert error["code"] == "unsupported_language"
    assert "Input 2" in error["message"] and "threat" in error["message"]


@pytest.mark.parametrize(("text", "english_only"), [(FRENCH, False), (GERMAN, True)])
def test_no_route_calls_an_unread_language_clean(start, text, english_only):
    server = start(english_only=english_only)
    assert server.call(ANALYZE, analysis(text, languages=["en"])).status == 400
    error = server.call(MODERATIONS, {"input": [FINE, text]}).error
    assert error["code"] == "unsupported_language" and "Input 1" in error["message"]
    judged = server.call(JUDGE, {"texts": [text]}).json["results"]
    assert judged == [{"hate_score": None, "hate_flag": None}]
