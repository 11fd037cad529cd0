"""The `evocast` command."""

import atexit
import gc
import importlib
import os
import signal
import sys
from collections.abc import Sequence

from evocast import __version__
from evocast.errors import InputError
from evocast.toolkit.registry import load_tool, tool_names, tool_overview
from evocast.toolkit.step_client import STEP_SERVER, forward

_COMMANDS = {
    "demo": "Run the prognosis workflow on a simulated cohort.",
    "fetch": "Download reference data, or a cBioPortal study.",
    "galaxy": "Start a Galaxy on this machine, with the tools, workflows and demo data.",
    "pack": "Pack the workflows as RO-Crates for WorkflowHub.",
    "run": "Run a workflow through cwltool: evocast run prognosis --help",
}


def prepare_process() -> None:
    """Settings of a process that runs tools. They must come before the libraries are imported."""
    # Tools spread their own work over --threads. One BLAS thread each keeps results identical at any count.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = "1"
    # A scheduler stops a job with SIGTERM; as an exception, it lets unfinished output be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # The libraries make a million objects that live to the end. Sweeping them for cycles is a tenth of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def main() -> int:
    if STEP_SERVER in os.environ:
        return forward(sys.argv[1:])
    prepare_process()
    if "EVOCAST_CACHES" not in os.environ:
        return execute(sys.argv[1:])
    # An image holds compiled kernels and a list of fonts, but numba and matplotlib ignore what they cannot write to.
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(os.environ["EVOCAST_CACHES"], folder, dirs_exist_ok=True)
        os.environ |= {"NUMBA_CACHE_DIR": f"{folder}/numba", "MPLCONFIGDIR": f"{folder}/matplotlib"}
        return execute(sys.argv[1:])


def execute(argv: Sequence[str]) -> int:
    """Run one command line and return its exit code."""
    command = argv[0] if argv else "--help"
    try:
        return _dispatch(command, argv[1:])
    except (InputError, OSError) as error:
        sys.stderr.write(f"evocast {command}: error: {error}\n")
        return 2 if isinstance(error, InputError) else 1
    except MemoryError:
        sys.stderr.write(f"evocast {command}: error: Out of memory. Check the input's size, or give the job more.\n")
        return 1
    except KeyboardInterrupt:
        return 130


def _dispatch(command: str, argv: Sequence[str]) -> int:
    if command in ("-h", "--help"):
        print(_overview())
    elif command == "--version":
        print(f"evocast {__version__}")
    elif command in _COMMANDS:
        module = importlib.import_module(f"evocast.commands.{command}")
        return int(getattr(module, f"{command}_command")(argv))
    elif command == "in-galaxy":  # only Galaxy's wrappers call it
        from evocast.toolkit.galaxy_job import run_in_galaxy

        return run_in_galaxy(argv)
    elif command in tool_names():
        _run_tool(command, argv)
    else:
        raise InputError(f"No such command. Choose from: {', '.join([*_COMMANDS, *tool_names()])}.")
    return 0


def _run_tool(name: str, argv: Sequence[str]) -> None:
    from dataclasses import replace

    from evocast.parallel import default_threads
    from evocast.toolkit.arguments import parse_arguments
    from evocast.toolkit.job import QUIET, THREADS, run_tool
    from evocast.toolkit.publishing import FORCE

    # CWL and Galaxy say how many cores a job has. A command that is not told uses those of the machine.
    tool, cores = load_tool(name), default_threads()
    parameters = [replace(each, default=cores) if each.name == THREADS else each for each in tool.parameters]
    given, outdir = parse_arguments(name, f"{tool.summary}\n\n{tool.help}", [*parameters, QUIET, FORCE], argv)
    run_tool(tool, {THREADS: cores, **given}, outdir)


def _overview() -> str:
    lines = ["usage: evocast COMMAND [--help] ...", "", "Predict cancer outcome from tumour evolution.", ""]
    lines += [f"  {name:<22}{summary}" for name, summary in _COMMANDS.items()]
    lines += ["", "Each of these tools runs one step of an analysis.", tool_overview()]
    return "\n".join(lines)


if __name__ == "__main__":
    sys.exit(main())
