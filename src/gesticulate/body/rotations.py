"""Conversions between forms of rotation, for numpy and torch and any batch shape.

matrix      (..., 3, 3)  acts on column vectors
rotvec      (..., 3)     axis times angle in radians
quaternion  (..., 4)     unit length, x y z w, as in glTF
sixd        (..., 6)     the matrix's first two rows (Zhou et al. 2019), as in BEAT2's tools
"""

from gesticulate.arrays import Array, namespace, stacked, unstacked

TINY = 1e-12
_WELL_CONDITIONED = 0.1  # 4 w^2 at a turn of 162 degrees, which few joints ever reach


def rotvec_to_quaternion(rotvec: Array) -> Array:
    xp = namespace(rotvec)
    x, y, z = unstacked(rotvec)
    angle = xp.sqrt(x * x + y * y + z * z + TINY)
    scale = xp.sin(angle / 2) / angle
    return stacked([x * scale, y * scale, z * scale, xp.cos(angle / 2)])


def quaternion_to_rotvec(quaternion: Array) -> Array:
    """The shorter way round: angles are at most pi."""
    return _rotvec(*unstacked(quaternion))


def quaternion_to_matrix(quaternion: Array) -> Array:
    x, y, z, w = unstacked(quaternion)
    return _matrix(
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    )


def matrix_to_quaternion(matrix: Array) -> Array:
    return stacked(_unit(_scaled_quaternion(*_rows(matrix))))


def rotvec_to_matrix(rotvec: Array) -> Array:
    return quaternion_to_matrix(rotvec_to_quaternion(rotvec))


def matrix_to_rotvec(matrix: Array) -> Array:
    return _rotvec(*_scaled_quaternion(*_rows(matrix)))


def matrix_to_sixd(matrix: Array) -> Array:
    return namespace(matrix).reshape(matrix[..., :2, :], (*matrix.shape[:-2], 6))


def sixd_to_matrix(sixd: Array) -> Array:
    """Gram-Schmidt, so the rows need be neither of unit length nor at right angles."""
    return _matrix(*_orthonormal_rows(sixd))


def sixd_to_rotvec(sixd: Array) -> Array:
    return _rotvec(*_scaled_quaternion(*_orthonormal_rows(sixd)))


def directions_to_matrix(source: Array, target: Array) -> Array:
    """The smallest rotation that turns the vector `source` towards `target`, both (..., 3)."""
    xp = namespace(source)
    a, b, c = _unit(unstacked(source))
    d, e, f = _unit(unstacked(target))
    halfway = [b * f - c * e, c * d - a * f, a * e - b * d, 1 + a * d + b * e + c * f]
    opposite = halfway[3] < 1e-6
    if xp.any(opposite):  # the axis is then open: take any that is at right angles to them
        upright, zero = xp.abs(b) > 0.7, 0 * a
        half_turn = _where(upright, [-b, a, zero, zero], [c, zero, -a, zero])
        halfway = _where(opposite, half_turn, halfway)
    return quaternion_to_matrix(stacked(_unit(halfway)))


# Working on one array a component is several times faster than reducing over a short last axis.
def _rows(matrix: Array) -> list[list[Array]]:
    return [unstacked(matrix[..., row, :]) for row in range(3)]


def _orthonormal_rows(sixd: Array) -> list[list[Array]]:
    *first, d, e, f = unstacked(sixd)
    a, b, c = _unit(first)
    along = a * d + b * e + c * f
    d, e, f = _unit([d - along * a, e - along * b, f - along * c])
    return [[a, b, c], [d, e, f], [b * f - c * e, c * d - a * f, a * e - b * d]]


def _scaled_quaternion(*rows: list[Array]) -> list[Array]:
    """The quaternion times 4 q[k], for some k at which q is not too small to divide by."""
    (a, b, c), (d, e, f), (g, h, i) = rows
    x, y, z, w = best = [h - f, c - g, d - b, 1 + a + e + i]
    xp, wide = namespace(a), w < _WELL_CONDITIONED
    if not xp.any(wide):
        return best
    others = [
        [1 + a - e - i, b + d, c + g, x],
        [b + d, 1 - a + e - i, f + h, y],
        [c + g, f + h, 1 - a - e + i, z],
    ]
    largest = w
    for k, other in enumerate(others):
        best = _where(wide & (other[k] > largest), other, best)
        largest = xp.maximum(largest, other[k])
    return best


def _rotvec(x: Array, y: Array, z: Array, w: Array) -> Array:
    """From a quaternion of any length."""
    xp = namespace(x)
    sine = xp.sqrt(x * x + y * y + z * z + TINY**2)
    scale = xp.copysign(2 * xp.atan2(sine, xp.abs(w)) / sine, w)
    return stacked([x * scale, y * scale, z * scale])


def _where(condition: Array, chosen: list[Array], otherwise: list[Array]) -> list[Array]:
    where = namespace(condition).where
    return [where(condition, *pair) for pair in zip(chosen, otherwise, strict=True)]


def _unit(components: list[Array]) -> list[Array]:
    squared = sum((part * part for part in components), TINY**2)
    length = namespace(squared).sqrt(squared)
    return [part / length for part in components]


def _matrix(*rows: list[Array]) -> Array:
    flat = stacked([entry for row in rows for entry in row])
    return namespace(flat).reshape(flat, (*flat.shape[:-1], 3, 3))
