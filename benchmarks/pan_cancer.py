"""prognosis on 10,000 patients and 3.6 million mutations: copies of patients from the three cohorts of one format."""

import tempfile
from pathlib import Path

from common import options  # isort: skip
import numpy as np
import pandas as pd
from workflow import prognosis

PATIENTS, MUTATIONS = 10_000, 3_600_000
NAMED_IN = {"mutations.maf.gz": "Tumor_Sample_Barcode", "segments.tsv.gz": "Sample", "purity.tsv": "array"}


def pooled(data, file, column):
    """Primary tumours, with each row's patient as its `source`."""
    paths = [data / "cohorts" / cohort / file for cohort in ("hnsc", "lgg", "prad")]
    table = pd.concat(pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False) for path in paths)
    table = table[table[column].str[13:15].isin(["01", ""])]
    return table.assign(source=table[column].str[:12])


def write_cohort(data, folder):
    """Patients with many mutations are drawn more often, to reach the mean of a pan-cancer cohort."""
    tables = {file: pooled(data, file, column) for file, column in (NAMED_IN | {"task.tsv": "patient"}).items()}
    sizes, random = tables["mutations.maf.gz"]["source"].value_counts(), np.random.default_rng()
    sizes = sizes[sizes.index.isin(tables["task.tsv"]["source"])]
    for power in np.arange(0, 2, 0.005):
        if (
            drawn := sizes.sample(PATIENTS, replace=True, weights=sizes**power, random_state=random)
        ).sum() >= MUTATIONS:
            break
    copies = pd.DataFrame({"source": drawn.index, "copy": [f"TCGA-{n // 1000:02}-{n:04}" for n in range(PATIENTS)]})
    for file, table in tables.items():
        table, column = copies.merge(table), NAMED_IN.get(file, "patient")
        table[column] = table["copy"] + table[column].str[12:]
        if file == "task.tsv":  # a copy's outcome must not be known from its original's
            table = table[["patient", "time", "event", "age"]]
            table = table.assign(time=np.ceil(table["time"].astype(float) * random.lognormal(0, 1, len(table))))
        table.drop(columns=["source", "copy"], errors="ignore").to_csv(
            folder / file, sep="\t", index=False, compression=None
        )
    return drawn.sum()


def main():
    data = options(__doc__).data
    with tempfile.TemporaryDirectory() as name:
        mutations = write_cohort(data, Path(name))
        print(f"{PATIENTS:,} patients, {mutations:,} mutations: {prognosis(data, Path(name), Path(name, 'results'))}")


if __name__ == "__main__":
    main()
