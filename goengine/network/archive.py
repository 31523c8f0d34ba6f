"""Our own network file: a .npz archive of plain arrays, and one JSON description named "network"."""

import json
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from goengine.archives import read_arrays, save_arrays
from goengine.errors import GoError
from goengine.jit.kernel import Array
from goengine.network.layers import Activation, Convolution, Function, Layer, Network, Pooling

FORMAT_VERSION = 1
_KINDS: dict[str, type[Layer]] = {"convolution": Convolution, "activation": Activation, "pooling": Pooling}


def save_network(network: Network, path: Path) -> None:
    arrays, layers = {}, []
    for index, layer in enumerate(network.layers):
        layers.append({"kind": type(layer).__name__.lower()})
        for key, value in vars(layer).items():
            if isinstance(value, np.ndarray):
                arrays[f"{index}.{key}"] = value
            else:
                layers[-1][key] = value.name.lower() if isinstance(value, Function) else value
    description = {"version": FORMAT_VERSION, "layers": layers}
    description |= {key: getattr(network, key) for key in ("name", "planes", "scalars", "score_scales", "notes")}
    arrays["network"] = np.frombuffer(json.dumps(description).encode(), np.uint8)
    save_arrays(path, arrays, compress=True)


def read_archive(path: Path, max_bytes: int) -> Network:
    arrays = read_arrays(path, max_bytes)
    if "network" not in arrays:
        raise GoError("the archive is not a goengine network")
    try:
        return _from_arrays(arrays)
    except GoError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RuntimeError, MemoryError) as error:
        raise GoError("the network's description or weights are damaged") from error


def _from_arrays(archive: Mapping[str, Array]) -> Network:
    description = json.loads(archive["network"].tobytes())
    if description["version"] != FORMAT_VERSION:
        raise GoError(f"format version {description['version']!r} needs a newer goengine; this reads {FORMAT_VERSION}")
    layers = []
    for index, entry in enumerate(description["layers"]):
        kind = _KINDS[entry.pop("kind")]
        values: dict[str, Any] = {key: _CONVERSIONS.get(key, _name)(value) for key, value in entry.items()}
        for field in fields(kind):
            if field.name in ("weights", "scale", "bias"):
                values[field.name] = archive[f"{index}.{field.name}"].astype(np.float32)
        layers.append(kind(**values))
    mean, deviation, lead = map(float, description["score_scales"])
    planes, scalars = (tuple(map(str, description[key])) for key in ("planes", "scalars"))
    name, notes = str(description["name"]), dict(description["notes"])
    return Network(name, planes, scalars, tuple(layers), (mean, deviation, lead), notes)


def _name(value: Any) -> str | None:
    return None if value is None else str(value)


_CONVERSIONS: dict[str, Any] = {"function": lambda name: Function[name.upper()], "start": int, "quadratic": bool}
