"""The prognosis workflow on five TCGA cohorts: time, memory and C-index; and PyClone-VI's clustering of brca."""

import tempfile
from pathlib import Path

from common import EVOCAST, options, run  # isort: skip
import pandas as pd
from pyclone import run_pyclone

COHORTS = ("lgg", "hnsc", "luad", "prad", "brca")
REFERENCES = {
    "alignments": "conservation/mammals64_proteins.fa.gz",
    "tree": "conservation/mammals_hg38.nh",
    "network": "networks/er_metastasis_network.tsv",
    "gene-sets": "genesets/msigdb_h.all.v7.0.symbols.gmt",
}


def prognosis(references, folder, out, command=EVOCAST):
    """On a cohort's folder. `references` is the folder of public data, if its references are to be given too."""
    files = {"mutations": "mutations.maf.gz", "segments": "segments.tsv.gz", "purity": "purity.tsv"}
    files |= {"clinical": "task.tsv", "folds": "folds.tsv"}
    flags = {name: folder / file for name, file in files.items() if (folder / file).exists()}
    covariates = ",".join(pd.read_csv(folder / "task.tsv", sep="\t").columns[3:])
    flags |= {"time": "time", "event": "event", "covariates": covariates, "outdir": out}
    if references:
        flags |= {name: references / file for name, file in REFERENCES.items()}
    return run(command, "run", "prognosis", *(f"--{name}={value}" for name, value in flags.items()))


def pyclone_input(out):
    """The calls that evocast clustered, with its purities and its total copy numbers rounded."""
    calls = pd.read_csv(out / "filter-quality/mutations.maf", sep="\t", dtype={"Chromosome": str}, low_memory=False)
    calls = calls.rename(columns={"Chromosome": "chromosome", "Start_Position": "position"})
    fitted = pd.read_csv(out / "cluster-clones/assignments.tsv", sep="\t", dtype={"chromosome": str}).query(
        "fitted == 1"
    )
    purity = pd.read_csv(out / "cluster-clones/patients.tsv", sep="\t").set_index("patient")["purity"]
    table = fitted.merge(calls, on=["patient", "chromosome", "position"])
    total = table["total_cn"].round().astype(int)
    columns = {
        "mutation_id": "m" + table.index.astype(str),
        "sample_id": table["patient"],
        "ref_counts": table["t_ref_count"],
        "alt_counts": table["t_alt_count"],
        "major_cn": total - total // 2,
        "minor_cn": total // 2,
        "normal_cn": 2,
        "tumour_content": table["patient"].map(purity),
    }
    return pd.DataFrame(columns)


def main():
    arguments = options(__doc__, peer="PyClone-VI")
    with tempfile.TemporaryDirectory() as name:
        scores = {}
        for cohort in COHORTS:
            out = Path(name, cohort)
            usage = prognosis(arguments.data, arguments.data / "cohorts" / cohort, out)
            scores[cohort] = pd.read_csv(out / "performance.tsv", sep="\t", index_col=0)["c_index"]
            gains = pd.read_csv(out / "gains.tsv", sep="\t").drop(columns=["feature_set", "baseline", "useful_gain"])
            print(f"{cohort}: {usage}\n{gains.round(3).to_string(index=False, header=False)}")
        table = pd.DataFrame(scores)
        print(table.assign(mean=table.mean(axis=1)).round(3))
        if arguments.peer_python:
            _, peer = run_pyclone(arguments.peer_python, pyclone_input(out), Path(name, "peer"), "binomial", 1)
            print(f"PyClone-VI at its defaults on brca: {peer:.0f} s; the workflow: {usage.seconds / peer:.2f} of that")


if __name__ == "__main__":
    main()
