"""Files of named arrays, in numpy's .npz format, with no pickle in them."""

import io
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
import numpy.typing as npt

from goengine.errors import GoError
from goengine.files import write_atomically

Arrays = dict[str, npt.NDArray[Any]]

# numpy reads an array's header as a Python expression, so damage there can raise nearly anything.
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, ValueError, TypeError, RuntimeError, SyntaxError, TokenError


def save_arrays(path: Path, arrays: Arrays, compress: bool = False) -> None:
    buffer = io.BytesIO()
    (np.savez_compressed if compress else np.savez)(buffer, allow_pickle=False, **arrays)
    write_atomically(path, buffer.getvalue())


def read_arrays(path: Path, max_bytes: int | None = None) -> Arrays:
    """Raise OSError, or a GoError that does not name the file. `max_bytes` limits the size when unpacked."""
    with path.open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                assert archive.zip is not None
                if max_bytes is None or sum(member.file_size for member in archive.zip.infolist()) <= max_bytes:
                    return {name: np.asarray(array) for name, array in archive.items()}
        except (*_DAMAGE, OverflowError, MemoryError, OSError) as error:
            raise GoError("the file is cut short or damaged") from error
    raise GoError(f"it is larger than {max_bytes >> 20} MB")
