"""A fitted model of any kind, which scores new patients from their features as given."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evocast.data.blocks import CLINICAL, MUTATED_GENES, Blocks
from evocast.data.fingerprints import Fingerprints
from evocast.data.ladder import DRIVER_MARKERS, TECHNICAL, prefix_of, rung_of
from evocast.data.model_file import ModelFile, name_hashes
from evocast.data.outcome import Outcome
from evocast.errors import InputError, examples
from evocast.models.compatibility import Comparison, Key, as_word, level_hashes
from evocast.models.estimator import CLASSIFIER, SIGNATURES, Estimator, estimator_named
from evocast.models.features import Features
from evocast.models.linear import LinearModel
from evocast.models.preprocessing import Preprocessing
from evocast.models.survival.hazards import SurvivalModel, checked_times

_IMPLAUSIBLE = 0.001
_FAR_OUT = 0.25  # among hundreds of genes, a few of any patient's are outside the training range
_RARE_GAP = 0.01  # one patient may lack a value that every training patient had
_NEGLIGIBLE = 0.05  # the summed log ratios per SD of the genomic features that a whole cohort may lack
_MOST_ABSENT_GENES = 0.25  # the share of a model's genes that may have no column, and are then unknown
_KEYS = ["block", "feature"]


class Inputs(NamedTuple):
    """New patients' features. The frames have one column per block and feature that the model needs."""

    given: pd.DataFrame
    outside: pd.DataFrame  # true beyond the training range, or in a category that has no term
    x: np.ndarray  # standardised, with one column per term
    in_training: pd.Series
    not_scored: pd.Series  # why a patient gets no score, or else an empty text


@dataclass(frozen=True)
class Model:
    """A fitted model, with its preprocessing. It is wholly described by its `file`, which is plain data."""

    file: ModelFile = field(repr=False)

    @classmethod
    def of(cls, estimator: Estimator, features: Features, outcome: Outcome) -> "Model":
        """Describe an estimator that was fitted to these features and this outcome, and fit its clinical baseline."""
        given = _as_given(features, outcome.patients)
        content: dict[str, Any] = {
            "horizon": outcome.horizon,
            "time_unit": outcome.time_unit,
            "median_time": float(np.nanmedian(outcome.time)) if outcome.has_follow_up else None,
            "label_names": outcome.label_names and list(outcome.label_names),
            **estimator.to_json(features),
            "levels": {
                block: {name: sorted(level_hashes(each.dropna().unique())) for name, each in text.items()}
                for block, table in given.items()
                if len((text := table.select_dtypes(object)).columns)
            },
            "clinical_model": _clinical_model(estimator, features, outcome),
            "fingerprints": Fingerprints.of(given).to_json(),
        }
        return cls(ModelFile(estimator.kind, estimator.name, content, []))

    def save(self, path: str | Path) -> None:
        """Write the model as JSON, for `evocast.load_model` and the predict tool."""
        Path(path).write_text(json.dumps(self.file.to_json(), indent=1, allow_nan=False) + "\n")

    @cached_property
    def terms(self) -> pd.DataFrame:
        """One row per column of the model, with its preprocessing, its range in training, and any coefficient."""
        return pd.DataFrame(self.file.content["terms"] or {name: [] for name in (*_KEYS, "category")})

    @cached_property
    def estimator(self) -> Estimator:
        return estimator_named(self.file.method, self.file.kind)().restore(self.file.content, self.terms)

    @cached_property
    def clinical_model(self) -> "Model | None":
        """The model of the clinical covariates alone, fitted to the same patients, if this one has more than those."""
        if not (stored := self.file.content.get("clinical_model")):
            return None
        content = {"levels": self.file.content["levels"], **stored}
        return Model(ModelFile(self.file.kind, content.pop("method"), content, []))

    @property
    def training_size(self) -> int:
        """The number of training patients."""
        fingerprints = self.file.content.get("fingerprints")
        return len(Fingerprints.from_json(fingerprints).names if fingerprints else self.file.training_patients)

    def predict(
        self, blocks: Mapping[str, pd.DataFrame], times: Sequence[float] = (), strata: pd.Series | None = None
    ) -> pd.DataFrame:
        """Score patients. A patient's score depends on no other patient.

        A covariate that is in another unit or coding for many patients raises an `InputError`.

        Parameters
        ----------
        blocks
            Frames indexed by patient, under the names that they had in training.
        times
            For a survival model, when to predict absolute risks, in the unit of training. By default, the model's own.
        strata
            For a stratified survival model, each patient's stratum. Without it, absolute risks are missing.

        Returns
        -------
        A frame indexed by patient, with `risk` (higher is worse) and the model's groups, classes or absolute risks.
        `in_training` marks the training patients, and `outside_training_range` and `imputed` name features. A patient
        who is far outside the training data has a missing risk, and the reason in `not_scored`.
        """
        return self.predictions(self.inputs(blocks), times, strata)

    def in_training(self, blocks: Mapping[str, pd.DataFrame]) -> pd.Series:
        """By patient, whether they were in the training set, under this name or another.

        A model from before fingerprints were kept knows its patients by name alone.
        """
        given = Blocks(blocks).given
        patients = pd.Index([]).append([table.index for table in given.values()]).unique().rename("patient")
        found = np.isin(name_hashes(patients), self.file.training_patients)
        for fingerprints in self._fingerprints:
            found |= Fingerprints.from_json(fingerprints).recognise(given, patients)
        return pd.Series(found, patients)

    def started_from(self, prior: "Model") -> "Model":
        """Record the training patients of the `prior` too, so that they cannot count as external validation."""
        content = self.file.content | {"prior_fingerprints": prior._fingerprints}
        named = sorted({*self.file.training_patients, *prior.file.training_patients})
        return Model(replace(self.file, content=content, training_patients=named))

    @property
    def _fingerprints(self) -> list[dict[str, Any]]:
        """The fingerprints of its own training patients, and of those of every model that it descends from."""
        own = self.file.content.get("fingerprints")
        return [*([own] if own else []), *self.file.content.get("prior_fingerprints", ())]

    def foreign(self, blocks: Mapping[str, pd.DataFrame]) -> dict[Key, str]:
        """Of the features that both have, those that are in another unit or coding than in training, with the cause."""
        tables = Blocks(blocks)
        columns = {
            (block, name): tables.given[block][name].reindex(tables.patients)
            for block, name in self.terms[_KEYS].drop_duplicates().to_numpy()
            if block in tables and name in tables.given[block]
        }
        terms = self.terms[[key in columns for key in zip(self.terms["block"], self.terms["feature"], strict=True)]]
        numeric = terms[terms["category"].isna()].itertuples()
        texts = {(each.block, each.feature): _not_numbers(columns[each.block, each.feature], each) for each in numeric}
        problems = {key: problem for key, problem in texts.items() if problem}
        if not columns:
            return {}
        given = pd.DataFrame(columns | dict.fromkeys(problems, np.nan))
        return Comparison(given, terms, self.file.content.get("levels")).foreign() | problems

    def measured(self, blocks: Mapping[str, pd.DataFrame]) -> pd.Index:
        """The patients who have a row in a block that the model was trained on."""
        given = Blocks(blocks).given
        return Blocks({name: given[name] for name in given if name in set(self.terms["block"])} or given).patients

    def inputs(self, blocks: Mapping[str, pd.DataFrame]) -> Inputs:
        """Check and standardise the features that have weight, for the `measured` patients with any clinical row."""
        tables, patients = Blocks(blocks).given, self.measured(blocks)
        if len(tables.get(CLINICAL, ())):  # it holds only the patients whom the user chose to keep
            patients = patients.intersection(tables[CLINICAL].index, sort=False).rename("patient")
        if patients.empty:
            raise InputError("No patient is in both the clinical table and the other tables of features.")
        if self.terms.empty:
            raise InputError("The model selected no feature, so it cannot score patients. Train it less strictly.")
        needed = self.terms.assign(used=self.estimator.support_).groupby(_KEYS)["used"].transform("any").to_numpy()
        terms = self.terms[needed]
        features = terms.drop_duplicates(_KEYS).set_index(_KEYS)
        given = _needed_columns(tables, features, patients)
        values = np.empty((len(patients), len(terms)))
        for column, term in enumerate(terms.itertuples()):
            values[:, column] = _encoded(given[term.block, term.feature], term)
        comparison = Comparison(given, terms, self.file.content.get("levels"))
        if problems := comparison.foreign():
            raise InputError(" ".join(problems[key] for key in features.index if key in problems))

        x = np.zeros((len(patients), len(self.terms)), self.estimator.dtype)
        x[:, needed] = Preprocessing.from_table(terms).apply(values)
        beyond = (values < terms["minimum"].to_numpy(float)) | (values > terms["maximum"].to_numpy(float))
        unseen = (
            (by_feature(values == 1, terms) == 0) & given.notna().to_numpy() & features["category"].notna().to_numpy()
        )
        outside = pd.DataFrame((by_feature(beyond, terms) > 0) | unseen, patients, features.index)
        reasons = comparison.unscorable()
        reasons[reasons.eq("") & self._extreme(x)] = "the risk is far beyond that of any training patient"
        if given.shape[1]:
            reasons[given.isna().all(axis=1)] = "every feature of the model is missing"
        return Inputs(given, outside, x, self.in_training(tables)[patients], reasons)

    def predictions(self, inputs: Inputs, times: Sequence[float | str], strata: pd.Series | None) -> pd.DataFrame:
        """The table of `predict`."""
        estimator, patients, risks = self.estimator, inputs.given.index, pd.DataFrame(index=inputs.given.index)
        table = pd.DataFrame(estimator.predict_columns(inputs.x), patients)
        if "vote" in table:
            table["confidence"] = np.maximum(table["vote"], 1 - table["vote"]).round(6)
        if percentiles := self.file.content.get("risk_percentiles"):
            table["percentile"] = np.searchsorted(percentiles[1:], table["risk"])
            table["risk_group"] = np.where(table["risk"] > percentiles[50], "high", "low")
        if isinstance(estimator, SurvivalModel):
            spelling = {name.casefold(): name for name in estimator.baselines_}
            own = pd.Series("" if "" in spelling else strata, patients, object).astype(str).str.casefold().map(spelling)
            chosen = self.times(times)
            absolute = estimator.absolute_risk(inputs.x, own.to_numpy(), np.array(chosen))
            table[[f"survival_at_{time:g}" for time in chosen]] = (1 - absolute).round(6)
            risks[[f"risk_at_{time:g}" for time in chosen]] = absolute.round(6)
        expected = np.array([not _of_carriers(feature) for _, feature in inputs.given.columns], bool)
        flags = {
            "in_training": inputs.in_training,
            "outside_training_range": self._flag(inputs.outside, _FAR_OUT),
            "imputed": self._flag(inputs.given.isna() & expected, 0),
        }
        scored = inputs.not_scored.eq("")
        table, risks = (each[scored].reindex(patients) for each in (table, risks))
        return table.assign(**flags).join(risks).assign(not_scored=inputs.not_scored)

    def times(self, given: Sequence[float | str]) -> list[float]:
        """The times at which a survival model predicts: those given, or else the model's own."""
        return checked_times(given, self.file.content["last_time"]) or self.file.content["usual_times"]

    def _extreme(self, x: np.ndarray) -> np.ndarray:
        """Mark the patients whose risk is far outside the training risks, even if each feature is plausible."""
        if not (percentiles := self.file.content.get("risk_percentiles")):
            return np.zeros(len(x), bool)
        risk, margin = self.estimator.predict(x), max(percentiles[-1] - percentiles[0], 2)
        return (risk < percentiles[0] - margin) | (risk > percentiles[-1] + margin)

    def _flag(self, marked: pd.DataFrame, share: float) -> list[str]:
        """The marked features' names. Signatures have too many to list, and give their number if above a `share`."""
        names, rows = np.array([feature for _, feature in marked.columns], object), marked.to_numpy(bool)
        if self.file.kind == SIGNATURES:
            return [
                f"{count} of {len(names)} genes" if count > share * len(names) else "" for count in rows.sum(axis=1)
            ]
        return ["|".join(names[row]) for row in rows]


def by_feature(table: np.ndarray, terms: pd.DataFrame) -> np.ndarray:
    """Sum the columns of each feature's terms, with the features in the order of their first terms."""
    return pd.DataFrame(table.T).groupby([terms[key].to_numpy() for key in _KEYS], sort=False).sum().to_numpy().T


def _as_given(features: Features, patients: pd.Index) -> dict[str, pd.DataFrame]:
    """The training patients' tables of features, by block."""
    parts: dict[str, list[pd.DataFrame]] = {}
    for group in features.groups:
        parts.setdefault(group.part.block, []).append(group.encoded.to_frame(patients))
    tables = {block: pd.concat(each, axis=1, copy=False) for block, each in parts.items()}
    return {
        block: table.loc[:, ~table.columns.duplicated()] if table.columns.has_duplicates else table
        for block, table in tables.items()
    }


def _clinical_model(estimator: Estimator, features: Features, outcome: Outcome) -> dict[str, Any] | None:
    """Fit the clinical baseline. It is logistic for a forest or an SVM, which may fit a few covariates badly."""
    if estimator.kind == SIGNATURES or features.clinical.all() or not features.clinical.any():
        return None
    clinical = features.select([group.part for group in features.groups if group.part.block == CLINICAL])
    if isinstance(estimator, LinearModel):
        baseline = replace(estimator.for_feature_set(CLINICAL))
    else:
        baseline = estimator_named("block-ridge", CLASSIFIER)()
        clinical = baseline.prepare({group.part: group.encoded for group in clinical.groups})
    return {"method": baseline.name, **baseline.fit(clinical, outcome).to_json(clinical)}


def _needed_columns(tables: Mapping[str, pd.DataFrame], features: pd.DataFrame, patients: pd.Index) -> pd.DataFrame:
    """The patients' values of the features. A gene that has no column is unknown, and never taken as unmutated."""
    columns, absent = {}, []
    spellings = {block: {name.casefold(): name for name in table} for block, table in tables.items()}
    for block, name in features.index:
        if name.casefold() in spellings.get(block, ()):
            table = tables[block]
            columns[block, name] = table[name if name in table else spellings[block][name.casefold()]].reindex(patients)
        else:
            absent.append((block, name))
    given = pd.DataFrame(columns | dict.fromkeys(absent, np.nan), patients, features.index)

    genes = [key for key in absent if key[0] == MUTATED_GENES and MUTATED_GENES in tables]
    if genes and len(genes) > _MOST_ABSENT_GENES * len(features.loc[MUTATED_GENES]):
        raise InputError(
            f"The table of mutated genes has no column for {examples(name for _, name in genes)}, which the model "
            "needs. An absent gene may not have been sequenced. Use the workflow score-patients, or on the command "
            "line run mutated-genes with '--like' and this model."
        )
    # If every value is missing, and that would be very unlikely in training, the data lack the feature.
    chance = features["missing_share"].clip(lower=_RARE_GAP) ** len(patients)
    gaps = [key for key in features.index[given.isna().all() & (chance < _IMPLAUSIBLE)] if key in columns]
    lacking = [key for key in absent if key not in genes]
    lacking += [key for key in gaps if not _of_carriers(key[1]) and rung_of(*key) != TECHNICAL]
    weight = features.get("coefficient", pd.Series(np.inf, features.index)).abs()
    if any(block == CLINICAL or block not in tables for block, _ in lacking) or weight[lacking].sum() > _NEGLIGIBLE:
        raise _cannot_supply(sorted(lacking, key=lambda key: (key[0] != CLINICAL, -weight[key])))
    return given


def _of_carriers(feature: str) -> bool:
    """Whether a marker is defined only for the carriers of a driver, and so is missing by design for the rest."""
    return prefix_of(feature) in DRIVER_MARKERS


def _encoded(given: pd.Series, term: Any) -> pd.Series:
    if pd.notna(term.category):
        words = given.map(lambda value: as_word(value).casefold())
        return words.eq(as_word(term.category).casefold()).astype(float).where(given.notna())
    if problem := _not_numbers(given, term):
        raise InputError(problem)
    return given.astype(float)


def _not_numbers(given: pd.Series, term: Any) -> str | None:
    if given.dtype != object or given.isna().all():
        return None
    return (
        f"{term.feature!r} was a number in training, from {term.minimum:g} to {term.maximum:g}, but here it holds "
        f"{examples(given.dropna().unique())}. Recode it as it was in training."
    )


def _cannot_supply(lacking: Sequence[Key]) -> InputError:
    block = lacking[0][0]
    names = examples(name for own, name in lacking if own == block)
    if block == CLINICAL:
        return InputError(
            f"The model needs the clinical covariate {names}, for which these patients have no values. Add it to the "
            "clinical table, or train a model without it."
        )
    return InputError(
        f"The model needs {names} of the table {block!r}, which these data cannot supply. "
        "Give the inputs that it was trained with, or train one without that table (--blocks)."
    )
