"""Our own network file: a .npz archive of plain arrays, and one JSON description named "network"."""

import json
from collections.abc import Mapping
from dataclasses import fields
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np

from goengine.archives import read_arrays, save_arrays
from goengine.errors import GoError
from goengine.jit.kernel import Array
from goengine.network.layers import Network
from goengine.network.operation import operations

FORMAT_VERSION = 1


def save_network(network: Network, path: Path) -> None:
    kinds = {operation: kind for kind, operation in operations().items()}
    arrays = {}
    layers: list[dict[str, Any]] = []
    for index, layer in enumerate(network.layers):
        layers.append({"kind": kinds[type(layer)]})
        for key, value in vars(layer).items():
            if isinstance(value, np.ndarray):
                arrays[f"{index}.{key}"] = value
            else:
                layers[-1][key] = value.value if isinstance(value, Enum) else value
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
        kind = entry.pop("kind")
        if kind not in operations():
            raise GoError(f"layers of the kind {kind!r:.50} need a newer goengine")
        types = {field.name: field.type for field in fields(operations()[kind])}
        values = {key: _converted(types[key], value) for key, value in entry.items()}
        values |= {key: archive[f"{index}.{key}"].astype(np.float32) for key in types if types[key] is Array}
        layers.append(operations()[kind](**values))
    mean, deviation, lead = map(float, description["score_scales"])
    planes, scalars = (tuple(map(str, description[key])) for key in ("planes", "scalars"))
    name = str(description["name"])
    notes = dict(description["notes"])
    return Network(name, planes, scalars, tuple(layers), (mean, deviation, lead), notes)


def _converted(kind: Any, value: Any) -> Any:
    if kind == str | None:
        return None if value is None else str(value)
    return kind(value)
