"""`evocast run`: a front on cwltool."""

import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from evocast import BUNDLE, __version__
from evocast.errors import InputError
from evocast.formats.cohort.cbioportal import study_files
from evocast.generate.workflows import Workflow, job_order, load_workflow, workflow_names
from evocast.parallel import available_cores
from evocast.toolkit.arguments import parse_arguments
from evocast.toolkit.declaration import Kind, Option, Parameter, Renamed, image_name
from evocast.toolkit.publishing import FORCE, published
from evocast.toolkit.registry import tool_names
from evocast.toolkit.step_client import STEP_SERVER

# cwltool empties the environment. These find libraries, certificates and caches, and decide nothing else.
# OpenBLAS's go together: a processor type without the cache size that was set beside it can crash its kernels.
_KEPT_VARIABLES = re.compile(
    "LD_LIBRARY_PATH|PYTHONPATH|NUMBA_CACHE_DIR|NUMBA_CPU_NAME|MPLCONFIGDIR|XDG_CACHE_HOME|OPENBLAS_.*"
)
_BAD_INPUT = 2
_SILENT_SECONDS = 4  # a step's progress is shown only after so long without a line
# Runs a command beside a watcher of our end of a pipe. If we are killed, the pipe closes, and it kills every step.
_UNTIL_WE_DIE = ["/bin/sh", "-c", 'exec 3<&0; (read _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-', "-"]
_LARGE_CALLS = 30e6  # bytes of mutation files, from which steps run one at a time, since each then takes gigabytes


CONTAINER = Parameter(
    "container",
    Kind.TEXT,
    Option(
        "Run each step in its own image",
        "See docs/clusters.md.",
        choices={name: name for name in ("docker", "podman", "apptainer")},
    ),
)

PROVENANCE = Parameter(
    "provenance",
    Kind.SWITCH,
    Option("Record provenance", "Adds provenance.zip, a CWLProv record that holds a copy of every input."),
)


def run_command(argv: Sequence[str]) -> int:
    if not argv or argv[0] in ("-h", "--help"):
        print(f"usage: evocast run WORKFLOW [--help] ...\n\nWorkflows: {', '.join(workflow_names())}")
        return 0
    workflow = load_workflow(argv[0])
    given, outdir = parse_arguments(
        f"run {argv[0]}", workflow.description, [*workflow.parameters, CONTAINER, PROVENANCE, FORCE], argv[1:]
    )
    return run_workflow(workflow, given, outdir)


class _StepFailed(Exception):
    """Carries the exit code of a step that has already printed its message."""


def run_workflow(workflow: Workflow, given: Mapping[str, Any], outdir: Path) -> int:
    """Publish the results in `outdir` only on success. Returns the exit code of the step that failed, or 0."""
    inputs, force = _paths(given.values()), given.get(FORCE.name, False)
    names = workflow.files_among(outdir)
    if given.get(PROVENANCE.name):
        names.append("provenance.zip")
    try:
        with published(outdir, f"run {workflow.name}", names, inputs, force) as stage:
            _run_steps(workflow, given, stage.absolute(), outdir.absolute() / f".finished-steps-{__version__}")
    except _StepFailed as failure:
        return int(failure.args[0])
    report = outdir / "report.html"
    print(f"Done. Open {report}" if report.exists() else f"Done. The results are in {outdir}", file=sys.stderr)
    return 0


def _run_steps(workflow: Workflow, given: Mapping[str, Any], stage: Path, finished: Path) -> None:
    """Leave the results in `stage`. Unless the input is at fault, a failure leaves `finished` to resume from."""
    inputs = {each.name: given[each.name] for each in workflow.parameters if each.name in given}
    inputs["threads"] = min(given.get("threads") or workflow.default("threads"), available_cores())
    sources = _paths([given.get("mutations"), given.get("study")])
    calls = sum(file.stat().st_size for path in sources for file in (study_files(path) if path.is_dir() else [path]))
    work = stage / ".work"
    (work / "tmp").mkdir(parents=True)
    finished.mkdir(exist_ok=True)
    if given.get(PROVENANCE.name):  # a record of provenance must see every step run, one at a time
        flags = [f"--provenance={work}/provenance", f"--tmp-outdir-prefix={work}/steps/"]
    else:
        flags = [f"--cachedir={finished}/steps", "--leave-outputs"]  # or cwltool copies them all, and reads them again
        if calls < _LARGE_CALLS:
            # A step uses all its threads for only a part of its time, so others may run beside it.
            flags += ["--parallel", f"--parallel-max={available_cores() + inputs['threads']}"]
    code = None
    try:
        (work / "job.json").write_text(json.dumps(job_order(inputs, finished)))
        code = _cwltool(workflow, work, given.get(CONTAINER.name), workflow.jobs(inputs), flags)
        if code:
            raise _StepFailed(code)
        # Once results are moved out of the finished steps, no run may resume from those.
        _collect(json.loads((work / "outputs.json").read_text()), stage, finished, finished.rename(work / "finished"))
        if given.get(PROVENANCE.name):
            shutil.make_archive(str(stage / "provenance"), "zip", work / "provenance")
    except InputError:
        code = _BAD_INPUT
        raise
    finally:
        shutil.rmtree(work, ignore_errors=True)
        if code in (0, _BAD_INPUT):
            shutil.rmtree(finished, ignore_errors=True)


def _cwltool(workflow: Workflow, work: Path, engine: str | None, jobs: list[str], flags: list[str]) -> int:
    scripts = Path(sysconfig.get_path("scripts"))
    command = [sys.executable, "-P", "-m", "evocast.commands.quick_cwltool", *_container_options(engine, work)]
    command += ["--relax-path-checks", "--disable-color", *flags, "--skip-schemas", "--outdir", str(work / "out")]
    command += ["--tmpdir-prefix", f"{work}/tmp/"]
    environment = os.environ | {"PATH": f"{scripts}{os.pathsep}{os.environ.get('PATH', '')}"}
    if not engine:
        environment = _step_environment(environment, work)
        command += [f"--preserve-environment={name}" for name in sorted(environment.keys() - {"HOME", "PATH"})]
    if STEP_SERVER in environment:
        command = [sys.executable, "-P", "-m", "evocast.toolkit.step_server", ",".join(dict.fromkeys(jobs)), *command]
    with (
        (work / "outputs.json").open("w") as outputs,
        subprocess.Popen(
            [*_UNTIL_WE_DIE, *command, workflow.path.as_uri(), (work / "job.json").as_uri()],
            stdin=subprocess.PIPE,
            stdout=outputs,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            env=environment,
            start_new_session=True,
        ) as process,
    ):
        try:
            return _follow(process, len(jobs), work)
        finally:
            with suppress(ProcessLookupError):  # other steps may still be running
                os.killpg(process.pid, signal.SIGKILL)


def _step_environment(ours: Mapping[str, str], work: Path) -> dict[str, str]:
    """No more than cwltool gives a step, so that a user's settings for matplotlib, say, change no result."""
    environment = {name: ours[name] for name in filter(_KEPT_VARIABLES.fullmatch, ours)}
    environment |= {"PATH": ours["PATH"], "HOME": str(work)}
    # With an empty HOME, each step would list the fonts again, and compile if evocast's folder is read-only.
    if os.access(cache := os.path.expanduser("~/.cache"), os.W_OK):  # noqa: PTH111 (Path raises without a home)
        environment.setdefault("XDG_CACHE_HOME", cache)
    if sys.platform == "linux":  # a run resumes only under the same variables, so the name is that of its folder
        environment[STEP_SERVER] = f"evocast-{os.getuid()}-{hashlib.sha256(bytes(work.resolve())).hexdigest()}"
    return environment


def _container_options(engine: str | None, work: Path) -> list[str]:
    """Images are never pulled: none is published, so a registry could only hold a stranger's."""
    if engine is None:
        return ["--no-container"]
    if not shutil.which(engine):
        raise InputError(f"--container {engine} needs the {engine} command, which is not on the PATH.")
    if engine == "podman" and os.getuid() == 0:
        raise InputError("cwltool runs podman only for an ordinary user, not for root.")
    images = {
        (BUNDLE / "tools" / name / f"{name}.cwl").resolve().as_uri(): {
            "requirements": {"DockerRequirement": {"dockerPull": image_name(name)}}
        }
        for name in tool_names()
    }
    (work / "images.json").write_text(json.dumps({"cwltool:overrides": images}))
    flags = {"docker": [], "podman": ["--podman"], "apptainer": ["--singularity"]}[engine]
    return [*flags, "--disable-pull", "--overrides", str(work / "images.json")]


def _follow(process: "subprocess.Popen[str]", steps: int, work: Path) -> int:
    """Show finished steps, warnings, and a long step's progress. Stop at the first failure, with its message."""
    ours = re.escape(str(work.parents[2])) + r"/\.(finished-steps-[^/]+|evocast-[^/]+/new/\.work)/steps/[^/]+/"
    staging = re.compile(rf"{ours}|({re.escape(str(work))}/tmp/[^/]+|/var/lib/cwl)/stg[-0-9a-f]+/")
    log, errors, done, shown = [], [], 0, time.monotonic()
    for raw in process.stderr or ():
        log.append(line := staging.sub("", raw))
        if re.match(r"evocast \S+ error: ", line):
            errors.append(line)
        elif re.match(r"evocast \S+ warning: ", line):
            sys.stderr.write(line)
        elif re.match(r"evocast \S+: ", line) and time.monotonic() > shown + _SILENT_SECONDS:
            sys.stderr.write("    " + line.removeprefix("evocast "))
            shown = time.monotonic()
        elif finished := re.search(r"\[job (\S+)\] (?:completed success|(Using cached output))", line):
            done, shown = done + 1, time.monotonic()
            note = " (done before)" if finished[2] else ""
            print(f"[{done}/{steps}] {finished[1].replace('_', '-')}{note}", file=sys.stderr)
        elif failed := re.search(r"\[job \S+\] exited with status: (\d+)", line):
            sys.stderr.writelines(errors[:1] or log[-40:])
            return int(failed[1])
        elif killed := re.search(r"\[job (\S+)\] was terminated by signal", line):
            cause = "crashed or was killed, perhaps for lack of memory. Give the same command again to resume."
            print(f"evocast run: error: The step {killed[1].replace('_', '-')} {cause}", file=sys.stderr)
            return 1
    if process.wait():
        sys.stderr.writelines(log[-40:])
    return process.returncode


def _collect(outputs: Mapping[str, Any], stage: Path, written_in: Path, moved_to: Path) -> None:
    """Files go at the top, and each step's folder beside them."""

    def place(entry: Mapping[str, Any]) -> Path:
        path = Path(entry["path"]).resolve()
        return moved_to / path.relative_to(written_in.resolve()) if path.is_relative_to(written_in.resolve()) else path

    entries = [entry for value in outputs.values() for entry in (value if isinstance(value, list) else [value])]
    for entry in outputs.values():
        if isinstance(entry, dict) and entry.get("class") == "File":
            shutil.copyfile(place(entry), stage / entry["basename"])
    for entry in entries:
        if entry and entry.get("class") == "Directory":
            place(entry).rename(stage / entry["basename"])


def _paths(values: Iterable[Any]) -> list[Path]:
    found = []
    for value in values:
        if isinstance(value, Path):
            found.append(value)
        elif isinstance(value, list | dict | Renamed):
            found += _paths(value.values() if isinstance(value, dict) else value)
    return found
