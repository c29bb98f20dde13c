"""Apart from `dashboard`, since the engines' environment has no Playwright."""

import socket


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
