"""For the tests on real platforms, which are slow and need programs of their own. See docs/development.md."""

import os
import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
DATA = ROOT / "test-data"
PROGRAMS = Path(os.environ.get("EVOCAST_TEST_PROGRAMS", "/opt/evocast-test"))
EXPECTED = (ROOT / "workflows/prognosis/expected/fit_survival.performance.tsv").read_text()
WORKFLOWS = sorted(path.stem for path in ROOT.glob("workflows/*/*.cwl"))


def shell(*command, **settings):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **settings)
    assert result.returncode == 0, (result.stdout + result.stderr)[-4000:]
    return result.stdout


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(test, seconds=1200):
    deadline = time.monotonic() + seconds
    while not test():
        assert time.monotonic() < deadline
        time.sleep(1)
