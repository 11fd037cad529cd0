"""What suite.py runs: each tool once, on the outputs of those before it. Settings are the defaults, except as shown."""

import pandas as pd

from evocast.__main__ import execute


def steps(folder, patients, seed):
    raw, imported, clones = folder / "simulate", folder / "import-cohort", folder / "cluster-clones"
    yield "simulate", {"patients": patients, "seed": seed}
    segments, samples = {"segments": imported / "segments.tsv"}, {"samples": imported / "samples.tsv"}
    files = {"mutations": [raw / "mutations.maf"], "segments": [raw / "segments.tsv"], "purity": raw / "purity.tsv"}
    yield "import-cohort", files | {"svs": [raw / "svs.bedpe"]}
    yield "import-alternatives", samples | {"purity": raw / "purity.tsv"}
    columns = {"time": "os_days", "event": "os_status", "covariates": "age,stage"}
    yield "import-clinical", {"clinical": raw / "clinical.tsv"} | columns
    yield "import-matrix", {"matrix": raw / "expression.tsv"}
    genome = _references(folder / "references", 2 * patients, seed)
    yield "conservation", {"alignments": genome / "alignments.fa", "tree": genome / "tree.nwk"}
    yield "build-network", {"network": genome / "network.tsv"}
    yield "filter-quality", {"mutations": imported / "mutations.maf"} | samples

    calls = {"mutations": folder / "filter-quality/mutations.maf"} | samples
    assignments = {"assignments": clones / "assignments.tsv"}
    yield "split-cohort", calls | segments | {"shards": 2}
    yield "cluster-clones", calls | segments
    merged = {name: [clones / f"{name}.tsv"] for name in ("clones", "assignments", "patients")}
    yield "merge-shards", merged | {"summaries": [clones / "summary.json"]}
    yield "clone-tree", calls | segments | assignments | {"clones": clones / "clones.tsv"}
    trees = {"clones": clones / "clones.tsv", "trees": folder / "clone-tree/trees.tsv"}
    yield "clone-features", calls | assignments | trees
    yield "order-drivers", calls | segments | assignments | {"trees": trees["trees"]}
    yield "evolution-markers", calls | segments | assignments | trees

    yield "import-clones", samples | {"results": [_as_pyclone(clones / "assignments.tsv", folder / "pyclone.tsv")]}
    two = {"assignments": {"found": clones / "assignments.tsv", "true": raw / "true_assignments.tsv"}}
    yield "compare-clones", two
    yield "consensus-clones", two

    execute(["conservation", f"--alignments={raw}/alignments.fa", f"--tree={raw}/tree.nwk", f"--outdir={folder}/rates"])
    positions, sets = {"positions": folder / "rates/positions.tsv"}, {"gene_sets": raw / "gene_sets.gmt"}
    yield "filter-functional", calls | positions
    functional = {"mutations": folder / "filter-functional/mutations.maf"} | samples
    yield "propagate", functional | {"network": raw / "network.tsv"}
    yield "geneset-scores", sets | {"features": folder / "propagate/features.tsv"}
    yield "mutation-features", calls | segments
    yield "driver-features", calls | segments
    yield "mutated-genes", calls
    yield "conservation-burden", calls | positions | assignments | sets

    outcome, clinical = {"outcome": folder / "import-clinical/outcome.tsv"}, folder / "import-clinical/features.tsv"
    tools = {"drivers": "driver-features", "mutations": "mutation-features", "clones": "clone-features"}
    blocks = {
        "features": {"clinical": clinical} | {name: folder / tool / "features.tsv" for name, tool in tools.items()}
    }
    markers = {"markers": folder / "evolution-markers/features.tsv"}
    yield "test-markers", outcome | {"features": blocks["features"] | markers}
    yield "fit-survival", outcome | blocks
    yield "rank-features", outcome | blocks | {"bootstraps": 100}
    yield "predict", blocks | {"model": folder / "fit-survival/model.json"}
    shown = ("gains", "performance", "risk_groups", "hazard_ratios", "metrics")
    yield "report", {"result": {name: folder / f"fit-survival/{name}.tsv" for name in shown}}

    labelled = outcome | {"horizon": 1200}
    yield "compare-rates", calls | labelled
    expression = {"features": {"expression": folder / "import-matrix/features.tsv"}, "no_variants": True}
    yield "fit-classifier", labelled | expression | {"submodels": 4, "bootstraps": 20}
    yield "split-screen", {"shards": 2}
    heat = {
        "features": {"heat": folder / "propagate/features.tsv"},
    }
    yield "screen-signatures", labelled | sets | heat

    yield "sv-tree", samples | segments | {"svs": _with_read_support(imported / "svs.bedpe", folder / "svs.bedpe")}
    yield "clone-reliability", calls | segments | {"bootstraps": 20}
    yield "benchmark-clones", calls | segments
    measures = {"measures": {"clones": folder / "benchmark-clones/features.tsv"}, "clinical": clinical, "repeats": 1}
    confounders = {"confounders": {"counts": folder / "benchmark-clones/confounders.tsv"}}
    yield "assess-heterogeneity", outcome | measures | confounders


def _references(folder, genes, seed):
    """Of their own, for the tools whose input grows with the genes and not with the patients."""
    execute(["simulate", "--patients=1", f"--genes={min(genes, 30_000)}", f"--seed={seed}", f"--outdir={folder}"])
    return folder


def _with_read_support(source, target):
    pd.read_csv(source, sep="\t", dtype=str).assign(alt_count=15, ref_count=45).to_csv(target, sep="\t", index=False)
    return target


def _as_pyclone(source, target):
    table = pd.read_csv(source, sep="\t", dtype=str)
    names = table["patient"].str.cat(table[["chromosome", "position", "ref", "alt"]], ":")
    columns = {
        "sample_id": table["sample"],
        "cluster_id": table["clone"],
        "cellular_prevalence": 1 / table["clone"].astype(int).replace(0, 20),  # clone 0 is the neutral tail
    }
    pd.DataFrame({"mutation_id": names, **columns}).to_csv(target, sep="\t", index=False)
    return target
