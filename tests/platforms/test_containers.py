"""These run as root, on images built from the base that `.ci/platforms` makes."""

import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from galaxy_api import download, finished, new_history, upload
from helpers import DATA, EXPECTED, PROGRAMS, ROOT, WORKFLOWS, free_port, shell

from evocast.__main__ import execute
from evocast.commands.galaxy import local_galaxy
from evocast.generate.galaxy import galaxy_id
from evocast.generate.workflows import load_workflow
from evocast.toolkit.declaration import image_name

BASE = "localhost/evocast-test-base:bookworm"
COHORT = {"mutations": "mutations.maf", "samples": "samples.tsv", "segments": "segments.tsv"}
FILES = {"mutations": "mutations.maf", "alignments": "alignments.fa", "tree": "tree.nwk", "gene-sets": "gene_sets.gmt"}
FILES |= {name: f"{name}.tsv" for name in ("clinical", "segments", "purity", "network")}


def build(*arguments):
    shell(sys.executable, ROOT / "containers/build.py", "--engine", "podman", "--base", BASE, *arguments)


def prognosis(data, *flags):
    outcome = ["--time=os_days", "--event=os_status", "--covariates=age,stage"]
    return ["run", "prognosis", *(f"--{name}={data / file}" for name, file in FILES.items()), *outcome, *flags]


@pytest.fixture(scope="module")
def image():
    build("cluster-clones")
    return image_name("cluster-clones")


@pytest.fixture(scope="module")
def all_images():
    """Building an image runs its tool's examples in it."""
    build()


@pytest.fixture(scope="module")
def suite():
    """One tool has a file of its own, and the suite's stands for the others."""
    shutil.rmtree(PROGRAMS / "sif", ignore_errors=True)
    build("--apptainer", PROGRAMS / "sif", "suite", "import-clinical")
    (file,) = (PROGRAMS / "sif").glob("*evocast-suite*.sif")
    return file


def test_an_image_needs_no_user_home_network_or_compiler(image, tmp_path):
    tmp_path.chmod(0o777)
    confined = [
        "--user=54321:54321",
        "--read-only",
        "--network=none",
        "--env=HOME=/nowhere",
        "--env=NUMBA_DEBUG_CACHE=1",
    ]
    mounts = [f"--volume={DATA / 'imported'}:/in:ro", f"--volume={tmp_path}:/out"]
    flags = [f"--{name}=/in/{file}" for name, file in COHORT.items()]
    log = shell(
        "podman", "run", "--rm", *confined, *mounts, image, "evocast", "cluster-clones", *flags, "--outdir=/out"
    )
    assert "data loaded" in log and "data saved" not in log
    assert (tmp_path / "clones.tsv").read_bytes() == (DATA / "clones/clones.tsv").read_bytes()
    held = shell("podman", "run", "--rm", image, "ls", "/opt/evocast/lib", "/opt/evocast/more").split()
    assert "numba" in held and not {"matplotlib", "sklearn", "pysam", "cwltool"} & set(held)


@pytest.mark.full
def test_a_whole_workflow_runs_inside_the_suites_image(suite, tmp_path):
    mounts = [f"--bind={DATA}:/data:ro", f"--bind={tmp_path}:/out"]
    command = prognosis(Path("/data"), "--outdir=/out")
    shell("apptainer", "exec", "--no-privs", "--containall", *mounts, suite, "evocast", *command, timeout=900)
    assert (tmp_path / "performance.tsv").read_text() == EXPECTED
    assert sum(not file.is_symlink() for file in suite.parent.iterdir()) == 2


@pytest.mark.full
def test_prognosis_under_apptainer(suite, tmp_path):
    environment = os.environ | {"CWL_SINGULARITY_CACHE": str(PROGRAMS / "sif")}
    shell("evocast", *prognosis(DATA, "--container=apptainer", f"--outdir={tmp_path}"), env=environment, timeout=900)
    assert (tmp_path / "performance.tsv").read_text() == EXPECTED


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packed")
    assert execute(["pack", f"--outdir={folder}"]) == 0
    return folder


@pytest.mark.full
@pytest.mark.parametrize("name", WORKFLOWS)
def test_a_crates_own_test_passes_in_containers(suite, packed, tmp_path, name):
    zipfile.ZipFile(packed / f"{name}.cwl.crate.zip").extractall(tmp_path)
    # The crate only hints at images. With no evocast on the PATH, a step cannot run outside one.
    runner, programs = shutil.which("cwltool"), [os.path.dirname(shutil.which("apptainer")), "/usr/bin", "/bin"]  # noqa: PTH120
    environment = os.environ | {"CWL_SINGULARITY_CACHE": str(PROGRAMS / "sif"), "PATH": os.pathsep.join(programs)}
    flags = ["--test", "tests.yml", "--tool", runner, "--", "--singularity", "--disable-pull", "--parallel"]
    shell(shutil.which("cwltest"), *flags, cwd=tmp_path / "workflows" / name, env=environment, timeout=900)


@pytest.mark.full
def test_prognosis_under_podman(all_images):
    """cwltool runs podman only for an ordinary user, who needs images, evocast and data of their own."""
    home = PROGRAMS / "runner"
    for folder in ("data", "out"):
        shutil.rmtree(home / folder, ignore_errors=True)
    shutil.copytree(DATA, home / "data")
    shell("uv", "venv", "--clear", "--python", "/usr/bin/python3", home / "venv")
    shell("uv", "pip", "install", "--link-mode=copy", "--compile-bytecode", "--python", home / "venv", ROOT)
    (home / "images.tar").unlink(missing_ok=True)
    tools = set(load_workflow("prognosis").jobs({name.replace("-", "_"): file for name, file in FILES.items()}))
    shell("podman", "save", "--multi-image-archive", "-o", home / "images.tar", *map(image_name, tools))
    as_runner = ["runuser", "-u", "evocast-runner", "--", "env", "-i", f"HOME={home}", "PATH=/usr/bin:/bin"]
    as_runner += [f"CONTAINERS_CONF={os.environ['CONTAINERS_CONF']}", "STORAGE_DRIVER=overlay"]
    shell(*as_runner, "podman", "load", "-i", home / "images.tar", cwd=home)
    shell(
        *as_runner, home / "venv/bin/evocast", *prognosis(home / "data", "--container=podman", "--outdir=out"), cwd=home
    )
    assert (home / "out/performance.tsv").read_text() == EXPECTED


@pytest.mark.full
@pytest.mark.server
def test_tools_in_their_containers_under_galaxy(image, tmp_path):
    """The second tool starts from its form's defaults, so the first one's results must be mounted in its container."""
    build("import-cohort")
    with local_galaxy(tmp_path, free_port(), "podman", PROGRAMS / "galaxy") as (galaxy, _):
        (tmp_path / "bin/evocast").unlink()  # so that a job has no evocast but its image's
        history, names = new_history(galaxy), ("mutations", "segments", "purity")
        datasets = upload(galaxy, history, *(DATA / FILES[name] for name in names))
        finished(galaxy, history)
        galaxy.tools.run_tool(history, galaxy_id("import-cohort"), dict(zip(names, datasets, strict=True)))
        finished(galaxy, history)
        job = galaxy.tools.run_tool(history, galaxy_id("cluster-clones"), {})
        finished(galaxy, history)
        (clones,) = [each for each in job["outputs"] if each["output_name"] == "clones_tsv"]
        assert download(galaxy, clones) == (DATA / "clones/clones.tsv").read_bytes()
