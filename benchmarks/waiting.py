"""How long prognosis takes, from raw files to a report, beside an earlier release in the same run."""

import argparse
import tempfile
from pathlib import Path

from common import EVOCAST  # isort: skip
from large_cohorts import write_exomes, write_panels
from workflow import COHORTS, prognosis

LARGE = {"exomes": write_exomes, "panels": write_panels}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data that docs/performance.md describes")
    parser.add_argument("--earlier", type=Path, help="the evocast command of another release")
    parser.add_argument("--cohorts", nargs="+", choices=[*COHORTS, *LARGE], default=[*COHORTS, *LARGE])
    parser.add_argument("--references", action="store_true", help="also give alignments, a network and gene sets")
    parser.add_argument("--repeats", type=int, default=1, help="the quickest run counts")
    arguments = parser.parse_args()
    commands = [EVOCAST, *filter(None, [arguments.earlier])]
    for name in arguments.cohorts:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch) if name in LARGE else arguments.data / "cohorts" / name
            if name in LARGE:
                LARGE[name](arguments.data, folder)
            references = arguments.data if arguments.references else None
            runs = [[] for _ in commands]
            for _ in range(arguments.repeats):
                for command, usages in zip(commands, runs, strict=True):
                    with tempfile.TemporaryDirectory() as out:
                        usages.append(prognosis(references, folder, out, command))
        ours, *others = map(min, runs)
        beside = [f"earlier {each}; {ours.seconds / each.seconds:.2f} of that time" for each in others]
        print(f"{name}: {ours}", *beside, sep="; ", flush=True)


if __name__ == "__main__":
    main()
