"""An object's members, each with its value's own bytes."""

from contextlib import suppress

import msgspec

from hatefilter.formats.json.raw import members

_split_quickly = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def pairs(raw: bytes) -> list[tuple[str, bytes]]:
    """A key that is repeated comes as often."""
    with suppress(ValueError):
        found = _split_quickly(raw)
        values = list(map(bytes, found.values()))
        # A repeated key, which a dict loses, leaves quotes unaccounted for.
        if raw.count(b'"') == 2 * len(found) + b"".join(values).count(b'"'):
            return list(zip(found, values, strict=True))
    return [(str(each.key), raw[each.value_start : each.end]) for each in members(raw)]
