"""JSON's numbers, for the formats that store them as floats."""

import math
from decimal import Decimal

EXACT_IN_A_FLOAT = 15  # digits


def fits_a_float(number: bytes) -> bool:
    """Whether the nearest float, printed with as many digits or with the fewest, is the same."""
    if len(number) <= EXACT_IN_A_FLOAT and b"e" not in number.lower():
        return True
    nearest = float(number)
    if not nearest or math.isinf(nearest):
        return not number.lower().partition(b"e")[0].strip(b"-0.")
    exact = Decimal(number.decode())
    digits = len(exact.as_tuple().digits)
    return exact in (Decimal(repr(nearest)), Decimal(f"{nearest:.{digits}g}"))
