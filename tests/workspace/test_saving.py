from pathlib import Path

import pytest

from evalkit.errors import InputError
from evalkit.workspace.backups import backup
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.saving import save_file


def test_the_current_folder_is_refused_as_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="cannot be written"):
        save_file(Path(), b"rows")


def test_a_private_file_stays_private_when_it_is_written_again(tmp_path):
    file = tmp_path / "rows.csv"
    file.touch(0o600)
    before = file.stat().st_mode
    save_file(file, b"rows")
    assert (file.read_bytes(), file.stat().st_mode) == (b"rows", before)


def test_a_backup_does_not_replace_another_workspace(ws, tmp_path):
    with OpenWorkspace(tmp_path / "other") as other, pytest.raises(InputError, match="own file"):
        backup(ws, other.database.path)
