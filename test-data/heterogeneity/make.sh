#!/bin/sh
# Remakes this folder from the simulated cohort above it.
set -eu
cd "$(dirname "$0")"
out=$(mktemp -d)
cohort="--mutations ../imported/mutations.maf --samples ../imported/samples.tsv --segments ../imported/segments.tsv"
evocast benchmark-clones $cohort --methods beta-binomial,density-peaks --outdir "$out"
cut -f 1-6 "$out/features.tsv" >measures.tsv
cp "$out/confounders.tsv" .
awk 'NR == 1 || $1 == "density-peaks" && $2 <= "SIM-0010"' "$out/clusterings.tsv" | cut -f 2- >peaks.tsv
# Three tumours' clones, laid out as PyClone-VI writes them.
awk -v OFS='\t' 'NR == 1 {print "mutation_id", "sample_id", "cluster_id", "cellular_prevalence"}
    $1 == "beta-binomial" && $2 <= "SIM-0003" {print $2 ":" $3 ":" $4 ":" $5 ":" $6, $7, $8 - 1, $9}' \
    "$out/clusterings.tsv" >pyclone.tsv
# A second opinion on the purity.
awk -v OFS='\t' 'NR == 1 {print "sample", "purity"} NR > 1 {print $1, $4 * (0.8 + NR % 5 / 20)}' \
    ../imported/samples.tsv >purity.tsv
rm -r "$out"
