"""Someone else's words that only a value gives away, and not its name."""

import re
from typing import Any

from hatefilter.records.known import Fallback
from hatefilter.records.paths import follow
from hatefilter.records.shapes import Field

_links_in = re.compile(r"https?://[^\s<>]+").findall


def without_fallback(message: dict[str, Any], fallback: Fallback) -> dict[str, Any]:
    """A reply without the copy of its parent that it opens with."""
    if type(message) is not dict or not any(follow(message, ".".join(fallback.proof))):
        return message
    return message | {
        key: text[copy.end() :]
        for key, pattern in fallback.patterns.items()
        if type(text := message.get(key)) is str and (copy := re.match(pattern, text))
    }


def own_elements(elements: list[Any], field: Field, owner: dict[str, Any]) -> list[Any]:
    """All but quoted posts and the previews of links."""
    beside = (text for text in owner.values() if field.is_preview and type(text) is str)
    links = {link for text in beside for link in _links_in(text)}

    def is_borrowed(element: dict[str, Any]) -> bool:
        if kinds := [key for key in field.skip_if if key in element]:
            return any(element[key] in field.skip_if[key] for key in kinds)
        return type(link := element.get("url")) is str and link in links

    return [each for each in elements if not (type(each) is dict and is_borrowed(each))]
