"""Models on disk: an .npz of plain arrays, with a version."""

import io
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rngsdp.errors import RngsdpError
from rngsdp.files import write_whole
from rngsdp.papers.populations.arrays import read_array
from rngsdp.papers.populations.base import MAX_PIXELS
from rngsdp.papers.procedure.activity import Activity
from rngsdp.papers.procedure.model import Model
from rngsdp.papers.procedure.rules import LEGENDRE_ORDERS
from rngsdp.sdp.templates import CELLS, Templates

VERSION = 1
LARGEST_ARRAY = 8 * MAX_PIXELS**2 + 4096


def save_model(model: Model, path: str | Path) -> None:
    arrays: dict[str, Any] = {
        "rngsdp_model": VERSION,
        "basis": model.basis.reshape(len(model.basis), *model.shape or (-1,)),
        "fixed": model.fixed,
        "counts": model.activity and model.activity.counts,
        "energies": model.activity and model.activity.energies,
        "templates": model.templates and model.templates.table.astype(np.float32),
        "code": model.code,
        "origin": model.origin,
        "fingerprints": np.array(list(model.seen), str),
        "used": np.array(list(model.seen.values()), np.int64),
    }
    file = io.BytesIO()
    np.savez_compressed(file, **{name: array for name, array in arrays.items() if array is not None})
    write_whole(path, file.getvalue())


def load_model(path: str | Path) -> Model:
    """A saved model, or an .npy file of orthonormal fields."""
    if Path(path).suffix.lower() == ".npy" and not zipfile.is_zipfile(path):
        return Model.of_basis(read_array(path), str(path))
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            if any(member.file_size > LARGEST_ARRAY for member in zipfile.ZipFile(file).infolist()):
                raise ValueError("an array is too large")
            return _read(arrays, str(path))
    except OSError as error:
        raise RngsdpError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, TypeError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise RngsdpError(f"{path} is neither a whole model from `rngsdp learn` nor an .npy basis ({error})") from error


def _read(arrays: Any, name: str) -> Model:
    if (version := int(arrays["rngsdp_model"])) != VERSION:
        raise RngsdpError(f"{name} is a model of version {version}, but this rngsdp reads version {VERSION}")
    model = Model.of_basis(arrays["basis"], name)
    fixed = int(arrays["fixed"])
    if not 0 <= fixed < len(model.basis):
        raise ValueError("it has no field to test")
    tested = len(model.basis) - fixed

    def numbers(key: str, *shape: int) -> NDArray[np.float64]:
        array = arrays[key].astype(float)
        if array.shape != shape or not (np.abs(array) < 1e15).all():
            raise ValueError(f"`{key}` does not fit the basis")
        return array

    activity = None
    if "counts" in arrays:
        activity = Activity(numbers("counts", tested, CELLS).astype(np.int64), numbers("energies", tested))
    return replace(
        model,
        fixed=fixed,
        activity=activity,
        templates=Templates(numbers("templates", tested, CELLS)) if "templates" in arrays else None,
        code=numbers("code", LEGENDRE_ORDERS) if "code" in arrays else None,
        origin=str(arrays["origin"]),
        seen={str(key): max(0, int(used)) for key, used in zip(arrays["fingerprints"], arrays["used"], strict=True)},
    )
