"""Tell the turns of a training conversation, which stay in their record, from comments."""

from typing import Any

from hatefilter.records import names
from hatefilter.records.platforms import about

_SPEAKERS = ("role", "from", "speaker", "sender", "author")
_ROLES = frozenset(
    """system developer user human prompter assistant gpt bot chatbot model ai tool function
    function_call observation""".split()
)


def are_turns(elements: list[Any], name: str) -> bool:
    """`name` is that of the array, simplified."""
    first = elements[0] if elements else None
    if not isinstance(first, dict):
        return False
    is_dialogue = name in names.DIALOGUES
    speaker = next((key for key in _SPEAKERS if key in first), None)
    if speaker is None:
        return is_dialogue and "assistant" in first
    roles = (str(each.get(speaker)).lower() for each in elements if isinstance(each, dict))
    is_shaped = first.keys() == {"from", "value"} or first.keys() == {"role", "content"}
    if not (is_dialogue or is_shaped or all(map(_ROLES.__contains__, roles))):
        return False
    # A comment has an id, a time or an author beside any role.
    rest = {key: value for key, value in first.items() if key != speaker}
    return not any(about(rest))
