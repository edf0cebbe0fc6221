"""Remove HTML and BBCode from a comment without harming text that merely holds `<` or `&`."""

import html
import re

from hatefilter.text.clean.emphasis import GAP
from hatefilter.text.clean.sentences import sentence_in, sentence_in_link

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
MAY_HOLD_HTML_OR_COMMENT = f"{MAY_HOLD_HTML}|<!--"

# Version 1 leaves these three in the text.
_RARE_INLINE_TAGS = "tt|kbd|samp|var|wbr|nobr|big|bdi|bdo|dfn|ruby|spoiler|tg-spoiler"
_RARE_INLINE = re.compile(rf"</?(?:{_RARE_INLINE_TAGS})({_ATTRIBUTES})\s*/?>", re.IGNORECASE)
# Version 2 leaves these in the text.
_RARE_BLOCK_TAGS = "section|article|aside|header|footer|details|summary|figure|figcaption|center"
_RARE_BLOCK = re.compile(rf"</?(?:{_RARE_BLOCK_TAGS}|caption|tfoot|d[ldt])\s*/?>", re.IGNORECASE)
_ANY_TAG = re.compile(rf"<([a-zA-Z][\w-]*)(?=\s+[\w:-]+=)({_ATTRIBUTES})\s*/?>")
_COMMENT = re.compile("<!--([^<>]*)-->")

_ATTRIBUTE = re.compile(r"""\s([\w:-]+)=(?:"([^"<>]*)"|'([^'<>]*)'|([^\s"'<>]+))""")
_SHOWN = frozenset({"alt", "title", "aria-label"})
_MACHINERY = frozenset(
    """href src srcset sizes class id name style rel target width height lang dir translate type
    role color size face align valign border colspan rowspan start cite datetime loading decoding
    draggable tabindex referrerpolicy bgcolor cellpadding cellspacing onclick""".split()
)
_ADDRESS = re.compile(r"https?://|/", re.IGNORECASE)
_FILE_OR_SHORTCODE = re.compile(r"\S+\.\w{2,4}|:\w+:")
# Three plain words in a row; lists of classes and of link relations seldom have those.
_PROSE = re.compile(r"(?<!\S)(?:(?!no(?:follow|opener|referrer))[\w']+[.,!?]*(?:\s+|$)){3}")

# Without a closing tag, "[i]" is an index or an editor's letter.
MAY_HOLD_BBCODE = r"\[/[a-zA-Z]"
_VALUE = r"""(?:=["']?(?:([#\w%]{1,20})|https?://[^\s\[\]"']*)["']?)?"""
_BB_INLINE = "b|i|u|s|em|strike|del|sub|sup|spoiler|ispoiler|colou?r|size|font|url|highlight"
_BB_BLOCK = "quote|code|list|img|center|left|right|indent"
_BB_INLINE_TAG = re.compile(rf"\[/?(?:{_BB_INLINE}){_VALUE}\]", re.IGNORECASE)
_BB_BLOCK_TAG = re.compile(rf"\[/?(?:{_BB_BLOCK}){_VALUE}\]", re.IGNORECASE)
# Version 2 leaves these in the text, and any tag with a longer value or with attributes.
_BB_RARE_BLOCK = (
    r"h[1-6r]|heading|table|t[rdh]|tbody|thead|olist|[uo]l|li|\*|p|br|pre|tt|noparse|plain|align"
    "|justify|hide|icode|php|html|attach|attachment|media|video|youtube|previewyoutube|email|user"
)
_BB_OTHER_TAG = re.compile(
    rf"\[/?(?:({_BB_INLINE})|{_BB_BLOCK}|{_BB_RARE_BLOCK})(?::(?=[a-z]*\d)\w{{5,10}})?"
    r"((?:=|\s(?=\w+=))[^\[\]]*)?\]",
    re.IGNORECASE,
)
_BB_SETTING = re.compile(r"""\b(?:\w+=["']?#?\d\w*|(?:author|date|link|name|align)=)""")
_BB_LINK_TAG = re.compile(r"""\[\w+=["']?(https?://[^\s\[\]"']*)""", re.IGNORECASE)
_BB_ADDRESS = re.compile(r"\[url\]([^\s\[]*)\[/url\]", re.IGNORECASE)
_BB_WORDS = re.compile(r"(?!#[0-9a-fA-F]+$).*[^\W\d_]{3}")

# For polars. Once this markup is gone, a link before it would swallow the word after it.
MARKUP_AFTER_LINK = (
    r"(?i)((?:https?://|www\.)[^\s()\[\]<>\x22]*)"
    rf"(<!--|</?(?:{_RARE_INLINE_TAGS})\b|>!|\^\(|\[/?(?:{_BB_INLINE})[\]=]|\[[^\[\]\s]*\]\()"
)


def strip_html_keeping_prose(text: str, version: int) -> str:
    """Most platforms show a typed tag as text. Its prose goes last, where it splits no word."""
    if "<" not in text:
        return _without_entities(text)
    prose = _COMMENT.findall(text)
    text = _COMMENT.sub(GAP, text)
    prose += filter(None, map(_all_words, _RARE_INLINE.findall(text)))
    text = _RARE_INLINE.sub(GAP, text)
    if version > 2:
        text = _RARE_BLOCK.sub("\n", text)
    if "=" in text:
        text = _ANY_TAG.sub(_unless_known, text)
        prose += [
            words
            for tag in (*_BLOCK.findall(text), *_INLINE.findall(text))
            for name, *values in _ATTRIBUTE.findall(tag)
            if (words := _prose(name.lower(), "".join(values)))
            or (version > 2 and (words := _sentence(name, html.unescape("".join(values)))))
        ]
    return strip_html(" ".join([text, *dict.fromkeys(prose)]))


def without_bbcode(text: str, version: int) -> str:
    """A value in words is shown wherever BBCode is not obeyed. It goes last, like a tag's prose."""
    text = _BB_ADDRESS.sub(r" \1 ", text)
    values = [*_BB_INLINE_TAG.findall(text), *_BB_BLOCK_TAG.findall(text)]
    if version > 2:
        values += map(sentence_in_link, _BB_LINK_TAG.findall(text))
    text = _BB_BLOCK_TAG.sub(" ", _BB_INLINE_TAG.sub(GAP, text))
    if version > 2:
        values += [
            _BB_SETTING.sub("", value).strip("= ").replace('"', " ")
            for _, value in _BB_OTHER_TAG.findall(text)
        ]
        text = _BB_OTHER_TAG.sub(lambda tag: GAP if tag[1] else " ", text)
    return " ".join([text, *dict.fromkeys(filter(_BB_WORDS.match, values))])


def _unless_known(tag: re.Match[str]) -> str:
    """Any part of an unknown tag may be a word, and its values are no quotations."""
    if _BLOCK.fullmatch(tag[0]) or _INLINE.fullmatch(tag[0]):
        return tag[0]
    return f" {tag[1]} {_all_words(tag[2])} "


def _all_words(attributes: str) -> str:
    return " ".join(
        "".join(values) if name.lower() in _SHOWN else f"{name} {''.join(values)}"
        for name, *values in _ATTRIBUTE.findall(attributes)
    )


def _prose(name: str, value: str) -> str:
    if name in _SHOWN:
        return "" if _FILE_OR_SHORTCODE.fullmatch(value) else value
    if name.isalpha() and name not in _MACHINERY:
        return f"{name} {value}"
    is_css = name == "style" and ":" in value
    return value if not is_css and _PROSE.search(value) else ""


def _sentence(name: str, value: str) -> str:
    """What an attribute holds besides machinery."""
    find = sentence_in_link if _ADDRESS.match(value) else sentence_in
    return f"{sentence_in(name)} {find(value)}".strip()


def strip_html(text: str) -> str:
    """Return the text that a browser would show."""
    # Inline tags leave no gap, since Mastodon splits links and hashtags mid-word with them.
    return _without_entities(_INLINE.sub("", _BLOCK.sub("\n", text)))


def _without_entities(text: str) -> str:
    for _ in range(2):  # Reddit escapes its users' entities once more.
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return text
