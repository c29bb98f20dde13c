"""The files that an ingest reads, from paths or from an upload, and the names that they go by."""

import json
import shutil
import time
import uuid
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from posixpath import splitext
from typing import BinaryIO

from evalkit.documents.decoding import tidy
from evalkit.documents.folders import files_in, is_clutter
from evalkit.errors import InputError, StorageError, describe
from evalkit.workspace.folder import OpenWorkspace

_NAMES = "names.json"
_ABANDONED_SECONDS = 3600


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    path: str
    size: int
    stamp: str
    in_folder: bool


def from_paths(paths: Sequence[str], known: Mapping[str, str]) -> list[Source]:
    """A file is named from the folder that was given, as a browser names it: docs/hr/leave.md.

    `known` are the names of paths that were read before, which they keep however they are given.
    """
    depths: dict[Path, int] = {}
    for path in map(Path, paths):
        for file in files_in(path) if path.is_dir() else [path]:
            depths.setdefault(file, len(file.parts) - len(path.parts) + 1)

    def name(file: Path) -> str:
        return known.get(shown_path(file)) or tidy("/".join(file.parts[1:][-depths[file] :]))

    in_folder = {file for file, depth in depths.items() if depth > 1}
    # Of a/index.md and b/index.md, neither may replace the other.
    for _ in range(max((len(file.parts) for file in depths), default=0)):
        taken = Counter(map(name, depths))
        if len(taken) == len(depths):
            break
        depths = {file: depth + (taken[name(file)] > 1) for file, depth in depths.items()}
    names = _distinct(map(name, depths))
    return [_source(n, file, file in in_folder) for n, file in zip(names, depths, strict=True)]


def shown_path(path: str | Path) -> str:
    """The path as it can be stored, whatever bytes the file system allowed in it."""
    return str(path).encode(errors="replace").decode()


def from_upload(folder: Path) -> list[Source]:
    if not (folder / _NAMES).exists():
        return []
    names = json.loads((folder / _NAMES).read_text(encoding="utf-8"))
    return [_source(name, folder / str(index), "/" in name) for index, name in enumerate(names)]


def keep_upload(ws: OpenWorkspace, files: Iterable[tuple[str, BinaryIO]]) -> str:
    """Save an upload, so that its job can resume after a restart, and give its name.

    The files are numbered, so no name that a browser sends ever becomes a path.
    """
    ws.require_writable()
    folder = upload_folder(ws, uuid.uuid4().hex)
    names: list[str] = []
    try:
        folder.mkdir(parents=True)
        for name, stream in files:
            parts = PurePosixPath(tidy(name).replace("\\", "/").lstrip("./")).parts
            if parts and not (len(parts) > 1 and any(map(is_clutter, parts))):
                stream.seek(0)
                with (folder / str(len(names))).open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
                names.append("/".join(parts))
        (folder / _NAMES).write_text(json.dumps(_distinct(names)), encoding="utf-8")
    except OSError as error:
        discard_upload(ws, folder.name)
        raise StorageError(f"The upload cannot be saved. {describe(error)}") from error
    if not names:
        discard_upload(ws, folder.name)
        raise InputError("Choose at least one file.")
    return folder.name


def upload_folder(ws: OpenWorkspace, upload: str) -> Path:
    return ws.path / "uploads" / upload


def discard_upload(ws: OpenWorkspace, upload: str) -> None:
    shutil.rmtree(upload_folder(ws, upload), ignore_errors=True)


def discard_abandoned(ws: OpenWorkspace, wanted: Collection[str]) -> None:
    """Remove the uploads of dismissed jobs. A fresh one may be about to get its job."""
    for folder in (ws.path / "uploads").glob("*"):
        if folder.name not in wanted and time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
            discard_upload(ws, folder.name)


def _distinct(names: Iterable[str]) -> list[str]:
    """A name that is taken gets the first free number, as in "notes (2).md"."""
    distinct: dict[str, None] = {}
    numbers: Counter[str] = Counter()
    for name in names:
        stem, suffix = splitext(name)
        free = name
        while free in distinct:
            numbers[name] += 1
            free = f"{stem} ({numbers[name] + 1}){suffix}"
        distinct[free] = None
    return list(distinct)


def _source(name: str, path: Path, in_folder: bool) -> Source:
    try:
        status = path.stat()
    except OSError:  # Reading it will say why.
        return Source(name, str(path), 0, "", in_folder)
    return Source(
        name, str(path), status.st_size, f"{status.st_size}:{status.st_mtime_ns}", in_folder
    )
