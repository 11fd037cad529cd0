import os
import signal
import socket

import pytest
from helpers import EXPECTED, PROGRAMS, ROOT, shell, wait_for

from evocast.generate.workflows import load_workflow
from evocast.generate.yaml_text import read_yaml

SLURM_CONF = """
ClusterName=local
SlurmctldHost={host}(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
SlurmctldLogFile={folder}/controller.log
SlurmdLogFile={folder}/node.log
JobCompType=jobcomp/filetxt
JobCompLoc={folder}/jobs.txt
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=n1 NodeHostname={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
"""


@pytest.fixture
def slurm(tmp_path, monkeypatch):
    """A one-node cluster on loopback."""
    folder = tmp_path / "slurm"
    for name in ("state", "spool"):
        (folder / name).mkdir(parents=True)
    (folder / "slurm.conf").write_text(SLURM_CONF.format(host=socket.gethostname().partition(".")[0], folder=folder))
    monkeypatch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
    shell("mungekey", "-c", "-k", folder / "munge.key")
    files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "log", "seed")]
    try:
        shell("munged", "--force", f"--socket={folder}/munge.socket", *files)
        shell("slurmctld")
        shell("slurmd", "-N", "n1")
        wait_for(lambda: "idle" in shell("sinfo"), 60)
        yield folder
    finally:
        for file in folder.glob("*.pid"):
            os.kill(int(file.read_text()), signal.SIGTERM)


@pytest.mark.full
@pytest.mark.server
def test_prognosis_under_toil_on_slurm(slurm, tmp_path):
    folder = ROOT / "workflows/prognosis"
    (work := tmp_path / "work").mkdir()
    flags = [
        "--batchSystem=slurm",
        "--disableCaching",
        "--defaultMemory=1G",
        "--defaultDisk=1G",
        f"--batchLogsDir={work}",
    ]
    flags += ["--no-container", "--publishWorkflowMetrics=no", f"--jobStore=file:{tmp_path}/store", f"--workDir={work}"]
    environment = os.environ | {"TOIL_HISTORY": "False", "PATH": f"{PROGRAMS}/toil/bin:{os.environ['PATH']}"}
    shell(
        "toil-cwl-runner",
        *flags,
        f"--outdir={tmp_path}/out",
        folder / "prognosis.cwl",
        folder / "job.yml",
        env=environment,
    )
    assert (tmp_path / "out/fit-survival/performance.tsv").read_text() == EXPECTED
    completed = [line for line in (slurm / "jobs.txt").read_text().splitlines() if "JobState=COMPLETED" in line]
    assert len(completed) >= len(load_workflow("prognosis").jobs(read_yaml(folder / "job.yml")))
