"""Compares our MATH and numbers of clones with those of Abécassis 2019, and between purities and call sets.

It also clusters the seven tumours of that paper's single-cell study.
"""

import re
import tempfile
from pathlib import Path

from common import options  # isort: skip
import pandas as pd

from evocast.__main__ import execute

THEIRS = {
    "math/math": "math_{}",
    "beta-binomial/clones": "pyclone_{}_hg38_vcf_nb_clones",
    "sciclone-model/clones": "sciclone_{}_hg38_vcf_nb_clones",
    "expands-model/clones": "expands_{}_hg38_vcf_nb_clones",
    "phylowgs-model/clones": "PhyloWGS_{}_hg38_vcf_nb_clones",
    "density-peaks/clones": "baseline_{}_hg38_vcf_nb_clones",
    "consensus/clones": "CSR_{}_hg38_vcf_nb_clones",
}


def cluster(tool, folder, *inputs):
    def step(name, *flags):
        assert execute([name, "--quiet", *map(str, flags), f"--outdir={folder / name}"]) == 0
        return folder / name

    imported = step("import-cohort", *inputs)
    samples = f"--samples={imported / 'samples.tsv'}"
    calls = step("filter-quality", f"--mutations={imported / 'mutations.maf'}", samples) / "mutations.maf"
    return step(tool, f"--mutations={calls}", samples, f"--segments={imported / 'segments.tsv'}")


def table(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def compare(ours, published):
    published = published.reindex(ours.index)
    for name, pattern in THEIRS.items():
        both = pd.concat([ours[name], published[[pattern.format(each) for each in ("public", "protected")]]], axis=1)
        r, (mean, theirs, _) = both.corr().to_numpy(), (common := both.dropna(subset=both.columns[:2])).mean()
        print(
            f"  {name:<24}n {len(common):<4} means {mean:.2f} and {theirs:.2f}; r {r[0, 1]:.2f} with the public calls "
            f"(theirs on the protected calls: {r[1, 2]:.2f})"
        )


def single_cell(data, folder):
    inputs, sheet = [], []
    for tumour in sorted(data.iterdir()):
        [profile] = tumour.glob("*.transformed.txt")
        name, purity = table(profile).index[0], re.search(r"_([^_]+)cellularity", profile.name)[1]
        inputs += [f"--mutations={name}={tumour / 'mutect2.vcf'}", f"--segments={profile}"]
        sheet.append({"sample": name, "patient": name, "purity": purity})
    sheet, flags = pd.DataFrame(sheet), [*inputs, "--name-by-file", f"--sample-sheet={folder / 'sheet.tsv'}"]
    sheet.to_csv(folder / "sheet.tsv", sep="\t", index=False)
    print(table(cluster("benchmark-clones", folder, *flags) / "features.tsv").filter(like="/clones").to_string())
    verdicts = table(cluster("clone-reliability", folder, *flags) / "reliability.tsv")
    print(verdicts[["verdict", "purity_source", "detectable_ccf", "clones_lower", "clones_upper"]].to_string())
    sheet["patient"] = sheet["sample"].str.replace(r"_(colon|liver).*", "", regex=True)
    sheet.to_csv(folder / "sheet.tsv", sep="\t", index=False)
    clones = table(cluster("cluster-clones", folder, *flags) / "clones.tsv").loc[["CO5", "CO8"]]
    print(clones[["clone", "sample", "ccf", "mutations", "counted"]].to_string())


def numbers_of_clones(cohort, folder, mutations="mutations.maf.gz", purity="purity.tsv"):
    inputs = [f"--mutations={cohort / mutations}", f"--segments={cohort / 'segments.tsv.gz'}"]
    patients = table(cluster("cluster-clones", folder, *inputs, f"--purity={cohort / purity}") / "patients.tsv")
    return patients.query("status == 'ok'")["clones"]


def other_inputs(cohorts, folder):
    """How often the default method finds the same number of clones with other purities, or with other calls."""
    for name, other in ("hnsc", {"purity": "ascat_summary.tsv"}), ("lgg", {"mutations": "mutations.broad.maf.gz"}):
        usual, changed = numbers_of_clones(cohorts / name, folder), numbers_of_clones(cohorts / name, folder, **other)
        both = usual.index.intersection(changed.index)
        print(f"{name} with {other}: the same number in {(usual[both] == changed[both]).mean():.0%} of {len(both)}")


def main():
    data = options(__doc__).data
    published = pd.read_csv(data / "clonal/ith_published.tsv", sep="\t").groupby("PATIENT_ID").first()
    with tempfile.TemporaryDirectory() as name:
        single_cell(data / "clonal/single_cell", Path(name))
        other_inputs(data / "cohorts", Path(name))
        for cohort in ("brca", "hnsc"):
            files = ("mutations.maf.gz", "segments.tsv.gz", "purity.tsv")
            inputs = [f"--{file.partition('.')[0]}={data / 'cohorts' / cohort / file}" for file in files]
            print(cohort)
            compare(table(cluster("benchmark-clones", Path(name), *inputs) / "features.tsv"), published)


if __name__ == "__main__":
    main()
