"""Output files: refused before a long run if they cannot be written, then written whole or not at all."""

import os
import shutil
import tempfile
from pathlib import Path

from rngsdp.errors import RngsdpError


def check_writable(path: str | Path) -> None:
    """Raise RngsdpError unless `write_whole` can write `path`. Leaves nothing behind."""
    try:
        target = Path(path).resolve()
        if target.is_dir() or str(path).endswith(("/", os.sep)):
            raise RngsdpError(f"cannot write {path}: it is a folder")
        if target.exists() and not os.access(target, os.W_OK):
            raise RngsdpError(f"cannot write {path}: Permission denied")
        if not _is_stream(Path(path)):
            if not target.parent.is_dir():
                raise RngsdpError(f"cannot write {path}: there is no folder {Path(path).parent}")
            tempfile.TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise RngsdpError(f"cannot write {path}: {error.strerror}") from error


def write_whole(path: str | Path, data: bytes) -> None:
    """Replace `path` with `data` in one step. After any failure the old file is as it was."""
    try:
        if _is_stream(Path(path)):
            with Path(path).open("ab") as stream:
                stream.write(data)
        else:
            _replace(Path(path).resolve(), data)
    except OSError as error:
        raise RngsdpError(f"cannot write {path}: {error.strerror}") from error


def _is_stream(path: Path) -> bool:
    """A device, a named pipe or an open descriptor, which must be written to and never replaced."""
    return str(path).startswith(("/dev/std", "/dev/fd/")) or (path.exists() and not path.is_file())


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".rngsdp-{os.urandom(8).hex()}.part")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
