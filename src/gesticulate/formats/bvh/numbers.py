"""A table of numbers as text, by array operations: several times as fast as formatting each."""

import numpy as np
from numpy.typing import NDArray

from gesticulate.arrays import Floats

_LARGEST = 1e9


def table_to_text(table: Floats, decimals: NDArray[np.int_]) -> str:
    """A line for each row, with so many decimals in each column, from 1 to 9."""
    size = np.abs(table, dtype=np.float64)
    if not size.max() < _LARGEST:
        line = " ".join(f"%.{count}f" for count in decimals) + "\n"
        return line * len(table) % tuple(table.ravel().tolist())
    scaled, most = np.rint(size * 10.0**decimals), int(decimals.max())
    whole = np.floor(scaled / 10.0**decimals)
    fraction = ((scaled - whole * 10.0**decimals) * 10.0 ** (most - decimals)).astype(np.uint32)
    digits, point = whole.astype(np.uint32), 1 + len(str(int(whole.max())))

    # Every number gets the same room, and a character that it does not need is left at zero.
    characters = np.empty((point + most + 2, *table.shape), np.uint8)
    characters[0], characters[point], characters[-1] = np.signbit(table) * ord("-"), *b". "
    characters[-1, :, -1] = ord("\n")
    for place in range(point - 1, 0, -1):
        needed = (digits > 0) | (place == point - 1)
        digits, digit = _last_digit(digits)
        characters[place] = digit * needed
    for place in range(most, 0, -1):
        fraction, digit = _last_digit(fraction)
        characters[point + place] = digit * (place <= decimals)
    return characters.transpose(1, 2, 0).tobytes().translate(None, b"\0").decode("ascii")


def _last_digit(numbers: NDArray[np.uint32]) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    """The numbers without it, and its character."""
    rest = numbers // 10
    return rest, (numbers - 10 * rest).astype(np.uint8) + ord("0")
