"""What the default model expects of each feature before it has seen a cohort. Effects are log hazard or odds ratios."""

import re

import numpy as np

from evocast.data.blocks import CLINICAL, DRIVERS, MUTATED_GENES
from evocast.data.ladder import DRIVER_MARKERS, MARKERS, TECHNICAL
from evocast.models.blocks import COPY_NUMBER_KINDS
from evocast.models.features import Group

# Features that go with a worse outcome across cancer types, and their expected effects for one standard deviation.
# The sizes are round and small. Two measures of one thing, such as the loss of CDKN2A, share an effect.
EXPECTED_EFFECTS = {
    (DRIVERS, "TP53"): 0.1,
    (DRIVERS, "deletion:CDKN2A"): 0.07,
    (DRIVERS, "cna:CDKN2A"): -0.05,  # a loss is −1
    ("mutations", "cna"): 0.04,
    ("mutations", "cna_loss"): 0.04,
    (MARKERS, "amplifications"): 0.05,
    (MARKERS, "subclonal_cn_fraction"): 0.05,
}
_FEATURE_SD = 0.03
_GENE_SD = 0.06  # a mutation is two units of the standardised feature, so this is 0.12 for mutated against wild type
_MOST_GROUP_VARIANCE = 0.1  # of the risk that one group is expected to add, however many features it has
# These repeat a gene's mutations or the copy number of its arm, so they get weight only on the cohort's own evidence.
_REPETITIVE = (*DRIVER_MARKERS, *COPY_NUMBER_KINDS, "indel")

_COVARIATE_SD = 0.25
_EXPECTED_OF_COVARIATES = {"age": 0.3, "stage": 0.4, "grade": 0.3, "ecog": 0.3, "sex": 0.0}
_SYNONYMS = {"gleason": "grade", "gender": "sex", "male": "sex", "female": "sex"}
# Words that do not change what a covariate is. With any other word, as in age_under_50, nothing is expected of it.
_QUALIFIERS = frozenset(
    "at in diagnosis dx initial baseline years patient disease overall score tumor tumour neoplasm "  # noqa: SIM905
    "clinical path pathologic pathological histologic histological ajcc figo who t n m performance status".split()
)


def expected_effects(group: Group) -> np.ndarray:
    """The prior mean of each column of a group of genomic features."""
    return np.array([EXPECTED_EFFECTS.get((group.part.block, name), 0.0) for name in group.names])


def usual_variance(group: Group) -> float:
    """The prior variance of the coefficients of a genomic group, before the cohort has had its say.

    A technical covariate has none, since its effect would seldom hold in another laboratory.
    """
    block, family = group.part
    if block == CLINICAL or family.startswith(TECHNICAL) or family in _REPETITIVE or not group.x.size:
        return 0.0
    variance = (_GENE_SD if block in (DRIVERS, MUTATED_GENES) and not family else _FEATURE_SD) ** 2
    return min(variance, _MOST_GROUP_VARIANCE / np.einsum("ij,ij->", group.x, group.x) * len(group.x))


def covariate_kind(name: str, category: object = None) -> str | None:
    """Which of the well-known covariates a column is, by the words of its name. Only sex may have categories."""
    words = {_SYNONYMS.get(word, word) for word in re.findall(r"[^\W_]+", name.casefold())} - _QUALIFIERS
    kind = words.pop() if len(words) == 1 else None
    return kind if kind in _EXPECTED_OF_COVARIATES and (category is None or kind == "sex") else None


def covariate_priors(group: Group) -> tuple[np.ndarray, np.ndarray]:
    """The prior mean and variance of each clinical column, or NaN if nothing is known of it.

    Columns of one kind, such as the clinical and the pathological stage, share the expected effect.
    """
    kinds = list(map(covariate_kind, group.names, group.encoded.categories[group.rules.columns]))
    mean, variance = np.full((2, len(kinds)), np.nan)
    for column, kind in enumerate(kinds):
        if kind == "sex":
            mean[column], variance[column] = 0.0, _COVARIATE_SD**2 / kinds.count(kind)
        elif kind:
            spread = group.x[:, column].std()
            mean[column] = _EXPECTED_OF_COVARIATES[kind] / kinds.count(kind) / spread
            variance[column] = (_COVARIATE_SD / spread) ** 2
    return mean, variance
