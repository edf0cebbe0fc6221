"""OpenAI's route, through OpenAI's own client."""

import openai
import pytest
from helpers import FINE, HATE, INSULT, THREAT
from openai.types import ModerationCreateResponse
from serving import KEY

from hatefilter.serve.access import Access

UNSCORED = {"illicit", "illicit/violent", "sexual/minors", "violence/graphic"}
UNSCORED |= {"self-harm", "self-harm/instructions", "self-harm/intent"}


@pytest.fixture(scope="module")
def moderations(server):
    with server.openai() as client:
        yield client.moderations


def test_an_answer_fits_the_clients_types_and_says_what_is_unscored(moderations):
    answer = moderations.with_raw_response.create(input=HATE, model="text-moderation-stable")
    body = answer.http_response.json()
    assert ModerationCreateResponse.model_validate(body, strict=True).id.startswith("modr-")
    (result,) = body["results"]
    applied = result["category_applied_input_types"]
    assert len(applied) == 13 and {name for name in applied if not applied[name]} == UNSCORED
    for name, kinds in applied.items():
        flag, score = result["categories"][name], result["category_scores"][name]
        assert (flag, score) == (False, 0) if name in UNSCORED else kinds == ["text"] and score > 0


def test_a_list_gets_a_result_for_each_string(moderations):
    fine, empty, hate, insult, threat = moderations.create(
        input=[FINE, "", HATE, INSULT, THREAT]
    ).results
    assert not fine.flagged and not empty.flagged
    assert hate.flagged and hate.categories.hate and not hate.categories.sexual
    assert insult.flagged and insult.categories.harassment and not insult.categories.hate
    assert threat.flagged and threat.categories.violence
    assert threat.categories.harassment_threatening


def test_parts_get_one_result_with_the_highest_scores(moderations):
    parts = [{"type": "text", "text": text} for text in (FINE, HATE)]
    (result,) = moderations.create(input=parts).results
    (alone,) = moderations.create(input=HATE).results
    assert result.flagged and result.category_scores.hate == alone.category_scores.hate


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([{"type": "image_url", "image_url": {"url": "data:image/png;base64,"}}], "images"),
        ([{"type": "text"}], "A part must be"),
        ([], "Give a string"),
        (7, "Expected"),
        ([FINE] * 1001, "at most 1,000 comments"),
    ],
)
def test_what_cannot_be_moderated_is_an_error(moderations, given, message):
    with pytest.raises(openai.BadRequestError, match=message) as refused:
        moderations.create(input=given)
    assert (refused.value.type, refused.value.param) == ("invalid_request_error", "input")


def test_the_key_is_the_clients_api_key(start):
    server = start(Access(KEY))
    with server.openai(KEY) as client:
        assert client.moderations.create(input=HATE).results[0].flagged
    with server.openai("wrong") as client, pytest.raises(openai.AuthenticationError) as refused:
        client.moderations.create(input=HATE)
    assert refused.value.code == "invalid_api_key"
