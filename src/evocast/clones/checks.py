"""Detects errors in the calls or purities that only show across a whole cohort."""

import pandas as pd

from evocast.errors import InputError, examples

_FEWEST_TUMOURS = 5  # so that a few odd patients stop nothing
_FEWEST_MUTATIONS = 10  # for a median VAF to say much of the purity
_SWAPPED_VAF = 0.6  # heterozygous somatic mutations stay under 0.5, even in a pure tumour
_PURE_VAF = 0.47
_PURE = 0.9
_IMPURE = 0.6  # up to this purity, few somatic mutations reach a VAF of 0.5
_MOST_GERMLINE_LIKE = 0.3
_REMOVE_GERMLINE = (
    "The calls probably include germline variants, as tumour-only calls do. Remove them with a matched normal, or "
    "annotate population frequencies and run filter-quality."
)


def vaf_summary(vaf: pd.Series, patient: pd.Series) -> pd.DataFrame:
    """Each patient's `median_vaf`, and the fraction of their calls that are `germline_like` (VAF near 0.5 or 1)."""
    germline_like = vaf.between(0.43, 0.57) | (vaf > 0.9)
    columns = {"median_vaf": vaf.groupby(patient).median(), "germline_like": germline_like.groupby(patient).mean()}
    return pd.DataFrame(columns).round(4)


def check_cohort(patients: pd.DataFrame) -> None:
    """Raise an InputError if the reads of most tumours cannot be those of somatic mutations at their purity."""
    counted = patients[patients["median_vaf"].notna()]
    fewest = max(_FEWEST_TUMOURS, len(counted) / 10)

    def most(faulty: pd.Series) -> str | None:
        """The faulty tumours in words, if they are most of those that were checked."""
        if faulty.sum() < fewest or faulty.mean() <= 0.5:
            return None
        return f"{faulty.sum():,} of {len(faulty):,} tumours ({examples(patients['patient'][faulty.index[faulty]])})"

    if found := most(counted["median_vaf"] > _SWAPPED_VAF):
        raise InputError(
            "The reference and variant read counts are probably swapped, or the calls are germline variants. Name "
            "the right columns in import-cohort, with --column alt_count=NAME and --column ref_count=NAME, or give "
            f"somatic calls. Most mutations have a VAF above {_SWAPPED_VAF} in {found}."
        )
    counted = counted[counted["fitted"] >= _FEWEST_MUTATIONS]
    impure, not_pure = counted[counted["given_purity"] <= _IMPURE], counted[~(counted["given_purity"] >= _PURE)]
    if found := most(impure["germline_like"] > _MOST_GERMLINE_LIKE):
        raise InputError(
            f"{_REMOVE_GERMLINE} Otherwise the purities are too low: leave them out, and they will be estimated. Of "
            f"the tumours with a purity up to {_IMPURE}, {found} have many VAFs near 0.5 or 1."
        )
    if found := most(not_pure["median_vaf"] > _PURE_VAF):
        raise InputError(
            f"{_REMOVE_GERMLINE} If the samples really are pure, as cell lines are, say so in a purity table. The "
            f"median VAF is about 0.5 in {found}."
        )
    given = counted[counted["given_purity"].notna()]
    if found := most(given["purity_source"] == "revised"):
        raise InputError(
            f"The reads contradict the given purity in {found}. Leave the purities out, and they will be estimated "
            "from the reads. They may belong to other samples, or be a pathologist's estimates. If not, check the "
            "calls for germline variants, and for swapped reference and variant read counts."
        )
