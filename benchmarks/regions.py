"""cluster-clones beside PyClone-VI on TRACERx's three regions, and its time and memory on large simulated genomes."""

import resource
import tempfile
from pathlib import Path

from common import EVOCAST, options, run  # isort: skip
import numpy as np
import pandas as pd

from evocast.__main__ import execute


def cpu_seconds(function, who=resource.RUSAGE_CHILDREN):
    before = sum(resource.getrusage(who)[:2])
    function()
    return sum(resource.getrusage(who)[:2]) - before


def tracerx(table, peer, folder):
    run(EVOCAST, "import-cohort", "--mutations", table, "--outdir", folder)
    flags = [f"--{name.partition('.')[0]}={folder / name}" for name in ("mutations.maf", "samples.tsv", "segments.tsv")]
    words = ["cluster-clones", "--quiet", *flags, f"--outdir={folder / 'ours'}"]
    command = min(cpu_seconds(lambda: run(EVOCAST, *words)) for _ in range(3))
    inside = min(cpu_seconds(lambda: execute(words), resource.RUSAGE_SELF) for _ in range(2))
    print(f"TRACERx, CPU time: {command:.2f} s as a command, {inside:.2f} s without start-up")
    if not peer:
        return
    peer, fit, results = peer.with_name("pyclone-vi"), folder / "fit.h5", folder / "results.tsv"
    settings = ["-c", 40, "-d", "beta-binomial", "-r", 10, "--seed", 1]
    seconds = cpu_seconds(lambda: run(peer, "fit", "-i", table, "-o", fit, *settings))
    run(peer, "write-results-file", "-i", fit, "-o", results)
    both = [f"--assignments=peer={results}", f"--assignments=ours={folder / 'ours/assignments.tsv'}"]
    run(EVOCAST, "compare-clones", *both, "--outdir", folder / "scores")
    print(f"PyClone-VI: {seconds:.1f} s; ratios {seconds / command:.0f}× and {seconds / inside:.0f}×")
    print(pd.read_csv(folder / "scores/scores.tsv", sep="\t").iloc[0, 3:].to_string())


def genome(mutations, ccfs, folder):
    """`ccfs` is by clone and sample."""
    random = np.random.default_rng(1)
    clone, tables = random.integers(len(ccfs), size=mutations), []
    sites = pd.DataFrame({"chromosome": random.integers(1, 23, mutations), "position": np.arange(mutations) + 1})
    for sample, ccf in enumerate(np.transpose(ccfs)):
        depth = random.poisson(80, mutations)
        alt = random.binomial(depth, 0.35 * ccf[clone] + 0.0005)
        tables.append(sites.assign(ref="C", alt="T", sample=sample, t_alt_count=alt, t_ref_count=depth - alt))
    pd.concat(tables).to_csv(folder / "genome.maf", sep="\t", index=False)
    sheet = pd.DataFrame({"sample": range(len(tables)), "patient": "P", "purity": 0.7})
    sheet.to_csv(folder / "sheet.tsv", sep="\t", index=False)
    flags, usage = ["--mutations", folder / "genome.maf", "--samples", folder / "sheet.tsv"], []
    seconds = cpu_seconds(lambda: usage.append(run(EVOCAST, "cluster-clones", *flags, "--outdir", folder / "genome")))
    found = pd.read_csv(folder / "genome/patients.tsv", sep="\t")["clones"].item()
    cost = f"{seconds:.1f} s of CPU, {usage[0].megabytes:.0f} MB"
    print(f"{mutations:,} mutations in {len(tables)} samples: {cost}; {found} clones of {len(ccfs)}", flush=True)


def main():
    arguments = options(__doc__, peer="PyClone-VI")
    with tempfile.TemporaryDirectory() as name:
        tracerx(arguments.data / "clonal/tracerx.tsv", arguments.peer_python, Path(name))
        for mutations in (25_000, 50_000, 100_000):
            genome(mutations, [[1], [0.55], [0.25]], Path(name))
        genome(100_000, [[1, 1, 1], [0.6, 0, 0.9], [0, 0.7, 0], [0.3, 0, 0]], Path(name))


if __name__ == "__main__":
    main()
