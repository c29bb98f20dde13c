import subprocess
import sys
import threading

import duckdb
import pytest

from evalkit.errors import ReadOnlyError, StorageError
from evalkit.metrics.ranking import NDCG, Judged
from evalkit.store import migrate
from evalkit.store.corpora import load_documents
from evalkit.store.database import connect, value
from evalkit.store.settings import get_setting, set_setting
from evalkit.workspace.folder import OpenWorkspace

COUNT_UP = """
from evalkit.store.settings import get_setting, set_setting
from evalkit.workspace.folder import OpenWorkspace
ws = OpenWorkspace()
for _ in range(40):
    with ws.write() as db:
        set_setting(db, "count", str(int(get_setting(db, "count") or 0) + 1))
"""

FILL_THE_DISK = """
import os, resource, signal
from evalkit.errors import StorageError
from evalkit.workspace.folder import OpenWorkspace
ws = OpenWorkspace()
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
_, ceiling = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (6_000_000, ceiling))
saved = 0
try:
    while saved < 1000:
        ws.cache.put_many({str(saved): os.urandom(100_000)})
        saved += 1
except StorageError as error:
    print(saved, error)
resource.setrlimit(resource.RLIMIT_FSIZE, (ceiling, ceiling))
ws.cache.put_many({"after": b"there was room again"})
"""


def test_threads_and_processes_lose_no_update(ws):
    processes = [subprocess.Popen([sys.executable, "-c", COUNT_UP]) for _ in range(2)]
    threads = [threading.Thread(target=exec, args=(COUNT_UP, {})) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [process.wait() for process in processes] == [0, 0]
    with ws.read() as db:
        assert get_setting(db, "count") == "160"


def test_a_failed_block_keeps_none_of_its_writes(ws):
    with pytest.raises(ZeroDivisionError), ws.write() as db:
        set_setting(db, "outer", "1")
        with ws.write():
            set_setting(db, "inner", str(1))
        set_setting(db, "never", str(1 / 0))
    with ws.read() as db:
        assert value(db, "SELECT count(*) FROM settings") == 0


def test_a_swallowed_constraint_error_does_not_pass_for_a_commit(ws):
    with pytest.raises((StorageError, duckdb.Error)), ws.write() as db:
        db.execute("INSERT INTO settings VALUES ('a', '1')")
        with pytest.raises(duckdb.ConstraintException):
            db.execute("INSERT INTO settings VALUES ('a', '2')")


def test_a_newer_format_is_refused_and_left_alone(ws):
    with ws.write() as db:
        db.execute("UPDATE workspace SET format = 999")
    ws.close()
    with pytest.raises(StorageError, match="newer evalkit"):
        OpenWorkspace(ws.path)
    with connect(ws.database.path) as db:
        assert migrate.stored_format(db) == 999


def test_a_failed_migration_leaves_the_old_format_and_a_good_one_keeps_the_data(ws, monkeypatch):
    with ws.write() as db:
        set_setting(db, "kept", "yes")
    ws.close()
    steps = migrate.migrations()
    good = {max(steps) + 1: "ALTER TABLE settings ADD COLUMN note VARCHAR"}
    monkeypatch.setattr(migrate, "migrations", lambda: steps | good | {999: "SELECT error('cut')"})
    with pytest.raises(duckdb.Error, match="cut"):
        OpenWorkspace(ws.path)
    monkeypatch.setattr(migrate, "migrations", lambda: steps | good)
    with ws.read() as db:
        assert db.execute("SELECT * FROM settings").fetchall() == [("kept", "yes", None)]
        assert migrate.stored_format(db) == max(good)


def test_a_file_that_is_no_database_is_named(home):
    home.mkdir()
    (home / "evalkit.duckdb").write_bytes(b"not a database" * 1000)
    with pytest.raises(StorageError, match=r"evalkit\.duckdb cannot be used"):
        OpenWorkspace(home)


@pytest.mark.skipif(sys.platform == "win32", reason="limits a file's size with setrlimit")
def test_a_full_disk_is_named_and_loses_no_commit(ws):
    printed = subprocess.check_output([sys.executable, "-c", FILL_THE_DISK], text=True)
    saved, message = printed.split(" ", 1)
    assert "is full" in message
    keys = [*map(str, range(int(saved))), "after"]
    assert len(keys) > 10
    assert set(ws.cache.get_many(keys)) == set(keys)


def test_read_only_refuses_changes_and_caches_nothing(ws):
    viewer = OpenWorkspace(ws.path, read_only=True)
    with pytest.raises(ReadOnlyError):
        viewer.write()
    viewer.cache.put_many({"key": b"value"})
    assert ws.cache.get_many(["key"]) == {}


def test_a_workspace_of_format_7_keeps_its_documents_metadata(home, monkeypatch):
    early = {number: sql for number, sql in migrate.migrations().items() if number <= 7}
    with monkeypatch.context() as patch:
        patch.setattr(migrate, "migrations", lambda: early)
        with OpenWorkspace(home) as old, old.write() as db:
            db.execute("""INSERT INTO documents VALUES ('d', 'a', 'Text', '{"x": 1}', [], NULL)""")
            db.execute("INSERT INTO corpus_documents VALUES (1, 'd', 'a', 'a', 0, 4, 0, 1, NULL)")
    with OpenWorkspace(home) as ws, ws.read() as db:
        assert [each.metadata for each in load_documents(db, 1, 1)] == [{"x": 1}]


def test_a_workspace_of_format_9_loses_only_its_outdated_scores(home, monkeypatch):
    early = {number: sql for number, sql in migrate.migrations().items() if number <= 9}
    with monkeypatch.context() as patch:
        patch.setattr(migrate, "migrations", lambda: early)
        with OpenWorkspace(home) as old, old.write() as db:
            for metric in (Judged(10), NDCG(10)):
                db.execute("INSERT INTO scores VALUES (1, 1, ?, true, 1, [7], [0])", [repr(metric)])
    with OpenWorkspace(home) as ws, ws.read() as db:
        assert db.execute("SELECT metric FROM scores").fetchall() == [(repr(NDCG(10)),)]


@pytest.mark.parametrize("stored", [0, 8])
def test_a_crash_right_after_migrating_leaves_a_log_that_can_be_replayed(home, monkeypatch, stored):
    """DuckDB 2.0 cannot replay every ALTER that it can run."""
    if early := {number: sql for number, sql in migrate.migrations().items() if number <= stored}:
        with monkeypatch.context() as patch:
            patch.setattr(migrate, "migrations", lambda: early)
            OpenWorkspace(home).close()
    script = f"import os, {OpenWorkspace.__module__} as m; ws = m.OpenWorkspace(); os._exit(0)"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert (home / "evalkit.duckdb.wal").exists()
    with OpenWorkspace(home) as ws, ws.read() as db:
        assert migrate.stored_format(db) == max(migrate.migrations())
