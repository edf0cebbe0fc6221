"""`comments:analyze` and `comments:suggestscore`. A batch is many calls, scored together."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Protocol

from hatefilter.scoring.language import ENGLISH, LATIN, UNKNOWN
from hatefilter.serve import limits
from hatefilter.serve.exchange import Json, RefusalError
from hatefilter.serve.perspective.attributes import (
    canonical,
    is_offered,
    scored_attributes,
    value_of,
)
from hatefilter.serve.perspective.messages import (
    AnalyzeRequest,
    AttributeSettings,
    Comment,
    SuggestRequest,
    invalid,
    parse,
)
from hatefilter.serve.service import Reading, Service

_END = re.compile(r"""[.!?…]["'”’)\]]{0,3}\s+|\n\s*""")
COMMENT_BYTES = 20_480
# Google takes an enum by its name or its number, and the first of each means "unspecified".
_PLAIN_TEXT = ("TEXT_TYPE_UNSPECIFIED", 0, "PLAIN_TEXT", 1)
_PROBABILITY = ("SCORE_TYPE_UNSPECIFIED", 0, "PROBABILITY", 1)


class Sentence(NamedTuple):
    text: str
    begin: int
    end: int


def sentences(text: str) -> Iterator[Sentence]:
    """They cover the whole text: spaces go with the sentence before them."""
    start = begin = 0
    for stop in (*(found.end() for found in _END.finditer(text)), len(text)):
        if (sentence := text[start:stop]).strip():
            end = begin + utf16_length(sentence)
            yield Sentence(sentence, begin, end)
            start, begin = stop, end


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


class Call(Protocol):
    """A checked request: the texts that it needs scored, and its answer once they are."""

    texts: list[str]

    def answer(self, readings: Sequence[Reading]) -> Json: ...


class Suggestion:
    """It is acknowledged and dropped, since the server stores nothing."""

    def __init__(self, service: Service, body: bytes) -> None:
        self._request = parse(body, SuggestRequest)
        self.texts: list[str] = []
        _check_comment(self._request.comment)
        if not self._request.attribute_scores:
            raise invalid("Missing attribute_scores")

    def answer(self, readings: Sequence[Reading]) -> Json:
        return _echo(self._request.client_token)


class Analysis:
    def __init__(self, service: Service, body: bytes) -> None:
        self._request = request = parse(body, AnalyzeRequest)
        _check_comment(request.comment)
        self._thresholds = _thresholds(request, scored_attributes(service.outputs))
        given = request.languages
        self._languages = [*filter(None, [given] if isinstance(given, str) else given)]
        self._offers = {tag: service.languages.get(_name_in(tag), ()) for tag in self._languages}
        self._supported = service.languages
        text = request.comment.text
        self._sentences = [*sentences(text)] if request.span_annotations else []
        self.texts = [text]
        if len(self._sentences) > 1:
            self.texts += [sentence.text for sentence in self._sentences]

    def answer(self, readings: Sequence[Reading]) -> Json:
        whole = readings[0]
        detected = [whole.language or (UNKNOWN if whole.is_foreign else ENGLISH)]
        answer = {
            "languages": self._languages or detected,
            "detectedLanguages": detected,
            **_echo(self._request.client_token),
        }
        names = []
        for name in self._thresholds:
            if not (refusal := self._wrong_language(name, whole, detected)):
                names.append(name)
            elif not self._request.drop_unsupported_attributes:
                raise refusal
        return self._scores(names, readings) | answer

    def _scores(self, names: Sequence[str], readings: Sequence[Reading]) -> Json:
        text, whole = self.texts[0], readings[0]
        spans = [*zip(self._sentences, readings[1:], strict=False)]
        spans = spans or [(Sentence(text, 0, utf16_length(text)), whole)]
        by_attribute = {}
        for name in names:
            threshold = self._thresholds[name]
            scores: Json = {}
            if (value := value_of(name, whole)) >= threshold:
                scores["summaryScore"] = _score(value)
            if span_scores := [
                {"begin": span.begin, "end": span.end, "score": _score(value)}
                for span, reading in spans
                if _is_read(name, reading) and (value := value_of(name, reading)) >= threshold
            ]:
                scores["spanScores"] = span_scores
            if scores:
                by_attribute[name] = scores
        return {"attributeScores": by_attribute} if by_attribute else {}

    def _wrong_language(
        self, name: str, whole: Reading, detected: list[str]
    ) -> RefusalError | None:
        if unsupported := [tag for tag, each in self._offers.items() if not is_offered(name, each)]:
            languages = {"requestedLanguages": self._languages}
        elif _is_read(name, whole):
            return None
        elif is_offered(name, self._supported.get(detected[0], ())):  # so it is a second one
            unsupported, languages = [UNKNOWN], {"detectedLanguages": [*detected, UNKNOWN]}
        else:
            unsupported, languages = detected, {"detectedLanguages": detected}
        return invalid(
            f"Attribute {name} does not support request languages: {', '.join(unsupported)}",
            "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
            languageNotSupportedByAttributeError={**languages, "attribute": name},
        )


METHODS: dict[str, Callable[[Service, bytes], Call]] = {
    "analyze": Analysis,
    "suggestscore": Suggestion,
}


def path_of(method: str) -> str:
    return f"/v1alpha1/comments:{method}"


def limit_sentences(count: int) -> None:
    if count > limits.SENTENCES:
        raise invalid(
            f"A request takes at most {limits.SENTENCES:,} sentences. Split it up, or leave out "
            "spanAnnotations."
        )


async def read_for(service: Service, calls: Sequence[Call]) -> list[list[Reading]]:
    texts = [text for call in calls for text in call.texts]
    limit_sentences(len(texts))
    readings = iter(await service.analyze(texts))
    return [[*islice(readings, len(call.texts))] for call in calls]


def _is_read(name: str, reading: Reading) -> bool:
    return not reading.is_unread and is_offered(name, reading.scores)


def _name_in(tag: str) -> str:
    """A BCP 47 tag's language, as a bundle names it: "pt-BR" is "pt", but "hi-Latn" is not "hi"."""
    code, *more = tag.lower().replace("_", "-").split("-")
    if code in (ENGLISH, "eng"):
        return ENGLISH
    return f"{code}-Latn" if "latn" in more and code not in LATIN else code


def _check_comment(comment: Comment) -> None:
    if not comment.text:
        raise invalid("Comment must be non-empty.", "COMMENT_EMPTY")
    if (size := len(comment.text.encode(errors="surrogatepass"))) > COMMENT_BYTES:
        raise RefusalError(
            f"Comment text was too many bytes. Value ({size}) exceeded limit ({COMMENT_BYTES})."
        )
    if comment.type not in _PLAIN_TEXT:
        raise invalid("Currently, only 'PLAIN_TEXT' comments are supported")


def _thresholds(request: AnalyzeRequest, scored: Sequence[str]) -> dict[str, float]:
    if not request.requested_attributes:
        raise invalid("Missing requested_attributes", "NO_REQUESTED_ATTRIBUTES")
    thresholds = {}
    for name, settings in request.requested_attributes.items():
        settings = settings or AttributeSettings()
        if settings.score_type not in _PROBABILITY:
            raise invalid(f"Attribute {name} supports only the score type PROBABILITY")
        if canonical(name) in scored:
            thresholds[name] = settings.score_threshold
        elif not request.drop_unsupported_attributes:
            raise invalid(f"Unknown requested attribute: {name}")
    return thresholds


def _score(value: float) -> Json:
    return {"value": value, "type": "PROBABILITY"}


def _echo(client_token: str) -> Json:
    return {"clientToken": client_token} if client_token else {}
