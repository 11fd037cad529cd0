"""Tests whether markers of tumour evolution are associated with the outcome, rung by rung of the ladder."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri

from evocast.data import ladder
from evocast.data.blocks import CLINICAL, EVOLUTIONARY_BLOCKS, join
from evocast.data.ladder import NAMED, PER_DRIVER
from evocast.data.outcome import Outcome
from evocast.errors import InputError, examples
from evocast.inference.adjustment import (
    FEWEST_DIFFERING,
    SEPARATED_ERROR,
    Adjustment,
    Estimate,
    Terms,
    ratio_with_limits,
    select_terms,
)
from evocast.inference.curves import Z_95, log_rank_p
from evocast.inference.hypotheses import Hypotheses, Marker, differing
from evocast.inference.interactions import subgroup_table
from evocast.inference.regression import effective_events, regress
from evocast.inference.subgroups import median_cut, subgroups_of
from evocast.multiple_testing import LEVEL, q_values

ASSOCIATED, NO_EVIDENCE, NOT_ASSESSED = "associated", "no evidence", "not assessed"
EVOLUTION_VS_CLINICAL = "evolution_vs_clinical"
POWER = 0.8
# These are measured in the tumour. One that separates the outcomes of a small cohort is a finding, not a copy of them.
MAY_SEPARATE = tuple(name for names in ladder.LISTED_MARKERS.values() for name in names)
_FEWEST_PATIENTS, _FEWEST_EVENTS = 20, 10
_MOST_MAIN_MARKERS = 20  # a user's own block may hold thousands
_FIGURES = ("ratio", "lower", "upper", "p", "q")
_DISTRIBUTION = ("mean", "median", "lower_quartile", "upper_quartile")
_GROUP_RATIOS = ("group_ratio", "group_lower", "group_upper", "group_p")
_MARKER_COLUMNS = (
    *("feature", "question", "patients", "events", *_FIGURES),
    *(f"{model}_{figure}" for model in ("unadjusted", "clinical") for figure in _FIGURES),
    *("rung", "contrast", "sd", "associated", "note", "adjusted_for", *_DISTRIBUTION, *_GROUP_RATIOS),
)
_GROUP_COLUMNS = ("feature", "patient", "group", "cut", "time", "event", "label", "stratum")


@dataclass(frozen=True)
class MarkerTests:
    """The results of `test_markers`.

    Attributes
    ----------
    answers
        The verdict and joint p-value of `drivers`, `burden` and `clonal_structure`.
    further_answers
        The same for the user's `named` markers, the `per_driver` markers, and `evolution_vs_clinical`: burden and
        clonal structure together, adjusted for the clinical covariates alone.
    markers
        Each marker's ratio, 95% interval, p and q: adjusted for all earlier rungs, unadjusted, and adjusted for the
        clinical covariates alone. A ratio above 1 is worse.
    groups
        Each patient's group for every associated or named marker, cut without looking at the outcome.
    subgroups
        The adjusted ratio of each main marker within each subgroup, with tests of interaction.
    main_markers
        Each patient's values of the user's own markers, or else of the markers of burden and clonal structure that
        could be tested, in the unit that their ratios are for.
    counts
        The patients who came in, were lost for each reason, and were analysed.
    """

    answers: pd.DataFrame
    further_answers: pd.DataFrame
    markers: pd.DataFrame
    groups: pd.DataFrame
    subgroups: pd.DataFrame
    main_markers: pd.DataFrame
    counts: dict[str, int]


def test_markers(
    blocks: Mapping[str, pd.DataFrame],
    outcome: Outcome | pd.DataFrame | pd.Series,
    markers: Sequence[str] = (),
    evolutionary: Collection[str] = (),
    allow_follow_up: Collection[str] = (),
    subgroups: Sequence[str] = (),
) -> MarkerTests:
    """Test drivers, burden and clonal structure against the outcome, each adjusted for the groups before it.

    Parameters
    ----------
    blocks
        Tables of features by name, each indexed by patient: `clinical`, `drivers`, `markers` and any others.
    outcome
        Indexed by patient: `time` and `event` for hazard ratios, or `label` for odds ratios; optionally `stratum`.
    markers
        Features to test as a family of their own, which should be chosen before seeing the outcome.
    evolutionary
        Blocks of your own whose features are tested as markers of clonal structure.
    allow_follow_up
        Features that were known at baseline, although their values seem to restate the outcome.
    subgroups
        The variables that divide the patients into subgroups. By default, the clinical covariates and the strata.

    Returns
    -------
    The verdicts, each marker's ratios overall and by subgroup, and groups of patients for survival curves.
    """
    if unknown := set(evolutionary) - {*blocks, *EVOLUTIONARY_BLOCKS}:
        raise InputError(f"--evolutionary names {examples(unknown)}, but the tables are {examples(blocks, 20)}.")
    outcome = outcome if isinstance(outcome, Outcome) else Outcome.from_frame(outcome)
    study = join(blocks, outcome, allow_follow_up=(*allow_follow_up, *MAY_SEPARATE))
    outcome, tables = study.outcome, dict(study.blocks)
    named = [markers] if isinstance(markers, str) else list(dict.fromkeys(markers))
    hypotheses = Hypotheses(tables, effective_events(outcome), named, evolutionary)
    divisions = subgroups_of(tables, outcome, [subgroups] if isinstance(subgroups, str) else subgroups)
    tester = FamilyTester(hypotheses, outcome)

    families = hypotheses.families
    results = {question: tester.family(question) for question in families}
    answers = {question: _answer(table, families[question], outcome) for question, table in results.items()}
    evolution = pd.concat([results[question] for question in ladder.EVOLUTION], ignore_index=True)
    evolution = evolution.assign(q=q_values(evolution["clinical_p"].to_numpy()), error=evolution["clinical_error"])
    evolution["adjusted_for"] = _listed(hypotheses.clinical_terms())
    members = [marker for question in ladder.EVOLUTION for marker in families[question]]
    answers[EVOLUTION_VS_CLINICAL] = _answer(evolution, members, outcome)

    table = pd.concat(results.values(), ignore_index=True).drop_duplicates(["feature", "rung"])
    table = table[(table["question"] != PER_DRIVER) | table["unadjusted_p"].notna()]
    shown = table[(table["associated"] == 1) | ((table["question"] == NAMED) & table["unadjusted_p"].notna())]
    by_name = {(marker.name, marker.rung): marker for members in families.values() for marker in members}
    grouped = [by_name[name, rung] for name, rung in zip(shown["feature"], shown["rung"], strict=True)]
    groups = [_groups(marker, outcome) for marker in grouped]
    table = table.join(
        pd.DataFrame([_group_ratio(each, outcome) for each in grouped], shown.index, _GROUP_RATIOS, float)
    )
    main = table[table["question"].isin([NAMED] if named else ladder.EVOLUTION) & table["unadjusted_p"].notna()]
    main = main.loc[main["p"].nsmallest(len(main) if named else _MOST_MAIN_MARKERS).index.sort_values()]
    main_markers = [by_name[name, rung] for name, rung in zip(main["feature"], main["rung"], strict=True)]
    verdicts = pd.DataFrame.from_dict(answers, "index").rename_axis("question")
    return MarkerTests(
        verdicts.loc[list(ladder.QUESTIONS)].reset_index(),
        verdicts.drop(list(ladder.QUESTIONS)).reset_index(),
        table[list(_MARKER_COLUMNS)].reset_index(drop=True),
        pd.concat(groups, ignore_index=True) if groups else pd.DataFrame(columns=_GROUP_COLUMNS),
        subgroup_table(main_markers, divisions, tester.adjusted),
        pd.DataFrame({marker.name: marker.values for marker in main_markers}, outcome.patients),
        study.counts,
    )


test_markers.__test__ = False  # type: ignore[attr-defined]  # so that pytest does not run it where it is imported


class FamilyTester:
    """Tests families of markers, and chooses each rung's adjustment once."""

    def __init__(self, hypotheses: Hypotheses, outcome: Outcome) -> None:
        self._hypotheses, self._outcome = hypotheses, outcome
        self._clinical, nothing = hypotheses.clinical_terms(), Terms.of([], len(outcome))
        self._plain = {
            "unadjusted_": Adjustment(nothing, nothing, outcome),
            "clinical_": Adjustment(self._clinical, nothing, outcome),
        }
        self._by_rung: dict[str, Adjustment] = {}

    def family(self, question: str) -> pd.DataFrame:
        """One row per marker, with q-values within the family."""
        rows = [self._row(marker) for marker in self._hypotheses.families[question]]
        table: dict[str, Any] = {
            name: np.array([row.get(name, np.nan) for row in rows], kind) for name, kind in _ROW_COLUMNS.items()
        }
        for model in ("", *self._plain):
            ratios = ratio_with_limits(table[f"{model}log_ratio"], table[f"{model}margin"])
            table[f"{model}ratio"], table[f"{model}lower"], table[f"{model}upper"] = ratios
            table[f"{model}q"] = q_values(table[f"{model}p"])
        return pd.DataFrame(table | {"question": question, "associated": (table["q"] < LEVEL).astype(int)})

    def adjusted(self, marker: Marker) -> tuple[int, int, Estimate]:
        """The number of patients who have a value for a marker, their events, and its fully adjusted estimate."""
        outcome = self._outcome.take(~np.isnan(marker.values))
        note = _shortfall(marker, outcome)
        estimate = Estimate(note=note) if note else self._adjustment(marker).estimate(marker.values)
        return len(outcome), outcome.events, estimate

    def _row(self, marker: Marker) -> dict[str, object]:
        known = ~np.isnan(marker.values)
        outcome = self._outcome.take(known)
        row: dict[str, object] = {"feature": marker.name, "rung": marker.rung, "contrast": marker.contrast}
        row |= {"patients": len(outcome), "events": outcome.events, "note": _shortfall(marker, outcome)}
        if row["note"]:
            return row
        adjusted = self._adjustment(marker)
        models = {"": adjusted, **self._plain} | ({"clinical_": adjusted} if marker.rung == CLINICAL else {})
        for model, adjustment in models.items():
            estimate = adjustment.estimate(marker.values)
            row |= {model + field: value for field, value in zip(Estimate._fields, estimate, strict=True)}
        given = marker.given[known]
        row |= dict(zip(_DISTRIBUTION, (given.mean(), *np.percentile(given, [50, 25, 75])), strict=True))
        return row | {"sd": given.std(ddof=1), "adjusted_for": _listed(adjusted.terms)}

    def _adjustment(self, marker: Marker) -> Adjustment:
        if marker.rung == CLINICAL:  # a named covariate is adjusted for the others
            others = self._hypotheses.clinical_terms(without=marker.feature)
            return Adjustment(others, others, self._outcome)
        if marker.rung not in self._by_rung:
            fixed, candidates, totals = self._hypotheses.terms(marker.rung)
            terms, firm = select_terms(fixed, candidates, self._outcome, totals)
            self._by_rung[marker.rung] = Adjustment(terms, self._clinical, self._outcome, firm)
        return self._by_rung[marker.rung]


_ROW_COLUMNS = {
    **dict.fromkeys(("feature", "rung", "contrast", "note", "adjusted_for"), object),
    **{"patients": int, "events": int, "sd": float},
    **dict.fromkeys(_DISTRIBUTION, float),
    **{model + field: float for model in ("", "unadjusted_", "clinical_") for field in Estimate._fields[:-1]},
}


def _shortfall(marker: Marker, outcome: Outcome) -> str:
    """Why the patients who have a marker are too few to test it; empty if they are enough."""
    if not len(outcome):
        return "no patient has a value"
    if len(outcome) < _FEWEST_PATIENTS:
        return f"only {len(outcome)} of the patients have a value"
    if (events := effective_events(outcome)) < _FEWEST_EVENTS:
        return f"only {events} of the patients with a value " + (
            "are in the smaller class" if outcome.binary else "had an event"
        )
    if (count := differing(marker.values)) < FEWEST_DIFFERING:
        return f"only {count} of the patients differ from the rest" if count else "all patients have the same value"
    return ""


def _answer(table: pd.DataFrame, markers: Sequence[Marker], outcome: Outcome) -> dict[str, object]:
    """Simes's joint test, whose p-value is the smallest q-value. So a verdict never contradicts its markers."""
    tested = table[table["q"].notna()].sort_values(["q", "p"], kind="stable")
    counted = tested.index if len(tested) else table.index
    have = outcome.take(~np.all([np.full(len(outcome), True), *(np.isnan(markers[row].values) for row in counted)], 0))
    verdict, p, detectable, reason = NOT_ASSESSED, tested["q"].min(), np.nan, ""
    if len(tested):
        verdict = ASSOCIATED if p < LEVEL else NO_EVIDENCE
        errors = tested["error"] * [np.nanstd(markers[row].values, ddof=1) for row in tested.index]
        detectable = np.exp((ndtri(1 - LEVEL / 2 / len(tested)) + ndtri(POWER)) * errors.median())
    else:
        reason = table["note"][table["patients"].idxmax()] if len(table) else "there is no marker to test"
    return {
        "verdict": verdict,
        "p": p,
        "patients": len(have),
        "events": have.events,
        "detectable_ratio": detectable,
        "markers": len(tested),
        "associated_markers": "|".join(tested["feature"][tested["q"] < LEVEL]),
        "reason": reason,
        "adjusted_for": "|".join(dict.fromkeys(name for names in tested["adjusted_for"] for name in names.split("|"))),
        "ratio_type": "odds" if outcome.binary else "hazard",
    }


def _listed(terms: Terms) -> str:
    return "|".join(dict.fromkeys(terms.names))


def _groups(marker: Marker, outcome: Outcome) -> pd.DataFrame:
    """A number is cut at the value that divides the patients most evenly: the median, but for ties."""
    known = ~np.isnan(marker.given)
    cut = median_cut(marker.given)[0]
    high, low = ("high", "low") if marker.contrast == "per SD" else marker.contrast.split(" vs ", 1)
    table = outcome.take(known).to_frame().reset_index()
    table = table.assign(feature=marker.name, group=np.where(marker.given[known] > cut, high, low), cut=cut)
    return table.reindex(columns=list(dict.fromkeys([*_GROUP_COLUMNS, *table])))


def _group_ratio(marker: Marker, outcome: Outcome) -> list[float]:
    """The unadjusted ratio of a marker's two `_groups` with Wald's limits, and the log-rank or Wald test."""
    known = ~np.isnan(marker.given)
    high, outcome = marker.given[known] > median_cut(marker.given)[0], outcome.take(known)
    fit = regress(high[:, None].astype(float), outcome, penalty=1e-7)
    error = 1 / np.sqrt(fit.information[0, 0])
    log_ratio = fit.coefficients[0] if error < SEPARATED_ERROR else np.nan
    p = chdtrc(1, (log_ratio / error) ** 2) if outcome.binary else log_rank_p(outcome, high)
    return [*ratio_with_limits(log_ratio, Z_95 * error), p]
