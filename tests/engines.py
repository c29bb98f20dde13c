"""Run the tests marked `engine`, each group beside its own server, one server at a time.

    python -m tests.engines [opensearch] [postgres] [embedded]

The clients come from the `engines` extra. The servers come from conda-forge through micromamba,
into EVALKIT_ENGINES (by default in a cache folder), and listen on loopback only.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

from platformdirs import site_cache_path, user_cache_path

from tests.ports import free_port

# For root the servers run as nobody, who cannot enter root's home.
CACHE = (user_cache_path if os.geteuid() else site_cache_path)("evalkit", False)
SERVERS = Path(os.environ.get("EVALKIT_ENGINES") or CACHE / "engines")
PASSWORD = "for-tests-only"


def installed(name, *packages):
    prefix = SERVERS / name
    if not (prefix / "bin" / name).exists():
        if not shutil.which("micromamba"):
            sys.exit(f"Installing {name} needs micromamba on PATH.")
        create = ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", *packages]
        subprocess.run(create, check=True)
    return prefix


def as_unprivileged(folder):
    """Both servers refuse to run as root."""
    if os.geteuid():
        return {"cwd": folder}
    for path in [folder, *folder.rglob("*")]:
        shutil.chown(path, "nobody")
    return {"cwd": folder, "user": "nobody"}


@contextmanager
def serving(command, port, **options):
    """A server's process, from when it listens to the end of the block."""
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, **options)
        try:
            deadline = time.monotonic() + 180
            while not listens(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{command[0]} did not start:\n{log.read()[-3000:]}")
                time.sleep(0.2)
            yield
        finally:
            process.terminate()
            process.wait()


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def opensearch(folder):
    prefix, port = installed("opensearch", "opensearch"), free_port()
    home = prefix / "libexec" / "opensearch"
    shutil.copytree(home / "config", folder / "config")
    # Its own options would also write logs into the installation.
    options = (home / "config" / "jvm.options").read_text().splitlines()
    small = ["-Xms384m", "-Xmx384m", "-XX:TieredStopAtLevel=1"]
    kept = [option for option in options if "logs/" not in option]
    (folder / "config" / "jvm.options").write_text("\n".join(kept + small))
    settings = {
        "discovery.type": "single-node",
        "network.host": "127.0.0.1",
        "http.port": port,
        "transport.port": free_port(),
        "path.data": folder / "data",
        "path.logs": folder / "logs",
        "cluster.routing.allocation.disk.threshold_enabled": "false",
    }
    environment = {
        "OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm"),
        "OPENSEARCH_PATH_CONF": str(folder / "config"),
        "OPENSEARCH_TMPDIR": str(folder),
    }
    # It makes this folder at its first start, which an unprivileged user cannot do here.
    (home / "plugins").mkdir(exist_ok=True)
    command = [home / "bin" / "opensearch", *(f"-E{name}={v}" for name, v in settings.items())]
    with serving(command, port, env=os.environ | environment, **as_unprivileged(folder)):
        yield {"TEST_OPENSEARCH_URL": f"http://127.0.0.1:{port}"}


@contextmanager
def postgres(folder):
    programs, port = installed("postgres", "postgresql", "pgvector") / "bin", free_port()
    (folder / "password").write_text(PASSWORD)
    user = as_unprivileged(folder)
    create = [programs / "initdb", "data", "-Utester", "--pwfile=password", "-Apassword", "-EUTF8"]
    subprocess.run(create, check=True, stdout=subprocess.DEVNULL, **user)
    command = [programs / "postgres", "-Ddata", "-h127.0.0.1", f"-p{port}", f"-k{folder}"]
    with serving(command, port, **user):
        yield {"TEST_POSTGRES_URL": f"postgresql://tester@127.0.0.1:{port}/postgres"}


GROUPS = {
    "embedded": (lambda _: nullcontext({}), "not on_opensearch and not on_postgres"),
    "postgres": (postgres, "on_postgres"),
    "opensearch": (opensearch, "on_opensearch"),
}


def main(names):
    failed = False
    for name in names or GROUPS:
        server, selected = GROUPS[name]
        with tempfile.TemporaryDirectory() as folder, server(Path(folder)) as addresses:
            command = [sys.executable, "-m", "pytest", "-q", "-m", "engine", "-k", selected]
            tests = Path(__file__).with_name("retrievers")
            failed |= bool(subprocess.run([*command, tests], env=os.environ | addresses).returncode)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
