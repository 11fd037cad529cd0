"""The report's sections on new patients scored by a saved model."""

from collections.abc import Mapping

import pandas as pd

from evocast.report.document import Answer, Block, Table, Text, heading, interval

SHOWN_PATIENTS = 40
_FLAGS = {"in_training": "in training set", "outside_training_range": "out of range", "imputed": "imputed"}


def flags_of(patient: Mapping[str, object]) -> str:
    return ", ".join(word for name, word in _FLAGS.items() if patient[name])


def validation_answer(validation: pd.DataFrame) -> list[Block]:
    c_index, slope = (validation.set_index("measure").loc[name] for name in ("harrell_c", "calibration_slope"))
    verdict = (
        "Yes: better than chance." if c_index["lower"] > 0.5 else "No." if c_index["upper"] < 0.55 else "Inconclusive."
    )
    text = (
        f"Among {c_index['patients']:,.0f} patients with {c_index['events']:,.0f} events, none of them in the training "
        f"set, the C-index is {interval(*c_index[['value', 'lower', 'upper']])}; 0.5 is chance."
    )
    if pd.notna(slope["value"]):
        text += (
            f" The calibration slope is {interval(*slope[['value', 'lower', 'upper']], form='.2f')}; under 1, the "
            "model overstates the differences between patients."
        )
    return [Answer("Does the model rank these new patients correctly?", verdict, text)]


def scores_section(tables: Mapping[str, pd.DataFrame], time_unit: str | None) -> list[Block]:
    scores = tables["scores"].sort_values("risk", ascending=False)
    times = [name for name in scores if name.startswith("survival_at_")]
    column = times[len(times) // 2]
    reasons = {}
    if "contributions" in tables:
        largest = tables["contributions"].groupby("patient").head(2)
        words = largest["feature"] + largest["contribution"].map(" {:+.2f}".format).str.replace("-", "−")
        reasons = words.groupby(largest["patient"]).agg(", ".join).to_dict()
    rows = [
        (
            row["patient"],
            f"{row['risk_group']} ({row['percentile']:.0f})",
            flags_of(row),
            reasons.get(row["patient"], ""),
            "" if pd.isna(row[column]) else f"{row[column]:.0%}",
        )
        for row in scores[:SHOWN_PATIENTS].to_dict("records")
    ]
    text = (
        f"Of {len(scores):,} patients, {scores['risk_group'].eq('high').sum():,} have a risk above the training "
        f"patients' median. {'The highest risks' if len(scores) > SHOWN_PATIENTS else 'All'} are below, with their "
        "percentile among the training patients and the two features that moved them most. The tables predictions.tsv "
        "and contributions.tsv have the rest, and name each flagged feature."
    )
    survival = f"Event-free at {column.removeprefix('survival_at_')} {time_unit or ''}".strip()
    return [heading("Scores"), Text(text), Table(["Patient", "Risk", "Flags", "Main features", survival], rows)]
