"""Writing a file that the user asked for."""

import shutil
import uuid
from pathlib import Path

from evalkit.errors import InputError
from evalkit.store.database import FILE_NAME


def save_file(path: Path, data: bytes) -> None:
    """A write that fails halfway leaves the earlier file as it was."""
    refuse_workspace_file(path)
    try:
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            path.write_bytes(data)
        else:
            _replace(path.resolve(), data)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def refuse_workspace_file(path: Path) -> None:
    if path.resolve().name == FILE_NAME and path.exists():
        raise InputError(f"{path} is a workspace's own file. Name another.")


def _replace(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(data)
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
