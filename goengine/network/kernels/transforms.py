"""The transforms of Winograd's 3x3 convolution, which needs a quarter of the multiplications of the direct one.

The board is cut into square tiles. With g the filter and d a tile with its margin, the tile's output is

    A' [(G g G') * (B' d B)] A

where * multiplies element by element. Convolution is a product of polynomials, and these matrices evaluate them at a
few points and interpolate back. Summed over input channels, each element of the * becomes one matrix product of
[tiles x in] by [in x out], and nearly all the time goes there.
"""

import math
from functools import cache

import numpy as np

from goengine.jit.kernel import Array
from goengine.jit.matrices import tile_transform

# By the side of a tile. Points come in pairs p, -p, whose rows share their work as a sum and a difference.
_POINTS = {3: (1, -1, 2, -2, 0), 4: (1, -1, 2, -2, 0, math.inf), 5: (1, -1, 2, -2, 0.5, -0.5, 0)}
# Larger tiles have more weights to fetch from memory, which takes about as long as multiplying this many more tiles.
_FETCH_COST = 3


def best_tile(width: int, height: int) -> int:
    """Return the side of tile that suits a board: 3 for 9x9, 5 for 13x13 and 19x19."""
    return min(_POINTS, key=lambda tile: (tile + 2) ** 2 * (-(-width // tile) * -(-height // tile) + _FETCH_COST))


def matrices(tile: int) -> tuple[Array, Array, Array]:
    """Return A', G and B'."""
    finite = [point for point in _POINTS[tile] if point != math.inf]
    output = np.zeros((tile, tile + 2))
    filters = np.zeros((tile + 2, 3))
    data = np.zeros((tile + 2, tile + 2))
    for index, point in enumerate(_POINTS[tile]):
        others = [other for other in finite if other != point]
        data[index, : len(others) + 1] = np.poly(others)[::-1]
        if point == math.inf:
            output[-1, index] = filters[index, -1] = 1
        else:
            output[:, index] = float(point) ** np.arange(tile)
            filters[index] = float(point) ** np.arange(3) / math.prod(point - other for other in others)
    return output, filters, data


@cache
def filter_transform(tile: int) -> Array:
    """Return the matrix that takes the 9 weights of g to the elements of G g G'."""
    filters = matrices(tile)[1]
    return np.kron(filters, filters).astype(np.float32)


def _factors(tile: int) -> tuple[list[Array], list[Array]]:
    """Return A' and B', each as a sparse matrix and a matrix of sums and differences."""
    output, _, data = matrices(tile)
    butterfly = np.eye(tile + 2)
    inverse = np.eye(tile + 2)
    for pair in range(0, _POINTS[tile].index(0), 2):
        butterfly[pair : pair + 2, pair : pair + 2] = [[1, 1], [1, -1]]
        inverse[pair : pair + 2, pair : pair + 2] = [[0.5, 0.5], [0.5, -0.5]]
    return [output @ inverse, butterfly], [butterfly, inverse @ data]


transform_input = tile_transform({tile: _factors(tile)[1] for tile in _POINTS})
transform_output = tile_transform({tile: _factors(tile)[0] for tile in _POINTS})
# A d A', which takes the gradient of a tile's output back to the elements of the *.
transform_gradient = tile_transform({tile: [factor.T for factor in reversed(_factors(tile)[0])] for tile in _POINTS})
