"""The functions of the Python API that join several packages. The others are listed in `evocast/__init__.py`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import networkx as nx
import pandas as pd

from evocast.data.cohort import Cohort
from evocast.formats.clinical import table
from evocast.formats.clinical.outcomes import OutcomeColumns
from evocast.formats.results.models import read_model
from evocast.models.model import Model
from evocast.mutations import functional, quality
from evocast.network.heat import Heat
from evocast.network.sources import mutation_sources

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def read_clinical(
    path: str | Path,
    covariates: Sequence[str] = (),
    *,
    strata: str | None = None,
    patient_column: str | None = None,
    **outcome: Any,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Read a clinical table, or a cBioPortal study's, by the rules of `import-clinical`.

    Parameters
    ----------
    path
        A table with one row per patient, or a study's folder or archive.
    covariates
        The columns that were known at baseline.
    strata
        A column of groups that each have their own baseline hazard.
    patient_column
        Needed only if it has an unusual name.
    **outcome
        The columns `time` and `event`, or `label` with its `positive` values. `start`, `entry`, `time_unit`,
        `event_values`, `censored_values`, `competing_values`, `competing_event`, `negative` and `horizon` are as in
        `import-clinical`.

    Returns
    -------
    The outcome and the covariates, each indexed by patient.
    """
    for name in outcome.keys() & {
        "time",
        "event_values",
        "censored_values",
        "competing_values",
        "positive",
        "negative",
    }:
        outcome[name] = (outcome[name],) if isinstance(outcome[name], str) else tuple(outcome[name])
    request = table.Request(covariates, OutcomeColumns(**outcome), patient_column=patient_column, strata=strata)
    clinical = table.read_clinical(Path(path), request)
    return clinical.outcome, clinical.covariates


def filter_quality(cohort: Cohort, **limits: Any) -> Cohort:
    """Keep the reliable somatic calls, as `filter-quality` does.

    Parameters
    ----------
    cohort
        The result of `read_cohort`.
    **limits
        Any of the tool's limits, such as `min_depth=20`.

    Returns
    -------
    The cohort without the calls that fail.
    """
    return quality.filter_quality(cohort, quality.QualityRules(**limits)).cohort


def propagate(cohort: Cohort, network: nx.Graph, **settings: Any) -> pd.DataFrame:
    """Spread each patient's functional mutations over a gene network, as `filter-functional` and `propagate` do.

    Parameters
    ----------
    cohort
        The result of `filter_quality`.
    network
        Its nodes are gene symbols.
    **settings
        Any of `restart`, `exponent` and `normalize`.

    Returns
    -------
    The heat, with one row per patient and one column per gene.
    """
    rules = functional.FunctionalRules()
    verdicts = functional.judge_calls(cohort.calls, None, rules)["verdict"]
    return Heat(
        network, mutation_sources(functional.filter_functional(cohort, verdicts, rules).cohort), **settings
    ).to_frame()


def load_model(path: str | Path) -> Model:
    """Open a model that this release, or any earlier one, saved.

    Parameters
    ----------
    path
        A `model.json`.

    Returns
    -------
    The model. Its `predict` takes frames of features by block name, each indexed by patient, and returns a frame
    with each patient's `risk`.
    """
    return Model(read_model(Path(path)))


def performance_plot(performance: pd.DataFrame) -> "Figure":
    """Draw the C-index or AUROC of each feature set, with its 95% interval.

    Parameters
    ----------
    performance
        The table of that name in the result of `cross_validate`.

    Returns
    -------
    A matplotlib figure.
    """
    from evocast.report.figures.forest import forest_plot
    from evocast.report.figures.style import BLUE

    score, label = ("auroc", "AUROC") if "auroc" in performance else ("c_index", "C-index")
    estimates, names = performance[[score, "lower", "upper"]], performance["feature_set"]
    return forest_plot(names, estimates, [BLUE] * len(names), f"{label} on held-out patients", 0.5)
