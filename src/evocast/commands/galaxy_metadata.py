"""Stands in for `galaxy-set-metadata` in a local Galaxy, where starting that program would take most of a job's time.

It runs as a script in a job's folder. It describes the tables whose column names the job gave, in the files where
Galaxy 26.1 looks for their metadata. The server describes any other output itself.
"""

import json
from itertools import islice
from pathlib import Path

_TYPED_ROWS = 1000


def describe_tables(job: Path) -> None:
    if not (provided := job / "working" / "columns.json").is_file():
        return
    for name, output in json.loads(provided.read_text()).items():
        with (job / "working" / "out" / ".".join(name.rsplit("_", 1))).open("rb") as file:
            rows = [line.rstrip(b"\n").split(b"\t") for line in islice(file, 1, _TYPED_ROWS)]
            count = len(rows) + sum(1 for _ in file)
        columns = len(output["metadata"]["column_names"])
        types = [_type(cells) for cells in zip(*rows, strict=True)] or ["str"] * columns
        metadata = {"columns": columns, "column_types": types, "data_lines": count, "delimiter": "\t"}
        (job / "metadata" / f"metadata_out_{name}").write_text(json.dumps(metadata | output["metadata"]))
        (job / "metadata" / f"metadata_results_{name}").write_text(json.dumps([True, "Set by evocast"]))


def _type(cells: tuple[bytes, ...]) -> str:
    filled = [cell for cell in cells if cell]
    try:
        whole = [float(cell).is_integer() for cell in filled]
    except ValueError:
        return "str"
    return "int" if all(whole) else "float"


if __name__ == "__main__":
    describe_tables(Path.cwd())
