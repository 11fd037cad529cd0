"""A workflow on a small disk of its own, which needs root to mount."""

import shutil
import subprocess

import pytest
from helpers import DATA, shell


@pytest.fixture
def disk(tmp_path):
    shell("mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", tmp_path)
    yield tmp_path
    shell("umount", "--lazy", tmp_path)


def contents(folder):
    files = (path for entry in folder.glob("[!.]*") for path in (entry, *entry.rglob("*")))
    return {path: path.read_bytes() for path in files if path.is_file()}


@pytest.mark.full
@pytest.mark.parametrize("room", [0, 20_000, 300_000, 900_000])
def test_earlier_results_survive_and_a_rerun_succeeds(disk, room):
    command = [
        "evocast",
        "run",
        "extract-features",
        f"--mutations={DATA / 'mutations.maf'}",
        f"--outdir={disk / 'out'}",
    ]
    shell(*command)
    before, again = contents(disk / "out"), [*command, f"--purity={DATA / 'purity.tsv'}"]
    (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - room))
    failed = subprocess.run(again, capture_output=True, text=True, timeout=300)
    assert failed.returncode and "No space left on device" in failed.stderr and "Traceback" not in failed.stderr
    assert contents(disk / "out") == before
    (disk / "filler").unlink()
    shell(*again)
    assert contents(disk / "out").keys() == before.keys() and contents(disk / "out") != before
    assert not list((disk / "out").glob(".*"))
