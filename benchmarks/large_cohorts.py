"""Large cohorts made of copies of real patients: 10,000 exomes with 3.6 million mutations, and 25,000 panels."""

import numpy as np
import pandas as pd

PATIENTS, MUTATIONS, PANEL_PATIENTS = 10_000, 3_600_000, 25_000
NAMED_IN = {"mutations.maf.gz": "Tumor_Sample_Barcode", "segments.tsv.gz": "Sample", "purity.tsv": "array"}


def pooled(data, file, column):
    """Primary tumours, with each row's patient as its `source`."""
    table = pd.concat(
        pd.read_csv(data / "cohorts" / cohort / file, sep="\t", dtype=str, keep_default_na=False).assign(cohort=cohort)
        for cohort in ("hnsc", "lgg", "prad")
    )
    table = table[table[column].str[13:15].isin(["01", ""])]
    return table.assign(source=table[column].str[:12])


def write_exomes(data, folder):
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
        table = with_outcomes_of_others(table, random) if file == "task.tsv" else table
        table.drop(columns=["source", "copy", "cohort"], errors="ignore").to_csv(
            folder / file, sep="\t", index=False, compression=None
        )


def with_outcomes_of_others(table, random):
    """Shuffled within cancer type and decade of age. If copies shared an outcome, a model would learn it by heart."""
    alike = [table["cohort"], pd.to_numeric(table["age"]).fillna(0) // 10]
    others = table.index.to_series().groupby(alike).transform(random.permutation)
    time, event = table.loc[others, ["time", "event"]].to_numpy().T
    time = np.ceil(time.astype(float) * random.lognormal(0, 0.2, len(table)))
    return table[["patient"]].assign(time=time, event=event, age=table["age"])


def write_panels(data, folder):
    """From the IPSS-M cohort, with the same files and column names as a cohort of exomes."""
    source, random = data / "published/mds_ipssm", np.random.default_rng()
    calls = pd.read_csv(source / "maf.tsv.gz", sep="\t", dtype=str, keep_default_na=False)
    clinical = pd.read_csv(source / "df_clinical.tsv.gz", sep="\t").query("OS_YEARS > 0")
    drawn = clinical[clinical["ID"].isin(calls["ID"])].sample(PANEL_PATIENTS, replace=True, random_state=random)
    drawn["patient"] = [f"P{number:05}" for number in range(PANEL_PATIENTS)]
    copies = drawn[["ID", "patient"]].merge(calls)
    copies.assign(ID=copies.pop("patient")).to_csv(folder / "mutations.maf.gz", sep="\t", index=False)
    drawn["time"] = (drawn["OS_YEARS"] * random.lognormal(0, 1, PANEL_PATIENTS)).round(4)
    drawn = drawn.rename(columns={"OS_STATUS": "event"})
    drawn[["patient", "time", "event", "AGE", "SEX", "IPSSR_SCORE"]].to_csv(folder / "task.tsv", sep="\t", index=False)
