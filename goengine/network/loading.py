"""Opening a network file of any supported kind."""

import gzip
import zlib
from pathlib import Path

import numpy as np

from goengine.errors import GoError
from goengine.features.encoder import KNOWN_SCALARS
from goengine.features.planes import PLANES
from goengine.network.archive import read_archive
from goengine.network.katago import is_katago, parse_katago
from goengine.network.layers import Network

MAX_BYTES = 2 << 30  # uncompressed; KataGo's b28c512nbt has 290 MB
_CHUNK = 1 << 22
_LEAST_WEIGHT = 1e-12


def load_network(path: Path) -> Network:
    """Read one of our networks or of KataGo's, told apart by content. Raise GoError if it cannot be used."""
    try:
        network = _read(path)
        if unknown := [*(set(network.planes) - set(PLANES)), *(set(network.scalars) - set(KNOWN_SCALARS))]:
            raise GoError(f"it wants the input {min(unknown)!r}, which this version does not have")
        _flush_tiny_weights(network)
        return network
    except (GoError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        cause = error if isinstance(error, GoError) else "the file is cut short or damaged"
        raise GoError(f"cannot load the network {path}: {cause}") from error
    except OSError as error:
        raise GoError(f"cannot load the network {path}: {error.strerror}") from error


def _flush_tiny_weights(network: Network) -> None:
    """Set to zero the weights that are denormal, or whose products would be: they slow Intel's cores many times."""
    for layer in network.layers:
        for array in layer.arrays.values():
            array[np.abs(array) < _LEAST_WEIGHT] = 0


def _read(path: Path) -> Network:
    with path.open("rb") as file:
        magic = file.read(2)
    if magic == b"PK":
        return read_archive(path, MAX_BYTES)
    with gzip.open(path) if magic == b"\x1f\x8b" else path.open("rb") as stream:
        chunks = [stream.read(1024)]
        if not is_katago(chunks[0]):
            raise GoError("it is neither a goengine network nor a KataGo network")
        while chunk := stream.read(_CHUNK):
            chunks.append(chunk)
            if len(chunks) * _CHUNK > MAX_BYTES:
                raise GoError(f"the network is larger than {MAX_BYTES >> 20} MB")
    return parse_katago(b"".join(chunks))
