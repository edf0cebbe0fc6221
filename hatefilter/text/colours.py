"""Colour and style codes, which a client obeys and does not show."""

# Patterns for polars.
COLOUR_CODE = "|".join(
    (
        r"\x03(?:[0-9]{1,2}(?:,[0-9]{1,2})?)?",  # IRC
        r"\x04[0-9a-fA-F]{6}(?:,[0-9a-fA-F]{6})?",
        r"(?:\x1b\[|\x{9b})[0-9;:?]*[a-zA-Z]|\x1b\([0B]",  # ANSI
        r"\x1b\]8;[^;\s\x1b]*;|\x1b\\",  # around a terminal link's address
        r"(?:\\e|\\x1[bB]|\\033|\\u001[bB]|\^\[|␛)\[[0-9;]+m",  # ANSI, as logs escape it
        r"§(?:#[0-9a-fA-F]{6}|[0-9a-xA-X])",  # Minecraft
    )
)
MAY_HOLD_ESCAPED_CODE = r"\[[0-9;]+m"
