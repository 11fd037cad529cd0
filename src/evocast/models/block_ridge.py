"""The default model: ridge regression that starts from small expected effects, and lets the cohort overrule them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, ClassVar, Self

import numpy as np

from evocast.data.blocks import CLINICAL, Blocks, Study
from evocast.data.outcome import Outcome
from evocast.inference.likelihood import Likelihood
from evocast.models.blocks import CURVATURE, Design, Part
from evocast.models.empirical_bayes import (
    FREE_VARIANCE,
    Prior,
    as_one_normal,
    outstanding_columns,
    pooled_fit,
    tune,
    unexplained,
)
from evocast.models.features import Features, Group
from evocast.models.linear import LinearModel
from evocast.models.model import Model
from evocast.models.preprocessing import Preprocessing
from evocast.models.prior_knowledge import covariate_priors, expected_effects, usual_variance
from evocast.models.prior_model import PriorModel

_CURVATURE_VARIANCE = 0.1**2
_SQUARE_CLIP = 3.0
_KNOWN_ODDS = 9.0  # that a well-known covariate behaves as it does in other cancers
_BORROWED_VARIANCE = 0.1**2  # of a clinical coefficient around that of a prior model which suits the cohort
_HOPEFUL_Z, _WIDE = 2.0, 12  # a group of more columns is tuned only if it has this much evidence beside the clinic
# A feature stands out if its score chi-square passes 2 ln(features) by this much. The bar is high because the score
# test overstates the evidence for a rare mutation.
_OUTSTANDING = 10.0


@dataclass
class BlockRidge(LinearModel):
    """Each coefficient has a normal prior. A genomic feature's variance is the larger of two.

    One is what its group, or the feature alone, has earned by clear evidence in the cohort, and is mostly 0.
    The other is the small variance that is usual for such a feature, times a scale that all groups share.
    """

    regression: ClassVar[str]  # for Methods
    likelihood: ClassVar[type[Likelihood]]
    priors: bool = True  # use the expected effects of `prior_knowledge`
    prior: Model | None = None  # a model of other patients, to start from
    prior_odds: float = 1.0  # that it suits the patients; `for_study` sets them

    def describe(self) -> str:
        return (
            f"{self.regression} were fitted with ridge penalties, that is, with normal priors on the coefficients. "
            "The prior SD was 0.12 for a mutated gene and 0.03 for other standardised genomic features, times a common "
            "factor estimated from the Laplace-approximated marginal likelihood. A group of features or a single "
            "feature with clear evidence of an effect was given a larger prior variance. Technical covariates, and "
            "features that repeat a gene's mutations or the copy number of its arm, were used only on such evidence. "
            "Clinical covariates were weakly penalised, and each numeric one also had a penalised quadratic term."
        )

    def details(self, features: Features) -> dict[str, Any]:
        """What this fitted model took from published knowledge, and from any prior model."""
        details: dict[str, Any] = {"priors": [], "covariate_priors": []}
        for group in features.groups if self.priors else ():
            if group.part.block != CLINICAL:
                details["priors"] += group.names[expected_effects(group) != 0].tolist()
            elif group.part.family != CURVATURE:
                details["covariate_priors"] += dict.fromkeys(group.names[~np.isnan(covariate_priors(group)[0])])
        if self.prior:
            trust = {"weight": round(self.trust_, 2), "other_disease": self.prior_odds < 1}
            details["prior_model"] = self._borrowed.overlap(features) | trust
        return details

    @cached_property
    def _borrowed(self) -> PriorModel:
        assert self.prior
        return PriorModel(self.prior)

    def for_study(self, study: Study) -> Self:
        if not self.prior:
            return super().for_study(study)
        self._borrowed.check(study.blocks)
        return replace(super().for_study(study), prior_odds=self._borrowed.odds(study.blocks))

    def design(self, blocks: Blocks, evolutionary: Collection[str]) -> Design:
        return Design.of(blocks, evolutionary, curvature=True)

    def preprocessing(self, part: Part, values: np.ndarray) -> Preprocessing:
        rules = super().preprocessing(part, values)
        if part.block != CLINICAL:
            return rules
        used = values[:, rules.columns]
        continuous = (np.diff(np.sort(used, axis=0), axis=0) > 0).sum(axis=0) > 1
        if part.family == CURVATURE:
            return replace(rules, clip=np.minimum(rules.clip, _SQUARE_CLIP), squared=continuous).subset(continuous)
        # A yes-or-no covariate is not divided by its spread: a rare one would then have no prior to speak of.
        return replace(rules, scale=np.where(continuous, rules.scale, np.nanmax(used, 0) - np.nanmin(used, 0)))

    def coefficients(self, features: Features, outcome: Outcome) -> np.ndarray:
        groups = features.groups
        restorers = [group.derived("reduced", _reduced)[1] for group in groups]
        prior = self._prior(groups, outcome)
        ends = np.cumsum(np.bincount(prior.group, minlength=len(groups)))[:-1]
        usual = np.array([group.derived("usual", usual_variance) for group in groups])[prior.group]
        start, earned = self._earned(groups, outcome, prior)
        self.variances_, self.scale_, self.trust_ = prior.variances, 1.0, 0.0
        if all(group.part.block == CLINICAL for group in groups):
            return start

        # The expected effects enter as one more column, and so does what a prior model would change of them.
        directions = [group.derived(("directions", bool(self.prior)), self._directions) for group in groups]
        scores = sum(group.x @ each for group, each in zip(groups, directions, strict=True))
        used = (earned > 0) | (usual > 0)
        likelihood = self.likelihood(np.hstack([*_columns(groups, used), scores]), outcome)
        found, self.scale_, self.trust_ = pooled_fit(
            likelihood, start[used], prior.mean[used], earned[used], usual[used], self.prior_odds if self.prior else 0
        )
        start[used] = found[:-2]
        pieces = zip(restorers, np.split(start, ends), directions, strict=True)
        return np.concatenate([restore(own) + each @ [found[-2], self.trust_] for restore, own, each in pieces])

    def _directions(self, group: Group) -> np.ndarray:
        """Two columns: the expected effect of each genomic feature, and how far the prior model's differs from it."""
        directions = np.zeros((len(group.names), 2))
        if group.part.block != CLINICAL:
            if self.priors:
                directions[:, 0] = expected_effects(group)
            if self.prior:
                directions[:, 1] = np.nan_to_num(self._borrowed.coefficients(group) - directions[:, 0])
        return directions

    def _prior(self, groups: Sequence[Group], outcome: Outcome) -> Prior:
        """With the clinical coefficients' priors fixed, and every other group's variance still at 0."""
        sizes = [group.derived("reduced", _reduced)[0].shape[1] for group in groups]
        numbers, tuned = np.repeat(np.arange(len(groups)), sizes), [group.part.block != CLINICAL for group in groups]
        prior = Prior(numbers, np.zeros(len(numbers)), np.zeros(len(numbers)), np.zeros(len(groups)), np.array(tuned))
        if clinical := [group for group in groups if group.part.block == CLINICAL and group.x.size]:
            own = ~prior.tuned[numbers]
            prior.mean[own], prior.fixed[own] = clinical[0].derived(
                ("prior", outcome), lambda _: self._clinical_prior(clinical, outcome)
            )
        return prior

    def _clinical_prior(self, groups: Sequence[Group], outcome: Outcome) -> tuple[np.ndarray, np.ndarray]:
        """The prior mean and variance of each clinical column. Every feature set gets the same.

        A coefficient may be anything, or be as it is in other cancers, or be as in the prior model. Each of these
        counts by how well it foretold the estimate, so that a covariate which behaves otherwise is left free.
        """
        x = np.hstack([group.x for group in groups])
        squared, zeros = np.concatenate([group.rules.squared for group in groups]), np.zeros(x.shape[1])
        wide = np.where(squared, _CURVATURE_VARIANCE, FREE_VARIANCE)
        means, variances, odds = [zeros], [wide], [zeros + 1]
        if self.priors:
            mean, variance = np.hstack([covariate_priors(group) for group in groups])
            known = ~np.isnan(mean) & ~squared
            means.append(np.where(known, mean, 0))
            variances.append(np.where(known, variance, 1))
            odds.append(np.where(known, _KNOWN_ODDS, 0))
        if self.prior:
            mean = np.concatenate([self._borrowed.coefficients(group) for group in groups])
            means.append(np.nan_to_num(mean))
            variances.append(np.minimum(_BORROWED_VARIANCE, wide / 4))
            odds.append(np.where(np.isnan(mean), 0, self.prior_odds * np.sum(odds, axis=0)))
        if not np.any(odds[1:]):
            return zeros, wide
        likelihood = self.likelihood(x, outcome)
        risk = likelihood.x @ (mode := likelihood.maximum(zeros, 1 / wide))
        gradient, noise = likelihood.gradient(risk), 1 / np.maximum(np.diag(likelihood.information(risk)), 1e-6)
        return as_one_normal(mode + gradient * noise, noise, np.array(means), np.array(variances), np.array(odds))

    def _earned(self, groups: Sequence[Group], outcome: Outcome, prior: Prior) -> tuple[np.ndarray, np.ndarray]:
        """The coefficients and prior variances if only the clinical covariates and what has clear evidence count."""
        clinical = tuple(group for group in groups if group.part.block == CLINICAL)
        bar = 2 * np.log(np.sum(prior.fixed == 0) + 1) + _OUTSTANDING
        # Most groups are far from earning a variance, and leaving them out saves most of the time.
        kept = np.ones(len(prior.group), bool)
        for number in np.flatnonzero(prior.tuned & (np.bincount(prior.group, minlength=len(groups)) > _WIDE)):
            z, chi_squares = groups[int(number)].derived(
                (outcome, bool(clinical)), partial(self._evidence, clinical, outcome)
            )
            if z < _HOPEFUL_Z:
                kept[prior.group == number], prior.tuned[number] = chi_squares > bar - _OUTSTANDING, False
        few = replace(prior, group=prior.group[kept], mean=prior.mean[kept], fixed=prior.fixed[kept])
        coefficients, variance = np.zeros((2, len(kept)))
        coefficients[kept] = self._fit(np.hstack(_columns(groups, kept)), outcome, few, bar)
        variance[kept] = few.variance
        return coefficients, variance

    def _evidence(self, clinical: Sequence[Group], outcome: Outcome, group: Group) -> tuple[float, np.ndarray]:
        """Beside the clinical covariates alone: a group's score test as a z-score, and its columns' chi-squares."""
        prior = self._prior([*clinical, group], outcome)
        x = np.hstack([each.derived("reduced", _reduced)[0] for each in (*clinical, group)])
        likelihood, own = self.likelihood(x, outcome), prior.group == len(clinical)
        coefficients = self._mode(x, outcome, prior)
        information = likelihood.information(risk := likelihood.x @ coefficients, np.float32)
        working = likelihood.gradient(risk) + information @ (coefficients - prior.mean)
        left, residual = unexplained(information, working, prior.variance)
        left, squares = left[np.ix_(own, own)], residual[own] ** 2
        z = (squares.sum() - np.trace(left)) / np.sqrt(2 * np.sum(left**2) + 1e-12)
        return z, squares / np.maximum(np.diag(left), 1e-6)

    def _fit(self, x: np.ndarray, outcome: Outcome, prior: Prior, bar: float) -> np.ndarray:
        coefficients = self._mode(x, outcome, prior)
        if prior.fixed.all():
            return coefficients
        likelihood = self.likelihood(x, outcome)
        coefficients, information = tune(likelihood, prior, coefficients)
        # A strong feature is shrunk with the weak ones of its group, and its correlates then take the credit.
        working = likelihood.gradient(likelihood.x @ coefficients) + information @ (coefficients - prior.mean)
        if outstanding := list(outstanding_columns(information, working, prior.variance, prior.fixed == 0, bar)):
            for column, variance in outstanding:
                prior.fixed[column] = variance
            coefficients = tune(likelihood, prior, coefficients, information)[0]
        return coefficients

    def _mode(self, x: np.ndarray, outcome: Outcome, prior: Prior) -> np.ndarray:
        used, coefficients = prior.variance > 0, np.zeros(x.shape[1])
        if used.any():
            likelihood, mean = self.likelihood(x.compress(used, axis=1), outcome), prior.mean[used]
            coefficients[used] = likelihood.maximum(mean, 1 / prior.variance[used], mean)
        return coefficients


def _reduced(group: Group) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    """The columns to fit, and what turns their coefficients into those of the features.

    A feature's weight is a factor on its prior variance. Ridge is unchanged by rotation, so more features than
    patients reduce to one column per patient.
    """
    stretch = np.sqrt(group.weights)
    x = group.x * stretch
    if x.shape[1] <= len(x) or group.part.block == CLINICAL:
        return x, lambda coefficients: coefficients * stretch
    values, vectors = np.linalg.eigh(x @ x.T)
    kept = values > 1e-9 * values[-1]
    vectors, lengths = vectors[:, kept], np.sqrt(values[kept])
    return vectors * lengths, lambda coefficients: vectors @ (coefficients / lengths) @ group.x * group.weights


def _columns(groups: Sequence[Group], kept: np.ndarray) -> list[np.ndarray]:
    """Of each group's reduced columns, those that a mask over all of them keeps."""
    columns = [group.derived("reduced", _reduced)[0] for group in groups]
    masks = np.split(kept, np.cumsum([each.shape[1] for each in columns])[:-1])
    return [each if mask.all() else each.compress(mask, axis=1) for each, mask in zip(columns, masks, strict=True)]
