"""The one fold loop: fits every feature set in each training fold, scores the held-out patients, and takes gains."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evocast.data.blocks import EVOLUTIONARY_BLOCKS, Study, join
from evocast.data.outcome import Outcome
from evocast.errors import InputError, examples
from evocast.models import intervals
from evocast.models.blocks import ALL, CHANCE, Design, Part
from evocast.models.estimator import CLASSIFIER, SIGNATURES, SURVIVAL, Estimator, estimator_named
from evocast.models.features import Features
from evocast.models.folds import Split, make_folds, splits
from evocast.models.label_metrics import METRICS
from evocast.models.model import Model
from evocast.models.plausible_gain import largest_effect
from evocast.parallel import forked_map

VARIANT = "variant: "  # begins the feature set's name for each of `Estimator.variants`
USEFUL_C_INDEX, USEFUL_AUROC = intervals.USEFUL_GAIN["harrell_c"], intervals.USEFUL_GAIN["auroc"]


class FoldFit(NamedTuple):
    """What one split gave. `estimator` was fitted to all features, and `columns` has their blocks and names."""

    split: Split
    estimator: Estimator
    columns: tuple[np.ndarray, np.ndarray]
    predictions: list[pd.DataFrame]
    metrics: list[tuple[Any, ...]]
    usage: dict[str, np.ndarray]  # the `usage_` of each feature set's model
    model: Model | None = None  # of the final fit


@dataclass(frozen=True)
class Plan:
    """An estimator, and the data and folds to try it on.

    Each of the `permutations` is a further run of the first repeat, with the outcomes shuffled within each fold.
    """

    estimator: Estimator
    design: Design
    outcome: Outcome
    folds: pd.DataFrame
    permutations: int = 0
    final: bool = True  # also fit all patients

    @classmethod
    def of(
        cls,
        study: Study,
        estimator: Estimator,
        fold_count: int = 5,
        repeats: int = 3,
        evolutionary: Collection[str] = EVOLUTIONARY_BLOCKS,
        permutations: int = 0,
    ) -> "Plan":
        """With the study's folds, or else with stratified ones, of which each has both classes."""
        study.require_enough()
        if reserved := {ALL, CHANCE} & study.blocks.keys():
            raise InputError(
                f"A table of features cannot be named {reserved.pop()!r}, which the results use. Rename it."
            )
        outcome, strata = study.outcome, study.outcome.event
        if outcome.binary:
            strata = np.nan_to_num(outcome.label, nan=2)
            fold_count = min(fold_count, outcome.events, (strata == 0).sum())
        folds = study.folds
        if folds is None:
            if fold_count < 2 or repeats < 1:
                raise InputError("Cross-validation needs at least two folds and one repeat.")
            folds = make_folds(pd.Series(strata, outcome.patients), fold_count, repeats, estimator.seed)
        estimator = estimator.for_study(study)
        return cls(estimator, estimator.design(study.blocks, evolutionary), outcome, folds, permutations)

    @property
    def everyone(self) -> Split:
        return Split(0, 0, np.zeros(len(self.outcome), bool))

    @property
    def prior(self) -> Model | None:
        """The model of other patients that the estimator starts from."""
        return self.estimator.get_params().get("prior")

    def splits(self) -> list[Split]:
        every = [self.everyone] if self.final else []
        for split in splits(self.folds):
            runs = 1 + self.permutations if split.repeat == 1 else 1
            every += [split._replace(permutation=number) for number in range(runs)]
        return every

    def training(self, split: Split) -> tuple[Estimator, Features, Outcome]:
        """An unfitted estimator and all that it may see. Nothing of the held-out patients is looked at."""
        rows = ~split.held_out & self.outcome.known
        return self.estimator.for_split(split), self._prepared(rows.tobytes()), self._outcome(split).take(rows)

    def run(self, useful_gain: float | None = None, threads: int = 1) -> "CrossValidation":
        fits = list(forked_map(self._fit, self.splits(), threads, self.design.cells))
        if useful_gain is None:
            useful_gain = USEFUL_AUROC if self.outcome.binary else USEFUL_C_INDEX
        return CrossValidation(self, fits, useful_gain)

    @cached_property
    def _prepared(self) -> Callable[[bytes], Features]:
        """Of the patients marked in a mask. A fold's permutations follow each other, and so share its features."""
        estimator, parts = self.estimator, self.design.parts

        def prepare(mask: bytes) -> Features:
            return estimator.prepare({part: each.take(np.frombuffer(mask, bool)) for part, each in parts.items()})

        return lru_cache(1 if self.permutations else 0)(prepare)

    def _outcome(self, split: Split) -> Outcome:
        order, numbers = np.arange(len(self.outcome)), self.folds.iloc[:, 0].to_numpy()
        random = np.random.default_rng([self.estimator.seed, split.permutation])
        for fold in np.unique(numbers) if split.permutation else ():
            rows = (numbers == fold) & self.outcome.known
            order[rows] = random.permutation(order[rows])
        return self.outcome.take(order)

    def _fit(self, split: Split) -> FoldFit:
        estimator, features, outcome = self.training(split)
        whole = features.select(self.design.feature_sets[ALL])
        fit = FoldFit(
            split, estimator.fit(whole, outcome), (whole.blocks, whole.names), [], [], {ALL: estimator.usage_}
        )
        if not split.repeat:
            model = Model.of(estimator, whole, outcome)
            return fit._replace(model=model.started_from(self.prior) if self.prior else model)

        rows, truth = split.held_out, self._outcome(split).take(split.held_out)
        held_out = {each.part: each.rules.apply(self.design.parts[each.part].values[rows]) for each in features.groups}
        for name, fitted, parts in self._models(fit, features, outcome):
            x = np.hstack([held_out[part] for part in parts], dtype=estimator.dtype)
            columns, metrics = fitted.evaluate(x, truth)
            keys = {"feature_set": name, "repeat": split.repeat, "fold": split.fold}
            fit.predictions.append(pd.DataFrame({"patient": self.outcome.names[rows], **keys, **columns}))
            fit.metrics.extend((*keys.values(), *row) for row in metrics)
            fit.usage[name] = fitted.usage_
        return fit

    def _models(
        self, fit: FoldFit, features: Features, outcome: Outcome
    ) -> Iterator[tuple[str, Estimator, tuple[Part, ...]]]:
        """A fitted model for each feature set, then the variants. Sets of the same parts share a model."""
        estimator, every = fit.estimator, self.design.feature_sets[ALL]
        fitted = {(type(estimator), every): estimator}
        for name, parts in self.design.feature_sets.items():
            if name == ALL or (parts and not fit.split.permutation):
                own = replace(estimator.for_feature_set(name))
                if (type(own), parts) not in fitted:
                    fitted[type(own), parts] = own.fit(features.select(parts), outcome)
                yield name, fitted[type(own), parts], parts
        if estimator.compare_variants and not (whole := features.select(every)).clinical.all():
            yield from ((VARIANT + name, each, every) for name, each in estimator.variants(whole, outcome))


@dataclass(frozen=True)
class CrossValidation:
    """The result of `cross_validate`. Risks of different folds are not on one scale, so scores are taken within folds.

    Attributes
    ----------
    performance
        The C-index or AUROC of each feature set, with its 95% interval.
    gains
        For each comparison, the mean difference on the same folds, with its interval and verdict.
    predictions
        The out-of-fold risk of each patient, by feature set and repeat.
    model
        The model of all features, fitted to all patients.
    """

    plan: Plan = field(repr=False)
    fits: list[FoldFit] = field(repr=False)
    useful_gain: float

    @property
    def model(self) -> Model:
        return next(fit.model for fit in self.fits if fit.model)

    @property
    def details(self) -> dict[str, Any]:
        """What the run's summary should record of the final model."""
        final = next(fit.estimator for fit in self.fits if fit.model)
        return final.details(self.features.select(self.plan.design.feature_sets[ALL]))

    @cached_property
    def features(self) -> Features:
        """Standardised on all patients: for description, never for validation."""
        return self.plan.training(self.plan.everyone)[1]

    @property
    def fold_fits(self) -> list[FoldFit]:
        """Those with held-out patients and the true outcome."""
        return [fit for fit in self.fits if fit.split.repeat and not fit.split.permutation]

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return pd.concat([table for fit in self.fold_fits for table in fit.predictions], ignore_index=True)

    @cached_property
    def fold_metrics(self) -> pd.DataFrame:
        """One row per feature set, repeat, fold, metric and time."""
        rows = [row for fit in self.fold_fits for row in fit.metrics]
        return pd.DataFrame(rows, columns=["feature_set", "repeat", "fold", "metric", "time", "value"])

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Harrell's C or the AUROC, with one row per repeat and fold, and one column per feature set."""
        rows = self.fold_metrics[self.fold_metrics["metric"] == self.fold_metrics["metric"][0]]
        scores = rows.pivot(index=["repeat", "fold"], columns="feature_set", values="value")
        return scores[rows["feature_set"].unique()].assign(**{CHANCE: 0.5})

    @property
    def folds(self) -> float:
        """The mean number of folds in a repeat."""
        return len(self.fold_fits) / self.plan.folds.shape[1]

    @property
    def overlap(self) -> float:
        """How much the overlap of the training folds inflates the variance of a test of out-of-fold risk groups.

        Each patient's outcome helps to rank every other, so under the null each pair of patients counts twice.
        """
        return max(intervals.overlap_factor(self.folds, len(self.fold_fits)), 2.0)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """Each score's mean over the folds that have it, with its interval."""
        groups, folds = (
            self.fold_metrics.groupby(["feature_set", "metric", "time"], sort=False, dropna=False),
            self.folds,
        )
        rows = [
            (*keys, *np.clip(intervals.fold_interval(values.to_numpy(), folds), 0, 1), values.count())
            for keys, values in groups["value"]
        ]
        return pd.DataFrame(rows, columns=["feature_set", "metric", "time", "value", "lower", "upper", "folds"])

    @property
    def performance(self) -> pd.DataFrame:
        outcome, names = self.plan.outcome, METRICS if self.plan.outcome.binary else ("harrell_c",)
        first, *others = (self.metrics[self.metrics["metric"] == name].set_index("feature_set") for name in names)
        table = first[["value", "lower", "upper"]].rename(columns={"value": "auroc" if outcome.binary else "c_index"})
        for name, other in zip(names[1:], others, strict=True):
            table[[name, f"{name}_lower", f"{name}_upper"]] = other[["value", "lower", "upper"]]
        counts = {"folds": first["folds"], "patients": outcome.known.sum(), self._events: outcome.events}
        return table.assign(**counts).reset_index()

    @cached_property
    def gains(self) -> pd.DataFrame:
        outcome, design, scores, rows = self.plan.outcome, self.plan.design, self.scores.dropna(), []
        features, known = self.features, outcome.take(outcome.known)
        unaided = self._without_prior()
        for name, (feature_set, baseline) in design.comparisons.items():
            gain, before = self.gain(feature_set, baseline), scores[baseline].mean()
            added = [group for group in features.select(design.added(feature_set, baseline)).groups if group.x.size]
            effect = largest_effect(unaided._mean_risk(baseline)[outcome.known], [group.x for group in added], known)
            plausible = np.maximum(intervals.gain_of_effect(before, effect, outcome.binary), gain.upper)
            visible = np.fmax(
                intervals.minimum_detectable_gain(before, outcome, self.folds, len(scores)), gain.upper - gain.value
            )
            measured = np.sum(np.any([~np.isnan(group.encoded.values).all(axis=1) for group in added], axis=0))
            verdict = intervals.verdict(gain, plausible, self.useful_gain, assessed=measured >= len(known) / 2)
            numbers = (outcome.events, visible, self.useful_gain, plausible, measured)
            rows.append((name, feature_set, baseline, *gain, verdict, *numbers))
        columns = ["comparison", "feature_set", "baseline", "gain", "lower", "upper", "verdict", self._events]
        return pd.DataFrame(
            rows, columns=[*columns, "smallest_visible_gain", "useful_gain", "largest_plausible_gain", "measured"]
        )

    def gain(self, feature_set: str, baseline: str) -> intervals.Estimate:
        """The mean difference between two feature sets on the same folds, with its 95% interval."""
        return intervals.fold_interval((self.scores[feature_set] - self.scores[baseline]).to_numpy(), self.folds)

    def _without_prior(self) -> "CrossValidation":
        """The baselines as these patients alone give them, so that no score test depends on a prior model."""
        design = self.plan.design
        baselines = {name: design.feature_sets[name] for _, name in design.comparisons.values() if name != CHANCE}
        if not (self.plan.prior and baselines):
            return self
        design = replace(design, feature_sets=baselines | {ALL: max(baselines.values(), key=len)})
        settings: dict[str, Any] = {"prior": None}
        return replace(self.plan, estimator=replace(self.plan.estimator, **settings), design=design, final=False).run()

    def _mean_risk(self, feature_set: str) -> np.ndarray:
        """Each patient's out-of-fold risk, averaged over the repeats; 0 by chance."""
        own = self.predictions[self.predictions["feature_set"] == feature_set]
        return own.groupby("patient")["risk"].mean().reindex(self.plan.outcome.names, fill_value=0.0).to_numpy()

    @property
    def _events(self) -> str:
        return "positives" if self.plan.outcome.binary else "events"


def cross_validate(
    blocks: Mapping[str, pd.DataFrame],
    outcome: Outcome | pd.DataFrame | pd.Series,
    model: str | Estimator = "block-ridge",
    *,
    folds: pd.DataFrame | None = None,
    fold_count: int = 5,
    repeats: int = 3,
    horizon: float | None = None,
    evolutionary: Collection[str] = EVOLUTIONARY_BLOCKS,
    useful_gain: float | None = None,
    allow_follow_up: Collection[str] = (),
    threads: int = 1,
    **settings: Any,
) -> CrossValidation:
    """Cross-validate what each block of features adds to the prediction of an outcome, and fit a final model.

    Imputation, scaling, selection and tuning happen inside each training fold.

    Parameters
    ----------
    blocks
        Frames of features by name, indexed by patient in any order. The one named `clinical` is the baseline.
    outcome
        Indexed by patient: `time`, `event` and optionally `stratum`; or a `label`, which is 1 for the poor outcome.
    model
        For a time to an event: `block-ridge`, `lasso`, `stepwise` or `svm`. For labels: `block-ridge`,
        `evolution-informed`, `svm` or `signature vote`. An `Estimator` is used as it is.
    folds
        Fold numbers by patient, with one column per repeat. By default, `repeats` sets of `fold_count` are drawn.
    horizon
        Turns follow-up into labels: an event by this time is the poor outcome.
    evolutionary
        Blocks of your own that measure clonal structure, and so are credited to evolution.
    useful_gain
        The smallest gain that matters. By default, 0.02 in C-index or 0.03 in AUROC.
    allow_follow_up
        Features whose values restate the outcome are refused. Name any that were in fact known at baseline.
    threads
        Results are the same for any number.
    **settings
        Those of the model, such as `seed` or `inner_folds`. `block-ridge` takes `priors=False`, which turns off the
        published expectations, and `prior`, a `Model` of other patients to start from.

    Returns
    -------
    The `performance` of each feature set, the `gains`, the out-of-fold `predictions`, and the final `model`.
    """
    outcome = outcome if isinstance(outcome, Outcome) else Outcome.from_frame(outcome)
    if horizon is not None:
        outcome = outcome.as_binary(horizon)
    if isinstance(model, str):
        model = estimator_named(model, *((CLASSIFIER, SIGNATURES) if outcome.binary else (SURVIVAL,)))()
    if unknown := settings.keys() - model.get_params().keys():
        raise InputError(
            f"The model {model.name!r} has no setting {examples(unknown)}: {examples(model.get_params(), 20)}."
        )
    outcome = outcome.as_time_to_event() if model.kind == SURVIVAL else outcome.as_binary()
    study = join(blocks, outcome, folds, allow_follow_up=allow_follow_up)
    plan = Plan.of(study, replace(model, **settings), fold_count, repeats, evolutionary)
    return plan.run(useful_gain, threads)
