"""Passes a step's command line to the `step_server`. Every step waits for this module, so it imports little."""

import json
import os
import signal
import socket
from collections.abc import Sequence

STEP_SERVER = "EVOCAST_STEP_SERVER"  # the variable that names the server, for the steps of `evocast run`


def forward(argv: Sequence[str]) -> int:
    """Have the server run this command line, and return its exit code."""
    request = {"argv": argv, "folder": os.getcwd(), "environment": dict(os.environ)}  # noqa: PTH109
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(server_address())
        connection.sendall(json.dumps(request).encode() + b"\n")
        code = connection.recv(1)
    if not code:  # the step was killed, most likely for want of memory, and cwltool should see that
        os.kill(os.getpid(), signal.SIGKILL)
    return code[0]


def server_address() -> str:
    return "\0" + os.environ[STEP_SERVER]  # an abstract socket leaves no file behind
