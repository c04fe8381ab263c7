"""Points to look or point at, as users write them."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from gesticulate.errors import GesticulateError

type Point = tuple[float, float, float]

BODY_RADIUS, BODY_HEIGHT = 0.25, 1.8
FURTHEST = 1e4


def parse_point(value: Any) -> Point:
    """From three numbers, or text such as "0,1.6,2"."""
    parts = re.split(r"[\s,;]+", value.strip(" ()[]")) if isinstance(value, str) else value
    with suppress(ValueError, TypeError):
        x, y, z = map(float, parts)
        if math.hypot(x, y, z) < FURTHEST:
            return x, y, z
    raise GesticulateError(f"write a point as X,Y,Z in metres, like 0,1.6,2, not {value!r}")


def parse_looks(value: Any) -> tuple[tuple[float, Point], ...]:
    """Times and points, in order: from one point, or from several as "X,Y,Z@SECONDS" or as pairs
    of seconds and a point."""
    if value is None:
        return ()
    given = [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)
    if given and not isinstance(given[0], Iterable):
        given = [(0, given)]
    return tuple(sorted(map(_look, given), key=lambda look: look[0]))


def check_outside(point: Point, place: Iterable[float] = (0, 0)) -> None:
    """Refuse a point that is inside a body that stands at this X and Z."""
    if math.dist(point[::2], place) < BODY_RADIUS and 0 <= point[1] < BODY_HEIGHT:
        raise GesticulateError(f"the point {write_point(point)} is inside the body")


def write_point(point: Point) -> str:
    return ",".join(repr(each).removesuffix(".0") for each in point)


def _look(value: Any) -> tuple[float, Point]:
    with suppress(ValueError, TypeError):
        point, _, time = value.partition("@") if isinstance(value, str) else (value[1], 0, value[0])
        if 0 <= (seconds := float(str(time).strip().removesuffix("s") or 0)) < math.inf:
            return seconds, parse_point(point)
    raise GesticulateError(f"write a look as X,Y,Z or X,Y,Z@SECONDS, not {value!r}")
