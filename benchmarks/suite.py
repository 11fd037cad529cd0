"""Every tool through Python, the command line and cwltool, on simulated cohorts of three sizes with a fresh seed.

The floor is a Python process that only imports pandas and reads the tool's input tables. Tools that take --threads run
again with two, which must give the same files. Last comes the prognosis workflow. Prints Markdown tables.
"""

import argparse
import filecmp
import json
import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

from common import EVOCAST, run  # isort: skip
from suite_prognosis import in_cwltool, in_galaxy
from suite_steps import steps

from evocast import BUNDLE
from evocast.generate.workflows import job_order
from evocast.toolkit.declaration import FILE_KINDS, Kind
from evocast.toolkit.examples import command_words
from evocast.toolkit.registry import load_tool, tool_names

# The tool's examples run first, so that its libraries and kernels are loaded, as in a user's Python session.
IN_PYTHON = """import sys, time
from evocast.toolkit.examples import execute, load_tool, run_examples
run_examples(load_tool(sys.argv[1]))
start = time.perf_counter()
assert execute(sys.argv[1:]) == 0
print(time.perf_counter() - start)"""
FLOOR = """import sys, pandas
for path in sys.argv[1:]:
    pandas.read_csv(path, sep="\\t", low_memory=False) if path.endswith((".tsv", ".maf")) else open(path).read()"""


def measure(name, given, folder, interfaces):
    kinds = {each.name: each.kind for each in load_tool(name).parameters}
    words = [name, *command_words(given), "--quiet"]
    found, one, again = {}, ["--threads=1"] if "threads" in kinds else [], folder / "again" / name
    if "python" in interfaces:  # it comes first, since it also compiles the kernels
        command = [sys.executable, "-c", IN_PYTHON, *words, *one, f"--outdir={again}"]
        found["python"] = float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    found["command"], found["megabytes"] = run(EVOCAST, *words, *one, f"--outdir={folder / name}")
    if "threads" in kinds:
        found["two_threads"] = run(EVOCAST, *words, "--threads=2", f"--outdir={again}").seconds
        for path in (folder / name).iterdir():
            assert path.name == "summary.json" or filecmp.cmp(path, again / path.name, False), path
    if "cwltool" in interfaces:
        job = {key: str(value) if kinds[key] in (Kind.TEXT, Kind.NAMES) else value for key, value in given.items()}
        (folder / "job.json").write_text(json.dumps(job_order(job, folder)))
        descriptor = (BUNDLE / "tools" / name / f"{name}.cwl").resolve()
        flags = ["--quiet", "--no-container", f"--outdir={folder / 'cwl'}"]
        found["cwltool"] = run(EVOCAST.with_name("cwltool"), *flags, descriptor, folder / "job.json").seconds
    files = [value for key, value in given.items() if kinds[key] in FILE_KINDS]
    files = [each.values() if isinstance(each, dict) else each if isinstance(each, list) else [each] for each in files]
    found["floor"] = run(sys.executable, "-c", FLOOR, *(file for each in files for file in each)).seconds
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, nargs="+", default=[60, 400, 4000])
    parser.add_argument("--interfaces", nargs="*", choices=["python", "cwltool"], default=["python", "cwltool"])
    parser.add_argument("--tools", nargs="+", choices=tool_names(), default=tool_names(), metavar="TOOL")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--galaxy", type=Path, metavar="DIR", help="where Galaxy is, or is to be installed")
    arguments = parser.parse_args()
    os.environ["PATH"] = f"{EVOCAST.parent}{os.pathsep}{os.environ['PATH']}"
    results = {name: [] for name in arguments.tools}
    whole = {"`evocast run`": [], "Galaxy": []}
    for number, size in enumerate(arguments.patients):
        with tempfile.TemporaryDirectory() as folder:
            for name, given in steps(Path(folder), size, arguments.seed):
                if all(len(each) > number for each in results.values()):
                    break
                if name not in results:
                    run(EVOCAST, name, *command_words(given), "--outdir", Path(folder, name))
                    continue
                results[name].append(measure(name, given, Path(folder), arguments.interfaces))
                print(json.dumps({"tool": name, "patients": size, **results[name][-1]}), file=sys.stderr, flush=True)
            whole["`evocast run`"].append(str(in_cwltool(Path(folder, "simulate"), Path(folder, "prognosis"))))
            if arguments.galaxy:
                seconds = in_galaxy(Path(folder, "simulate"), Path(folder, "galaxy"), arguments.galaxy)
                whole["Galaxy"].append(f"{seconds:.0f} s")
    print(f"Seed {arguments.seed}. Each cell is for {' / '.join(map(str, arguments.patients))} patients.\n")
    columns = {
        "Python, s": lambda each: f"{each['python']:.2f}" if "python" in each else "-",
        "Command, s": lambda each: f"{each['command']:.1f}",
        "cwltool, s": lambda each: f"{each['cwltool']:.1f}" if "cwltool" in each else "-",
        "Memory, MB": lambda each: f"{each['megabytes']:.0f}",
        "Command ÷ floor": lambda each: f"{each['command'] / each['floor']:.1f}",
    }
    print(f"| Tool | {' | '.join(columns)} | Growth | Two threads |\n|---|{'---|' * (len(columns) + 2)}")
    for name, sizes in results.items():
        assert sizes, f"suite_steps.py has no step for {name}"
        cells, last = [" / ".join(map(cell, sizes)) for cell in columns.values()], sizes[-1]
        cells.append(f"{last['command'] / sizes[-2]['command']:.1f}×" if sizes[1:] else "")
        cells.append(f"{last['command'] / last['two_threads']:.2f}×" if "two_threads" in last else "")
        print(f"| `{name}` | {' | '.join(cells)} |")
    print(f"\n| `prognosis` | {' | '.join(map(str, arguments.patients))} |\n|---|{'---|' * len(arguments.patients)}")
    print(*(f"| {name} | {' | '.join(cells)} |" for name, cells in whole.items() if cells), sep="\n")


if __name__ == "__main__":
    main()
