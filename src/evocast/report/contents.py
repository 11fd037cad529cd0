"""Puts the report together from whichever results there are."""

import pandas as pd

from evocast.report import classifiers, features, heterogeneity, recurrence, scores, survival, trees, tumours
from evocast.report.answers import Summaries, answers, caveats
from evocast.report.document import Block, Text
from evocast.report.losses import losses
from evocast.report.methods import methods_section

_FAMILIES = (recurrence, classifiers, heterogeneity, trees)


def report_blocks(tables: dict[str, pd.DataFrame], summaries: Summaries, note: str | None) -> list[Block]:
    modelling = summaries.get("fit-survival") or summaries.get("predict") or {}
    time_unit = modelling.get("details", {}).get("time_unit")
    blocks: list[Block] = [Text(note, "notice")] if note else []
    if "performance" in tables:
        blocks += answers(tables.get("gains"), tables["performance"])
    if "validation" in tables:
        blocks += scores.validation_answer(tables["validation"])
    for family in _FAMILIES:
        blocks += family.answers(tables, summaries)
    blocks += caveats(summaries)
    if "scores" in tables:
        blocks += scores.scores_section(tables, time_unit)
    blocks += losses(summaries)
    if "performance" in tables:
        blocks += survival.concordance_section(tables["performance"])
    if "risk_groups" in tables:
        blocks += survival.curves_section(tables["risk_groups"], time_unit)
    if "hazard_ratios" in tables:
        blocks += survival.hazard_ratio_section(tables["hazard_ratios"], "validation" not in tables)
    if "coefficients" in tables:
        priors = summaries.get("fit-survival", {}).get("details", {}).get("priors", [])
        blocks += survival.terms_section(tables["coefficients"], priors)
    blocks += survival.accuracy_section(tables.get("metrics"), tables.get("calibration"), time_unit)
    if "shares" in tables and "hazard_ratios" in tables:
        blocks += features.shares_section(tables["shares"], tables["hazard_ratios"])
    if "permutations" in tables and "performance" in tables:
        blocks += features.permutation_section(tables["permutations"], tables["performance"])
    if "importance" in tables:
        blocks += features.importance_section(tables)
    if "spectrum" in tables:
        blocks += tumours.spectrum_section(tables["spectrum"])
    if "assignments" in tables and "trees" in tables:
        blocks += tumours.clones_section(tables["assignments"], tables["trees"], summaries)
    for family in _FAMILIES:
        blocks += family.sections(tables, summaries)
    ran = {tool: summary for tool, summary in summaries.items() if "skipped" not in summary["details"]}
    sentences = {tool: text for family in _FAMILIES for tool, text in family.methods(ran).items()}
    return blocks + methods_section(summaries, sentences)
