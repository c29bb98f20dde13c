"""Back up and restore a workspace, while the dashboard runs or not."""

import os
from datetime import datetime
from pathlib import Path

from evalkit.errors import ConflictError, InputError
from evalkit.store.backup import copy_in, copy_out
from evalkit.store.database import FILE_NAME, open_database
from evalkit.workspace import jobs
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.saving import refuse_workspace_file


def backup(ws: OpenWorkspace, output: str | os.PathLike[str] | None = None) -> Path:
    """Copy the whole workspace into one file, by default in its `backups` folder."""
    if output is None:
        ws.require_writable()
    target = (
        _new_backup(ws.path, "backup") if output is None else Path(output).expanduser().resolve()
    )
    if target == ws.database.path or target.is_dir() or not target.parent.is_dir():
        raise InputError(f"Name a new file in an existing folder for the backup, not {target}.")
    refuse_workspace_file(target)
    copy_out(ws.database, target)
    return target


def restore(ws: OpenWorkspace, source: str | os.PathLike[str]) -> Path:
    """Go back to a backup, and give the file that keeps what the workspace held until now."""
    ws.require_writable()
    return restore_folder(ws.path, Path(source).expanduser())


def restore_folder(folder: Path, source: Path) -> Path:
    """Like `restore`, for a workspace that may be too damaged to open."""
    if not source.is_file():
        raise InputError(f"There is no file {source}.")
    if source.resolve() == folder / FILE_NAME:
        raise InputError(f"{source} is the workspace itself, not a backup of it.")
    database = open_database(folder)

    def refuse_under_a_job() -> None:
        if jobs.any_running(database):
            raise ConflictError("A job is running. Let it end, or cancel it, before restoring.")

    kept = _new_backup(folder, "before-restore")
    copy_in(database, source, kept, refuse_under_a_job)
    return kept


def saved_backups(ws: OpenWorkspace) -> list[Path]:
    """The files in the workspace's `backups` folder, newest first."""
    return sorted((ws.path / "backups").glob("*.duckdb"), reverse=True)


def _new_backup(folder: Path, kind: str) -> Path:
    (folder / "backups").mkdir(parents=True, exist_ok=True)
    moment = f"{datetime.now():%Y-%m-%d_%H.%M.%S.%f}"[:-3]
    return folder / "backups" / f"{moment}_{kind}.duckdb"
