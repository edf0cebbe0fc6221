"""Perspective's routes, through Google's own client wherever it can send the request."""

import json
import re

import pytest
from googleapiclient.errors import HttpError
from helpers import FINE, FRENCH, HATE, INSULT, THREAT
from serving import ANALYZE, KEY, analysis, summary_scores

from hatefilter.serve import limits
from hatefilter.serve.access import Access
from hatefilter.serve.perspective.calls import sentences

ATTRIBUTES = "TOXICITY SEVERE_TOXICITY IDENTITY_ATTACK INSULT PROFANITY THREAT SEXUALLY_EXPLICIT"
ALL = ATTRIBUTES.split()
LANGUAGE_ERROR = "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"


@pytest.fixture
def analyze(server):
    with server.perspective() as client:
        yield lambda body: client.comments().analyze(body=body).execute()


def refusal(analyze, body):
    with pytest.raises(HttpError) as refused:
        analyze(body)
    error = json.loads(refused.value.content)["error"]
    assert (refused.value.status_code, error["code"]) == (400, 400)
    assert error["status"] == "INVALID_ARGUMENT"
    return error


def run_batch(client, bodies):
    answers = {}
    batch = client.new_batch_http_request(lambda id_, *both: answers.update({id_: both}))
    for id_, body in bodies.items():
        batch.add(client.comments().analyze(body=body), request_id=id_)
    batch.execute()
    return answers


def test_an_answer_has_the_documented_shape(analyze):
    answer = analyze(analysis(INSULT, clientToken="t-1", doNotStore=True, sessionId="s"))
    score = {"value": summary_scores(answer)["TOXICITY"], "type": "PROBABILITY"}
    spans = [{"begin": 0, "end": len(INSULT), "score": score}]
    assert answer == {
        "attributeScores": {"TOXICITY": {"summaryScore": score, "spanScores": spans}},
        "languages": ["en"],
        "detectedLanguages": ["en"],
        "clientToken": "t-1",
    }


@pytest.mark.parametrize(
    ("text", "attribute"),
    [(INSULT, "TOXICITY"), (INSULT, "INSULT"), (HATE, "IDENTITY_ATTACK"), (THREAT, "THREAT")],
)
def test_each_attribute_tells_its_own_harm(server, text, attribute):
    scores = server.scores(text, *ALL)
    assert scores["TOXICITY"] >= scores[attribute] > 0.4
    assert max(server.scores(FINE, *ALL).values()) < 0.5


def test_aliases_and_severe_toxicity_follow_from_the_others(server):
    scores = server.scores(INSULT, *ALL, "OBSCENE", *(f"{name}_EXPERIMENTAL" for name in ALL))
    assert all(scores[f"{name}_EXPERIMENTAL"] == scores[name] for name in ALL)
    assert scores["OBSCENE"] == scores["PROFANITY"]
    attack = max(scores["IDENTITY_ATTACK"], scores["INSULT"], scores["THREAT"])
    assert scores["SEVERE_TOXICITY"] == round(scores["TOXICITY"] * attack, 4)


def test_spans_are_sentences_in_utf16_units(analyze, server):
    parts = ["What a lovely day 🌻🌻. ", INSULT + "\n", FINE]
    answer = analyze(analysis("".join(parts), spanAnnotations=True))
    units = "".join(parts).encode("utf-16-le")
    assert [
        (units[2 * span["begin"] : 2 * span["end"]].decode("utf-16-le"), span["score"]["value"])
        for span in answer["attributeScores"]["TOXICITY"]["spanScores"]
    ] == [(part, server.scores(part)["TOXICITY"]) for part in parts]


@pytest.mark.parametrize(
    "text", ["\n\nOne. Two", "One.\n \n", 'He said "no." Fine!? Ok…', "3.5 kg"]
)
def test_sentences_cover_the_text(text):
    assert "".join(sentence.text for sentence in sentences(text)) == text


def test_scores_under_their_threshold_are_left_out(analyze):
    requested = {"requestedAttributes": {"TOXICITY": {"scoreThreshold": 0.4}}}
    assert "attributeScores" not in analyze(analysis(FINE) | requested)
    answer = analyze(analysis(f"{FINE} {INSULT}", spanAnnotations=True) | requested)
    (span,) = answer["attributeScores"]["TOXICITY"]["spanScores"]
    assert span["begin"] == len(FINE) + 1


@pytest.mark.parametrize(
    ("body", "message", "kind"),
    [
        (analysis(""), "Comment must be non-empty.", "COMMENT_EMPTY"),
        ({"comment": {"text": "a"}}, "Missing requested_attributes", "NO_REQUESTED_ATTRIBUTES"),
        (analysis("a", "FLIRTATION"), "Unknown requested attribute: FLIRTATION", "INVALID_REQUEST"),
        (
            analysis("a") | {"comment": {"text": "a", "type": "HTML"}},
            "Currently, only 'PLAIN_TEXT' comments are supported",
            "INVALID_REQUEST",
        ),
        (
            {**analysis("a"), "requestedAttributes": {"THREAT": {"scoreType": "PERCENTILE"}}},
            "Attribute THREAT supports only the score type PROBABILITY",
            "INVALID_REQUEST",
        ),
        (
            analysis("a", languages=["en", "fr"]),
            "Attribute TOXICITY does not support request languages: fr",
            LANGUAGE_ERROR,
        ),
    ],
)
def test_errors_come_in_the_envelope(analyze, body, message, kind):
    error = refusal(analyze, body)
    assert (error["message"], error["details"][0]["errorType"]) == (message, kind)


def test_a_comment_is_limited_in_bytes(analyze):
    assert analyze(analysis("é " * 6826 + "é", languages=["en"]))["attributeScores"]
    error = refusal(analyze, analysis("é" * 10_241))
    assert "Value (20482) exceeded limit (20480)" in error["message"] and "details" not in error


def test_another_language_is_refused_even_if_the_caller_says_english(analyze):
    (detail,) = refusal(analyze, analysis(FRENCH))["details"]
    assert detail["errorType"] == LANGUAGE_ERROR
    assert detail["languageNotSupportedByAttributeError"] == {
        "detectedLanguages": ["fr"],
        "attribute": "TOXICITY",
    }
    assert refusal(analyze, analysis(FRENCH, languages=["en-GB"]))["details"] == [detail]
    answer = analyze(analysis("Good morning to you all", languages=["en-GB"]))
    assert (answer["languages"], answer["detectedLanguages"]) == (["en-GB"], ["en"])


def test_unsupported_attributes_can_be_dropped(analyze):
    assert "attributeScores" not in analyze(analysis(FRENCH, dropUnsupportedAttributes=True))
    answer = analyze(analysis(FINE, "SPAM", "INSULT", dropUnsupportedAttributes=True))
    assert [*answer["attributeScores"]] == ["INSULT"]


@pytest.mark.parametrize(
    "body",
    [
        '{comment: {text: "%s"}, languages: ["en"], requestedAttributes: {TOXICITY: {}}}',
        '{"comment": {"text": "%s", "type": null}, "requested_attributes": {"TOXICITY": null}, '
        '"do_not_store": "true", "languages": null, "span_annotations": "false"}',
        '{"comment": {"text": "%s", "type": 1}, "languages": "en", "context": {"entries": []}, '
        '"requestedAttributes": {"TOXICITY": {"score_type": 1, "score_threshold": "0.01"}}}',
    ],
)
def test_every_spelling_that_google_takes(server, body):
    assert summary_scores(server.call(ANALYZE, body % INSULT).json) == server.scores(INSULT)
    assert server.call(ANALYZE, (body % "café").encode("cp1252")).status == 400


def test_a_comment_cut_inside_an_emoji_is_scored(analyze):
    (span,) = analyze(analysis(INSULT + " \ud83d"))["attributeScores"]["TOXICITY"]["spanScores"]
    assert span["end"] == len(INSULT) + 2 and span["score"]["value"] > 0.4


def test_a_suggestion_is_acknowledged(server):
    scores = {"TOXICITY": {"summaryScore": {"value": 0}}}
    body = {"comment": {"text": FINE}, "attributeScores": scores, "clientToken": "t-2"}
    with server.perspective() as client:
        assert client.comments().suggestscore(body=body).execute() == {"clientToken": "t-2"}


def test_each_part_of_a_batch_succeeds_or_fails_by_itself(server, analyze):
    good = {
        "an id so long that the client folds its header " * 3 + "é": analysis(INSULT, *ALL),
        "spans": analysis(f"{FINE} {HATE}", spanAnnotations=True),
    }
    with server.perspective() as client:
        answers = run_batch(client, {"empty": analysis(""), **good, "german": analysis(FRENCH)})
    assert all(answers[id_] == (analyze(body), None) for id_, body in good.items())
    kinds = [answers[id_][1].error_details[0]["errorType"] for id_ in ("empty", "german")]
    assert kinds == ["COMMENT_EMPTY", LANGUAGE_ERROR]


def test_a_batch_answers_each_id_with_googles_prefix(server):
    request = f"POST {ANALYZE}?prettyPrint=false HTTP/1.1\r\n\r\n{json.dumps(analysis(FINE))}"
    headers = ("Content-ID: <a:1@forum.example>\r\n", "content-id: 2\r\n", "")
    body = "".join(f"--b\r\n{header}\r\n{request}\r\n" for header in headers) + "--b--"
    answer = server.call("/batch", body, {"Content-Type": "multipart/mixed; boundary=b"}).body
    assert answer.count(b"HTTP/1.1 200") == 3
    ids = re.findall(rb"Content-ID: (.*)\r", answer)
    assert ids == [b"<response-a:1@forum.example>", b"response-2"]


def test_googles_standard_parameters_are_accepted(server, analyze):
    given = {"fields": "attributeScores", "prettyPrint": False, "alt": "json", "x__xgafv": "2"}
    given |= dict.fromkeys(("quotaUser", "access_token", "oauth_token", "callback"), "a")
    given |= dict.fromkeys(("uploadType", "upload_protocol"), "a")
    with server.perspective() as client:
        answer = client.comments().analyze(body=analysis(FINE), **given).execute()
    assert answer == analyze(analysis(FINE))


def test_a_batch_carries_its_key_on_the_parts(start):
    server = start(Access(KEY))
    with server.perspective(KEY) as client:
        assert run_batch(client, {"a": analysis(FINE)})["a"][0]["attributeScores"]
    with server.perspective("wrong") as client, pytest.raises(HttpError, match="API key"):
        run_batch(client, {"a": analysis(FINE)})


def test_a_batch_is_limited_in_comments_and_sentences(server, monkeypatch):
    monkeypatch.setattr(limits, "COMMENTS", 2)
    monkeypatch.setattr(limits, "SENTENCES", 5)
    with server.perspective() as client:
        with pytest.raises(HttpError, match="at most 2 comments"):
            run_batch(client, dict.fromkeys("abc", analysis(FINE)))
        with pytest.raises(HttpError, match="at most 5 sentences"):
            run_batch(client, dict.fromkeys("ab", analysis("A. B. C.", spanAnnotations=True)))


@pytest.mark.parametrize(
    ("kind", "body", "message"),
    [
        ("application/json", "{}", "multipart/mixed"),
        ("multipart/mixed; boundary=b", "--b\n\nPOST /x HTTP/1.1\n\n{}", "closing boundary"),
    ],
)
def test_a_broken_batch_is_refused_whole(server, kind, body, message):
    answer = server.call("/batch", body, {"Content-Type": kind})
    assert answer.status == 400 and message in answer.error["message"]
