"""Starts a workflow's steps from a process that has already imported their libraries. It needs Linux.

Importing pandas and numba takes longer than most steps do. The server therefore starts cwltool, and imports them while
cwltool reads the workflow. Each `evocast` command that cwltool then runs forwards its arguments, and a forked copy
of the server does its work. cwltool still decides what runs, and every step still has a process of its own.
"""

import gc
import importlib
import json
import os
import socket
import socketserver
import struct
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from evocast.__main__ import execute, prepare_process
from evocast.toolkit.registry import load_tool
from evocast.toolkit.step_client import server_address

_FIRST_TOOLS = ("import-clinical", "import-cohort")
_LATE_IMPORTS = ("scipy.stats", "lifelines")  # the statistics import these only where they use them


def serve(tools: Sequence[str], runner: Sequence[str]) -> int:
    """Run the command `runner`, serve the steps that it starts until it ends, and return its exit code."""
    with _Server(server_address(), _Step) as server:
        process = subprocess.Popen(runner)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # the runner's own output is the list of results
        from evocast.formats.tables import parsed

        os.environ[parsed.FOLDER] = tempfile.mkdtemp(dir=os.environ["HOME"])  # the run removes this HOME at its end
        server.timeout = 0
        for prepare in _preparations(tools):
            prepare()
            gc.freeze()  # or a step's collector would touch, and so copy, every page of the server
            server.handle_request()
        server.timeout = 0.02
        while process.poll() is None:
            server.handle_request()
    return process.returncode


def _preparations(tools: Sequence[str]) -> list[Callable[[], object]]:
    """What steps would each do at their start, in the order in which they come to need it."""
    first = [name for name in tools if name in _FIRST_TOOLS]
    work: list[Callable[[], object]] = [partial(load_tool, name) for name in first]
    work.append(lambda: importlib.import_module("numba.core.registry").cpu_target.target_context.refresh())
    work += [partial(load_tool, name) for name in tools]
    if "report" in tools:
        work += [partial(importlib.import_module, name) for name in _LATE_IMPORTS]
    return work


class _Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    block_on_close = False
    request_queue_size = max_children = 1024  # cwltool limits how many run at once

    def verify_request(self, request: Any, client_address: Any) -> bool:
        """An abstract socket has no permissions, so other users of the machine are turned away here."""
        _process, user, _group = struct.unpack("iII", request.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
        return bool(user == os.getuid())


class _Step(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        self.server.server_close()
        request = json.loads(self.rfile.readline())
        os.chdir(request["folder"])
        os.environ.update(request["environment"])
        tempfile.tempdir = None
        try:
            code = execute(request["argv"])
        except SystemExit as end:
            code = int(end.code or 0)
        except Exception:
            traceback.print_exc()
            code = 1
        self.wfile.write(bytes([code]))


if __name__ == "__main__":
    prepare_process()
    os._exit(serve(sys.argv[1].split(","), sys.argv[2:]))  # it has nothing to save
