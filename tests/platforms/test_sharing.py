import json
import re
import zipfile

import pytest
from helpers import PROGRAMS, ROOT, WORKFLOWS, shell
from rocrate.rocrate import ROCrate

from evocast.__main__ import execute
from evocast.generate.yaml_text import read_yaml

# The validator needs RO-Crate's JSON-LD context. This puts the copy that rocrate 0.13 ships in its cache.
SEED_CACHE = """
import io, pathlib, sys, requests, urllib3
from rocrate_validator.utils.http import HttpRequester

class FromFile(requests.adapters.HTTPAdapter):
    def send(self, request, **_):
        body = io.BytesIO(pathlib.Path(sys.argv[2]).read_bytes())
        headers = {"Content-Type": "application/ld+json"}
        raw = urllib3.HTTPResponse(body, headers, 200, preload_content=False, request_url=request.url)
        return self.build_response(request, raw)

session = HttpRequester(cache_max_age=-1, cache_path=sys.argv[1]).session
session.mount("https://", FromFile())
session.get("https://w3id.org/ro/crate/1.1/context")
"""
TOOLS = sorted((ROOT / "tools").iterdir())


@pytest.fixture(scope="module")
def crates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crates")
    assert execute(["pack", f"--outdir={folder}"]) == 0
    for archive in folder.glob("*.zip"):
        zipfile.ZipFile(archive).extractall(folder / archive.name.removesuffix(".crate.zip"))
    shell(
        PROGRAMS / "crates/bin/python",
        "-c",
        SEED_CACHE,
        folder / "cache",
        PROGRAMS / "context/rocrate/data/ro-crate.jsonld",
    )
    return folder


def planemo(folder, *arguments):
    return shell(PROGRAMS / "planemo/bin/planemo", "--directory", folder, *arguments)


@pytest.mark.parametrize(
    "path", [*sorted(ROOT.glob("tools/*/*.cwl")), *sorted(ROOT.glob("workflows/*/*.cwl"))], ids=lambda path: path.stem
)
def test_cwl_is_valid_with_no_warning(path):
    log = shell("cwltool", "--disable-color", "--validate", path)
    assert "is valid CWL" in log and "WARNING" not in log


def test_galaxy_files_pass_the_linters(tmp_path):
    # The skipped checks ask bio.tools and the Tool Shed.
    strict = ["--fail_level", "warn", "--report_level", "warn"]
    planemo(tmp_path, "lint", *strict, "--skip", "BioToolsValid", *(tool / f"{tool.name}.xml" for tool in TOOLS))
    planemo(
        tmp_path, "shed_lint", *strict, "--tools", "--ensure_metadata", "--skip", "version_bumped,BioToolsValid", *TOOLS
    )
    planemo(tmp_path, "workflow_lint", *strict, "--iwc", *(ROOT / "workflows" / name for name in WORKFLOWS))


@pytest.mark.parametrize("language", ["cwl", "galaxy"])
@pytest.mark.parametrize("name", WORKFLOWS)
def test_crates_validate(crates, name, language):
    flags = ["--offline", "--cache-path", crates / "cache", "--no-paging", "-p", "workflow-ro-crate"]
    shell(PROGRAMS / "crates/bin/rocrate-validator", "-y", "validate", *flags, crates / f"{name}.{language}")


@pytest.mark.parametrize("name", WORKFLOWS)
def test_a_galaxy_crate_reads_as_workflowhub_reads_it(crates, name, tmp_path):
    """WorkflowHub parses the main workflow as JSON, and converts it to abstract CWL for its inputs and outputs."""
    crate = ROCrate(crates / f"{name}.galaxy")
    main = crate.mainEntity.source
    workflow = json.loads(main.read_text(encoding="utf-8"))
    assert main.suffix == ".ga" and workflow["name"] == crate.name and workflow["license"] == "MIT"
    shell(PROGRAMS / "planemo/bin/python", "-m", "gxformat2.abstract", main, tmp_path / "abstract.cwl")
    abstract = read_yaml(tmp_path / "abstract.cwl")
    assert len(abstract["inputs"]) + len(abstract["steps"]) == len(workflow["steps"]) and abstract["outputs"]


@pytest.mark.parametrize("name", WORKFLOWS)
def test_cwltest_passes_in_the_unpacked_crate(crates, name):
    shell(
        "cwltest",
        "--test",
        "tests.yml",
        "--tool",
        "cwltool",
        "--",
        "--no-container",
        "--parallel",
        cwd=crates / f"{name}.cwl/workflows" / name,
    )


@pytest.mark.full
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_when_installed_outside_the_checkout(tmp_path, source):
    if source == "wheel":
        shell("uv", "build", "--out-dir", tmp_path, ROOT)
    package = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    command = ["uv", "tool", "run", "--isolated", "--compile-bytecode", "--from", package, "evocast", "demo"]
    assert re.search(r"clonal structure +associated", shell(*command, cwd=tmp_path))
    assert (tmp_path / "evocast-demo/report.pdf").exists()
