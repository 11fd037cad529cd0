"""The classifiers on public data: beside ridge logistic regression, and beside the prostate paper's figures."""

import argparse
import json
import subprocess
from pathlib import Path

from common import EVOCAST

# isort: split
import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from evocast.mutations.known_drivers import FORMER_SYMBOLS

PAPER = """AHNAK2 ANKRD30A ANKRD36C APOB ATP13A5 BAI3 CACNA1A CACNA1E CDH23 CNTNAP5 EPB41L3 FAM47C FAT2 FAT4 FBN3 FLG2
FRG1B HSPG2 KMT2D KRTAP4-9 LPHN3 MUC16 MUC2 MUC4 MYH11 MYT1L NOD1 PCDHA12 PIK3CA PTEN PTH2 PTPRC RYR1 SACS SALL1 SCN5A
SPOP SRCAP TP53 TRPM6 USH2A ZNF208 ZNF91"""
RENAMED = FORMER_SYMBOLS | {"BAI3": "ADGRB3", "LPHN3": "ADGRL3", "FRG1B": "FRG1BP"}
RUNS = ("aml", "nki", "brca", "hnsc", "lgg", "luad", "prad", "zhang")


def evocast(command, outdir, *words):
    if not outdir.exists():
        subprocess.run([EVOCAST, *command.split(), *map(str, words), "--outdir", outdir], check=True)
    return outdir


def read(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def expression_flags(data, name):
    folder = data / "expression"
    if name == "aml":
        table = folder / "dream9_aml_training.csv"
        columns = pd.read_csv(table, index_col=0)
        names = columns.loc[:, :"CD19"].columns.drop(columns.loc[:, "resp.simple":"Remission_Duration"].columns)
        flags = ["--first-column", "ACTB", "--label", "resp.simple", "--positive", "RESISTANT"]
        return ["--matrix", table, "--clinical", table, "--covariates", ",".join(names), *flags]
    if name == "nki":
        flags = ["--time", "t.dmfs", "--event", "e.dmfs", "--horizon", 1826, "--covariates", "age,size,node,grade,er"]
        files = ["--clinical", folder / "nki_clinical.tsv", "--gene-map", folder / "nki_probes.tsv"]
        return ["--matrix", folder / "nki_expression.tsv.gz", *files, *flags]
    flags = ["--time", "PFI.time", "--event", "PFI", "--horizon", 1096, "--no-variants"]
    files = ["--clinical", data / f"cohorts/{name}/clinical.tsv", "--gene-map", folder / "tcga_rppa_antibodies.tsv"]
    return ["--matrix", folder / f"tcga_{name}_rppa.tsv.gz", *files, *flags]


def ridge(out, steps):
    """On the folds that evocast used, with the penalty tuned in inner folds."""
    predictions = read(out / "predictions.tsv").query("feature_set == 'all'")
    x = pd.concat([read(out / step / "features.tsv").add_prefix(step) for step in steps], axis=1)
    x, scores = pd.get_dummies(x.dropna(axis=1, how="all"), dtype=float), []
    for _, repeat in predictions.groupby("repeat"):
        for fold, test in repeat.groupby("fold"):
            training = repeat[repeat["fold"] != fold]
            search = GridSearchCV(LogisticRegression(), {"C": np.geomspace(1e-4, 1, 5)}, cv=3, scoring="neg_log_loss")
            model = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), search)
            model.fit(x.loc[training.index], training["label"])
            scores.append(roc_auc_score(test["label"], model.decision_function(x.loc[test.index])))
    return f"{np.mean(scores):.3f} with {x.shape[1]} columns"


def show(out):
    print(read(out / "performance.tsv")[["auroc", "lower", "upper", "balanced_accuracy", "patients", "positives"]])
    print(read(out / "gains.tsv")[["baseline", "gain", "lower", "upper", "verdict"]])
    if len(variants := read(out / "variants.tsv")):
        print(variants[["size", "features", "auroc", "difference", "difference_lower", "difference_upper"]])


def expression(data, name, out):
    rates = ["--rates", data / "conservation/dnds_mammals_ensembl98.tsv.gz", "--rate-column", "50%"]
    show(evocast("run evolution-informed", out, *expression_flags(data, name), *rates))
    details = json.loads((out / "fit-classifier/summary.json").read_text())["details"]
    used = sum(block["features_used"] for block in details["blocks"].values())
    print(f"Features: {details['features_per_model']} a submodel, {used} in any")
    print("Ridge, all:", ridge(out, ["import-clinical", "import-matrix"]))
    if "clinical" in read(out / "performance.tsv").index:
        print("Ridge, matrix alone:", ridge(out, ["import-matrix"]))


def zhang(data, out):
    cohort = ["--mutations", data / "cohorts/prad/mutations.maf.gz", "--clinical", data / "cohorts/prad/clinical.tsv"]
    flags = ["--label", "tumor_status", "--positive", "WITH TUMOR", "--gleason", "gleason_score"]
    show(evocast("run mutation-classifier", out, *cohort, *flags, "--t-stage", "clinical_T"))
    rates = read(out / "rates.tsv")
    passed = rates.index[rates["passes_filter"] == 1]
    paper = {RENAMED.get(gene, gene) for gene in PAPER.split()}
    for name, genes in ("pass the filter", passed), ("are mutated", rates.index), ("are the top 43", rates.index[:43]):
        found = sorted(paper.intersection(RENAMED.get(gene, gene) for gene in genes))
        print(f"{len(genes)} genes {name}; {len(found)} are the paper's:", *found)
    mutated = out / "mutated-genes/features.tsv"
    tables = {"top 43, nested": mutated}
    for name, genes in ("top 43, chosen on all", rates.index[:43]), ("filtered, chosen on all", passed):
        tables[name] = out / f"{name}.tsv"
        read(mutated)[genes].to_csv(tables[name], sep="\t")
    flags = [
        "--model",
        "svm",
        "--selection",
        "top-n",
        "--no-variants",
        "--outcome",
        out / "import-clinical/outcome.tsv",
    ]
    for name, genes in tables.items():
        fit = evocast("fit-classifier", out / name, *flags, "--features", f"genes={genes}")
        print(name, *read(fit / "performance.tsv").loc["all", "auroc":"upper"])


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder of public data that docs/performance.md describes")
parser.add_argument("outdir", type=Path, help="keeps each run's results; a run that is there is not repeated")
parser.add_argument("--runs", nargs="+", choices=RUNS, default=RUNS)
given = parser.parse_args()
pd.set_option("display.width", 200, "display.precision", 3, "display.max_columns", 20)
for name in given.runs:
    print(f"== {name}", flush=True)
    zhang(given.data, given.outdir / name) if name == "zhang" else expression(given.data, name, given.outdir / name)
