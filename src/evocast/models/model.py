"""A fitted model of any kind, which scores new patients from their features as given."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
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
from evocast.models.estimator import SIGNATURES, Estimator, estimator_named
from evocast.models.features import Features
from evocast.models.preprocessing import Preprocessing
from evocast.models.survival.hazards import SurvivalModel, checked_times

_IMPLAUSIBLE = 0.001
_FAR_OUT = 0.25  # among hundreds of genes, a few of any patient's are outside the training range
_KEYS = ["block", "feature"]


class Inputs(NamedTuple):
    """New patients' features. The frames have one column per block and feature that the model needs."""

    given: pd.DataFrame
    outside: pd.DataFrame  # true beyond the training range, or in a category that training did not have
    x: np.ndarray  # standardised, with one column per term
    in_training: pd.Series


@dataclass(frozen=True)
class Model:
    """A fitted model, with its preprocessing. It is wholly described by its `file`, which is plain data."""

    file: ModelFile = field(repr=False)

    @classmethod
    def of(cls, estimator: Estimator, features: Features, outcome: Outcome) -> "Model":
        """Of an estimator that was fitted to these features and this outcome."""
        median_time = float(np.nanmedian(outcome.time)) if outcome.has_follow_up else None
        content = {"horizon": outcome.horizon, "time_unit": None, "median_time": median_time}
        content["fingerprints"] = Fingerprints.of(_as_given(features, outcome.patients)).to_json()
        return cls(ModelFile(estimator.kind, estimator.name, content | estimator.to_json(features), []))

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

    def predict(
        self, blocks: Mapping[str, pd.DataFrame], times: Sequence[float] = (), strata: pd.Series | None = None
    ) -> pd.DataFrame:
        """Score patients. A patient's score depends on no other patient.

        Parameters
        ----------
        blocks
            Frames indexed by patient, under the names that they had in training.
        times
            For a survival model, when to predict survival. By default, the quartiles of the training events' times.
        strata
            For a stratified survival model, each patient's stratum. Without it, survival is missing.

        Returns
        -------
        A frame indexed by patient, with `risk` (higher is worse), the model's groups, classes or survival, and flags:
        `in_training`, and the features that were `outside_training_range` or `imputed`.
        """
        return self.predictions(self.inputs(blocks), times, strata)

    @property
    def training_size(self) -> int:
        """The number of training patients."""
        fingerprints = self.file.content.get("fingerprints")
        return len(Fingerprints.from_json(fingerprints).names if fingerprints else self.file.training_patients)

    def in_training(self, blocks: Mapping[str, pd.DataFrame]) -> pd.Series:
        """By patient, whether they were in the training set, under this name or another.

        A model from before fingerprints were kept knows its patients by name alone.
        """
        given = Blocks(blocks).given
        patients = pd.Index(sorted({patient for table in given.values() for patient in table.index}), name="patient")
        found = np.isin(name_hashes(patients), self.file.training_patients)
        if fingerprints := self.file.content.get("fingerprints"):
            found |= Fingerprints.from_json(fingerprints).recognise(given, patients)
        return pd.Series(found, patients)

    def measured(self, blocks: Mapping[str, pd.DataFrame]) -> pd.Index:
        """The patients who have a row in a block that the model was trained on."""
        given = Blocks(blocks).given
        return Blocks({name: given[name] for name in given if name in set(self.terms["block"])} or given).patients

    def inputs(self, blocks: Mapping[str, pd.DataFrame]) -> Inputs:
        """Of the `measured` patients who are in any clinical block. Only features that have weight are needed."""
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
        columns = {term.Index: _column(tables, term).reindex(patients) for term in features.itertuples()}
        given = pd.DataFrame(columns, patients, features.index)
        # So many gaps as would hardly ever have come about in training mean that the data lack the feature.
        gaps = features.index[given.isna().all() & (features["missing_share"] ** len(patients) < _IMPLAUSIBLE)]
        if lacking := [key for key in gaps if not _of_carriers(key[1]) and rung_of(*key) != TECHNICAL]:
            raise _cannot_supply(lacking[0][0], [feature for block, feature in lacking if block == lacking[0][0]])

        values = np.empty((len(patients), len(terms)))
        for column, term in enumerate(terms.itertuples()):
            values[:, column] = _encoded(given[term.block, term.feature], term)
        x = np.zeros((len(patients), len(self.terms)), self.estimator.dtype)
        x[:, needed] = Preprocessing.from_table(terms).apply(values)
        beyond = (values < terms["minimum"].to_numpy(float)) | (values > terms["maximum"].to_numpy(float))
        unseen = (
            (by_feature(values == 1, terms) == 0) & given.notna().to_numpy() & features["category"].notna().to_numpy()
        )
        outside = pd.DataFrame((by_feature(beyond, terms) > 0) | unseen, patients, features.index)
        return Inputs(given, outside, x, self.in_training(tables)[patients])

    def predictions(self, inputs: Inputs, times: Sequence[float | str], strata: pd.Series | None) -> pd.DataFrame:
        estimator, patients = self.estimator, inputs.given.index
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
            survival = estimator.survival(table["risk"].to_numpy(), own.to_numpy(), np.array(chosen), unknown=np.nan)
            table[[f"survival_at_{time:g}" for time in chosen]] = survival.round(6)
        table["in_training"] = inputs.in_training
        table["outside_training_range"] = self._flag(inputs.outside, _FAR_OUT)
        expected = np.array([not _of_carriers(feature) for _, feature in inputs.given.columns], bool)
        return table.assign(imputed=self._flag(inputs.given.isna() & expected, 0))

    def times(self, given: Sequence[float | str]) -> list[float]:
        """Those at which a survival model predicts."""
        return checked_times(given, self.file.content["last_time"]) or self.file.content["usual_times"]

    def _flag(self, marked: pd.DataFrame, share: float) -> list[str]:
        """The marked features' names. Signatures have too many to list, and give their number if above a `share`."""
        names, rows = np.array([feature for _, feature in marked.columns], object), marked.to_numpy(bool)
        if self.file.kind == SIGNATURES:
            return [
                f"{count} of {len(names)} genes" if count > share * len(names) else "" for count in rows.sum(axis=1)
            ]
        return ["|".join(names[row]) for row in rows]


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


def by_feature(table: np.ndarray, terms: pd.DataFrame) -> np.ndarray:
    """Sums the columns of each feature's terms, with the features in the order of their first terms."""
    return pd.DataFrame(table.T).groupby([terms[key].to_numpy() for key in _KEYS], sort=False).sum().to_numpy().T


def _of_carriers(feature: str) -> bool:
    """Such a marker is missing by design for everyone who lacks its driver."""
    return prefix_of(feature) in DRIVER_MARKERS


def _column(tables: Mapping[str, pd.DataFrame], term: Any) -> pd.Series:
    block, feature = term.Index
    table = tables.get(block, pd.DataFrame())
    if feature in table:
        return table[feature]
    if alike := [name for name in table if name.casefold() == feature.casefold()]:
        return table[alike[0]]
    # The table of mutated-genes has no column for a gene that none of its patients has mutated. That is believed only
    # if all were sequenced alike, and if so few patients could well lack a gene as common as this was in training.
    if block == MUTATED_GENES and len(table) and (term.minimum, term.maximum) == (0, 1):
        rate = term.centre / (np.log1p(1 / term.log_unit) if term.log_unit else 1)
        if (1 - rate) ** len(table) >= _IMPLAUSIBLE**2:
            return pd.Series(np.where(table.isna().to_numpy().any(axis=1), np.nan, 0.0), table.index)
    raise _cannot_supply(block, [feature])


def _encoded(given: pd.Series, term: Any) -> pd.Series:
    if pd.notna(term.category):
        return given.map(_as_word, "ignore").eq(_as_word(term.category)).astype(float).where(given.notna())
    if given.dtype == object and given.notna().any():
        raise InputError(
            f"{term.feature!r} was a number in training, but here holds {examples(given.dropna().unique())}."
        )
    return given.astype(float)


def _cannot_supply(block: str, features: list[str]) -> InputError:
    return InputError(
        f"The model needs {examples(features)} of the block {block!r}, which these data cannot supply. "
        "Give the inputs that it was trained with, or train one without that block (--blocks)."
    )


def _as_word(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value).casefold()
