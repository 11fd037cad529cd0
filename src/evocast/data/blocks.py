"""Named tables of features, and their join with an outcome."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evocast.data.leakage import refuse_outcome_copies
from evocast.data.outcome import Outcome
from evocast.errors import InputError, examples

CLINICAL, DRIVERS, MUTATED_GENES = "clinical", "drivers", "mutated_genes"
EVOLUTIONARY_BLOCKS = ("mutations", "clones", "evolution", "evolutionary")
_FEWEST_PATIENTS, _FEWEST_EVENTS = 20, 5
_SMALLEST_CLASS, _SMALLEST_TRAINING_CLASS = 10, 5


def block_name(name: str) -> str:
    """`Clinical` means `clinical`: a block's role must not hang on a capital letter."""
    return name.lower() if name.lower() in (CLINICAL, DRIVERS, *EVOLUTIONARY_BLOCKS) else name


class Blocks(Mapping[str, pd.DataFrame]):
    """Tables of features by name. Every table comes out with the same `patients` in the same order.

    Parameters
    ----------
    tables
        Each indexed by patient, with numbers or categories as columns. The one named `clinical` holds the covariates.
    patients
        By default, those with a row in any table other than the clinical one, if there are such tables, sorted.
    """

    def __init__(self, tables: Mapping[str, pd.DataFrame], patients: pd.Index | None = None) -> None:
        self.given: dict[str, pd.DataFrame]
        if isinstance(tables, pd.DataFrame):
            raise InputError('Give the tables of features by name, as in {"clinical": frame}.')
        if isinstance(tables, Blocks):
            self.given = tables.given
        else:
            self.given = {block_name(name): _checked(name, each) for name, each in tables.items()}
        if len(self.given) < len(tables):
            raise InputError(
                f"Two of the tables of features {examples(tables, 20)} differ only in letter case. Rename one."
            )
        if patients is None:
            measured = [table for name, table in self.given.items() if name != CLINICAL and len(table)]
            patients = pd.Index(sorted({patient for each in measured or self.given.values() for patient in each.index}))
        self.patients = patients.rename("patient")

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.given[name].reindex(self.patients, copy=False)

    def __contains__(self, name: object) -> bool:
        return name in self.given

    def __iter__(self) -> Iterator[str]:
        return iter(self.given)

    def __len__(self) -> int:
        return len(self.given)


@dataclass(frozen=True)
class Study:
    """Blocks, an outcome and perhaps folds, all of the same patients, sorted."""

    blocks: Blocks
    outcome: Outcome
    folds: pd.DataFrame | None
    counts: dict[str, int]  # of the patients who came in, were lost for each reason, and went out
    left_out: dict[str, str]  # for each patient with an outcome or features who is not here, the reason

    def require_enough(self) -> None:
        """Stop unless a model can be cross-validated on these patients."""
        outcome = self.outcome
        if not (outcome.binary or outcome.horizon):
            if len(outcome) < _FEWEST_PATIENTS or outcome.events < _FEWEST_EVENTS:
                raise InputError(
                    f"{len(outcome)} patients with features have {outcome.events} events. A model needs at least "
                    f"{_FEWEST_PATIENTS} patients and {_FEWEST_EVENTS} events."
                )
            return
        poor, good = outcome.events, int((outcome.label == 0).sum())
        if min(poor, good) < _SMALLEST_CLASS:
            cause = "one class is too small" if poor and good else "there is only one class"
            advice = f"Try another --horizon than {outcome.horizon:g}" if outcome.horizon else "Check the labels"
            raise InputError(
                f"Among the patients with features, {cause}: {poor} have the poor outcome (label 1) and {good} the "
                f"good one, and each class needs at least {_SMALLEST_CLASS}. {advice}, or add patients."
            )
        for name, numbers in self.folds.items() if self.folds is not None and not outcome.horizon else ():
            held_out = pd.crosstab(numbers, outcome.label)
            if (fewest := (held_out.sum() - held_out).min(axis=1)).min() < _SMALLEST_TRAINING_CLASS:
                raise InputError(
                    f"The folds {name!r}: without fold {fewest.idxmin()}, one class has {fewest.min()} patients "
                    "left to train on. Spread each class over the folds, or leave out --folds."
                )


def join(
    blocks: Mapping[str, pd.DataFrame],
    outcome: Outcome,
    folds: pd.DataFrame | None = None,
    censored: bool = False,
    allow_follow_up: Collection[str] = (),
) -> Study:
    """Keep the patients who have an outcome, features and, if folds are given, a fold. Empty blocks are left out.

    Parameters
    ----------
    blocks, outcome
        As `Blocks` takes them, and as `Outcome.as_time_to_event` or `as_binary` gives it.
    folds
        Fold numbers by patient, with one column per repeat.
    censored
        Keep the patients who have no label because they were censored before the horizon.
    allow_follow_up
        Features that were known at baseline, though their values follow the outcome as closely as a copy would.

    Returns
    -------
    The joined tables, with a count of the patients lost at each stage.
    """
    blocks = Blocks({name: table for name, table in Blocks(blocks).given.items() if table.notna().to_numpy().any()})
    if not blocks:
        raise InputError("Every table of features is empty. Give at least one with values.")
    if outcome.patients.has_duplicates:
        raise InputError(f"The outcome has two rows for {examples(outcome.names[outcome.patients.duplicated()])}.")
    usable = outcome.as_time_to_event().known if outcome.horizon else outcome.known
    if not usable.any():
        raise InputError("No patient has an outcome: a label, or both a status and a time above 0.")
    counts = {"in": len(outcome), "no_outcome": int((~usable).sum())}
    patients, labelled = outcome.patients[usable].sort_values(), outcome.patients[outcome.known]
    stages = {"censored_before_horizon": labelled} if outcome.horizon and not censored else {}
    unused = len(blocks.patients.difference(labelled if stages else patients))
    left_out = dict.fromkeys(outcome.patients.union(blocks.patients).difference(patients), "no_outcome")
    stages["no_features"] = blocks.patients
    if folds is not None:
        stages["not_in_folds"] = folds.index
    for reason, present in stages.items():
        kept = patients.isin(present)
        left_out |= dict.fromkeys(patients[~kept], reason)
        counts[reason], patients = int((~kept).sum()), patients[kept]
    if patients.empty:
        raise InputError(
            f"No patient has both an outcome and features. The outcome names {examples(outcome.names)}, and the "
            f"features {examples(blocks.patients)}. Check the identifiers, and any --horizon or --folds."
        )
    if folds is not None:
        folds = _usable_folds(pd.DataFrame(folds).loc[patients])
    aligned = Blocks({name: table.reindex(patients) for name, table in blocks.given.items()}, patients)
    for name, table in blocks.given.items():
        refuse_outcome_copies(f"The table {name!r}", table, outcome, allow_follow_up)
    counts |= {"out": len(patients), "features_but_no_outcome": unused}
    return Study(aligned, outcome.select(patients), folds, counts, left_out)


def _checked(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """With text for column names, and NumPy's types in place of pandas' nullable and categorical ones.

    An infinite value is missing, as it is in a file.
    """
    table = pd.DataFrame(table).rename(columns=str, copy=False)
    for labels, what in ((table.index, "rows for the patient"), (table.columns, "columns named")):
        if labels.has_duplicates:
            raise InputError(f"The table {name!r} has two {what} {examples(labels[labels.duplicated()])}. Keep one.")
    for column, dtype in table.dtypes.items():
        if not isinstance(dtype, np.dtype):
            table[column] = table[column].to_numpy(float if dtype.kind in "biuf" else object, na_value=np.nan)
    if table.dtypes.eq(object).any():
        table = table.infer_objects()
    infinite = np.isinf(table.select_dtypes(float).to_numpy()).any()
    return table.replace([np.inf, -np.inf], np.nan) if infinite else table


def _usable_folds(folds: pd.DataFrame) -> pd.DataFrame:
    for name, count in folds.nunique().items():
        if not 2 <= count <= len(folds) / 2:
            raise InputError(
                f"The folds {name!r} put {len(folds)} patients in {count} folds. "
                "A repeat needs at least two folds, of at least two patients on average."
            )
    return folds
