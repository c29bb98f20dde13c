from importlib.metadata import version

from evalkit.cli import COMMANDS


def test_the_version_and_the_help_need_no_workspace(evalkit, home):
    assert evalkit("--version").stdout == f"evalkit {version('evalkit')}\n"
    listed = evalkit("-h").stdout.partition("Commands:")[2]
    assert all(name.rstrip("_") in listed for name in COMMANDS)
    assert "..." not in listed
    assert not home.exists()


def test_a_missing_file_of_examples_is_named(evalkit):
    command = ("generate", "--corpus", "c", "--dataset", "d", "--examples", "real.txt")
    assert "real.txt: The file cannot be opened" in evalkit(*command, exits=2).stderr
