import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from evalkit import limits
from evalkit.documents import isolation
from evalkit.documents.isolation import borrowed_parser
from evalkit.errors import InputError, LimitError


@pytest.fixture
def parser():
    with borrowed_parser() as process:
        yield process
        assert process.call(len, "next file", seconds=60) == 9


def test_a_crash_fails_alone(parser):
    with pytest.raises(InputError, match="crashed its parser"):
        parser.call(os._exit, 9, seconds=60)


def test_a_hang_is_ended(parser):
    with pytest.raises(LimitError, match="longer than the limit of 1 seconds"):
        parser.call(time.sleep, 600, seconds=1)


def test_memory_is_capped(parser, monkeypatch):
    monkeypatch.setattr(limits, "PARSER_MEMORY", 100 * 2**20)
    with pytest.raises(LimitError, match="100 MB of memory"):
        parser.call(exec, "held = b'x' * 2**27; import time; time.sleep(600)", seconds=60)


def test_a_parser_that_prints_or_raises_does_no_harm(parser):
    assert parser.call(os.write, 1, b"warning", seconds=60) == 7
    with pytest.raises(InputError, match="damaged"):
        parser.call(int, "x", seconds=60)


def parser_id():
    with borrowed_parser() as parser:
        return parser.call(os.getpid, seconds=60)


def wait_for_end(pid):
    deadline = time.monotonic() + 30
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        # It shows as a zombie once its first thread has ended, which may be before the others.
        while process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
            assert time.monotonic() < deadline
            time.sleep(0.01)


def test_a_parser_is_used_again_but_never_by_two_at_once():
    first = parser_id()
    with borrowed_parser() as held:
        assert held.call(os.getpid, seconds=60) == first
        assert parser_id() != first


def test_an_idle_parser_ends(monkeypatch):
    monkeypatch.setattr(isolation, "_IDLE_SECONDS", 0)
    wait_for_end(parser_id())


def test_no_file_is_blamed_for_a_parser_that_was_killed_while_idle():
    first = parser_id()
    psutil.Process(first).kill()
    wait_for_end(first)
    assert parser_id() != first


def test_it_works_from_a_script_with_no_main_guard(tmp_path):
    (tmp_path / "a.md").write_text("Some text.")
    (tmp_path / "script.py").write_text(
        "from evalkit.workspace.folder import OpenWorkspace\n"
        "from evalkit.workspace.ingest import ingest\n"
        "print(ingest(OpenWorkspace(), 'a.md', 'docs').summary)\n"
    )
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("Read 1 file into 'docs'.\n", "")
