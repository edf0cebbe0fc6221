"""Remove HTML from a comment without harming text that merely holds `<` or `&`."""

import html
import re

_BLOCK_TAGS = "p|br|div|li|ul|ol|blockquote|pre|hr|h[1-6]|table|tbody|thead|tr|td|th|img"
_INLINE_TAGS = "a|span|b|i|u|s|em|strong|code|del|ins|strike|sub|sup|small|font|mark|abbr|q|cite"
# Attributes must have values: "a <b and c> d" is a comparison, and words cannot hide in it.
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*"""
_BLOCK = re.compile(rf"</?(?:{_BLOCK_TAGS}){_ATTRIBUTES}\s*/?>", re.IGNORECASE)
_INLINE = re.compile(rf"</?(?:{_INLINE_TAGS}){_ATTRIBUTES}\s*/?>", re.IGNORECASE)
# The semicolon is required: html.unescape alone would turn "cut&copy" into "cut©".
_ENTITY_PATTERN = r"&(?:[a-zA-Z][a-zA-Z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});"
_ENTITY = re.compile(_ENTITY_PATTERN)

MAY_HOLD_HTML = rf"</?[a-zA-Z]|{_ENTITY_PATTERN}"


def strip_html(text: str) -> str:
    """Return the text that a browser would show."""
    # Inline tags leave no gap, since Mastodon splits links and hashtags mid-word with them.
    text = _INLINE.sub("", _BLOCK.sub("\n", text))
    for _ in range(2):  # Reddit escapes its users' entities once more.
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return text
