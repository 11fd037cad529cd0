"""Writes what an analysis of models returns, and records it in the run's summary."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from evocast.formats.tables.writing import write_table
from evocast.inference.characteristics import stored_summary
from evocast.models.model import Model
from evocast.models.results import Results
from evocast.report.document import duration, listing
from evocast.report.names import set_name
from evocast.toolkit.declaration import Output
from evocast.toolkit.job import Job


def write_results(
    job: Job, results: Results, outputs: Iterable[Output], steps: Sequence[Mapping[str, Any]] = ()
) -> None:
    """A table that the analysis does not have is written as a header alone. The model records the earlier `steps`."""
    for output in outputs:
        stem, _, ending = output.file.partition(".")
        if ending == "tsv":
            write_table(job.folder / output.file, results.tables.get(stem, pd.DataFrame(columns=["patient"])))
    for unit, counts in results.counts.items():
        job.count(unit, counts)
    job.details |= results.details
    job.warn(*results.warnings)
    if results.model:
        file = results.model.file.with_steps(steps)
        if "characteristics" in results.tables:
            summary = stored_summary(results.tables["characteristics"])
            file = replace(file, content=file.content | {"characteristics": summary})
        Model(file).save(job.folder / "model.json")
        job.details["time_unit"] = file.content["time_unit"]


def model_methods(step: Mapping[str, Any], score: str, more: str = "") -> str:
    """The sentences in Methods of a cross-validated model. `more` follows the model's own."""
    if "model_description" not in step:  # a shard
        return ""
    predictors = listing([f"{set_name(name)} ({block['features']:,})" for name, block in step["blocks"].items()])
    sentences = [f"The candidate predictors, with their numbers, were {predictors}.", step["model_description"], more]
    if step["horizon"]:
        time = duration(step["horizon"], step["time_unit"])
        sentences.insert(
            0, f"Patients were classed by whether they had an event by {time}; those censored earlier were excluded."
        )
    sentences.append(
        "A missing value was replaced by the median of the training patients, or by their mean for a yes-or-no genomic "
        "feature or a marker of one driver."
    )
    repeats = f", repeated {step['repeats']} times" if step["repeats"] > 1 else ""
    sentences.append(
        f"{score} was estimated by {step['folds']}-fold cross-validation{repeats}. Imputation, scaling, feature "
        "selection and tuning used only the training folds. Confidence intervals are based on the corrected resampled "
        "t statistic (Nadeau and Bengio 2003)."
    )
    return " ".join(filter(None, sentences))
