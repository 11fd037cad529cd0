"""Whether scoring lets honest new cohorts through, stops corrupted ones, and recognises training patients.

    python benchmarks/scoring.py RUN [RUN ...]

Each RUN is the folder of a finished prognosis workflow. Its patients are split at random, and by each covariate, by
outcome and by mutation burden. A model is fitted to one side of each split, and scores the other.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from evocast.data.blocks import Blocks
from evocast.errors import InputError
from evocast.formats.results.outcomes import read_outcome, read_study
from evocast.models.cross_validation import Plan
from evocast.models.estimator import SURVIVAL, from_options
from evocast.models.model import Model

STEPS = {"clinical": "import-clinical", "drivers": "driver-features", "mutations": "mutation-features"}
STEPS |= {"clones": "clone-features", "markers": "evolution-markers"}
Tables = dict[str, pd.DataFrame]


def splits(blocks: Tables, event: np.ndarray, random: np.random.Generator) -> Iterator[tuple[str, np.ndarray]]:
    """Masks of the training patients."""
    size = len(event)
    yield "random half", random.random(size) < 0.5
    yield "60 at random", random.permutation(size) < min(60, size * 2 // 3)
    yield "sicker", random.random(size) < np.where(event, 0.3, 0.7)
    burden = blocks["markers"]["mutation_burden"]
    yield "highest burden", ~(burden > burden.quantile(0.9)).to_numpy()
    for name, values in blocks["clinical"].select_dtypes("number").items():
        if values.nunique() > 10:
            yield f"higher {name}", (values <= values.median()).to_numpy()
            yield f"lower {name}", (values > values.median()).to_numpy()


def corruptions(clinical: pd.DataFrame) -> Iterator[tuple[str, str, pd.Series]]:
    for name, values in clinical.items():
        yield "all missing", name, values * np.nan if values.dtype != object else values.mask(values.notna())
        if values.dtype == object:
            yield "other words", name, values + "_"
        elif values.nunique() == 2:
            yield "other codes", name, values * 2 + 2
        elif values.nunique() > 10:
            yield from ((f"times {factor:g}", name, values * factor) for factor in (10, 365.25, 0.1, 0.01))
            yield "z-scores", name, (values - values.mean()) / values.std()


def attempt(model: Model, blocks: Tables) -> pd.DataFrame | str:
    try:
        return model.predict(blocks)
    except InputError as error:
        return str(error)


def main(folders: list[Path]) -> None:
    tally: Counter[str] = Counter()
    for folder in folders:
        files = {name: folder / step / "features.tsv" for name, step in STEPS.items()}
        study = read_study(read_outcome(folder / "import-clinical/outcome.tsv"), files)
        blocks, random = dict(study.blocks), np.random.default_rng(1)
        whole = Plan.of(study, from_options(SURVIVAL, "block-ridge"))
        for split, training in splits(blocks, study.outcome.event, random):
            estimator, features, outcome = whole.training(whole.everyone._replace(held_out=~training))
            model = Model.of(estimator.fit(features, outcome), features, outcome)
            new = {name: table[~training] for name, table in blocks.items()}
            some = [new["clinical"].index[random.permutation((~training).sum())[:size]] for size in (10, 25)]
            for patients in (new["clinical"].index, *some):
                found = attempt(model, dict(Blocks(new, patients)))
                tally.update({"honest cohorts": 1, "honest cohorts stopped": isinstance(found, str)})
                if isinstance(found, str):
                    print(f"{folder.name}, {split}, {len(patients)} patients: STOPPED. {found}")
                elif len(patients) == (~training).sum():
                    unscored = found["not_scored"][found["risk"].isna()]
                    tally.update({"honest patients": len(found), "honest patients unscored": len(unscored)})
                    tally["honest patients taken for training ones"] += found["in_training"].sum()
                    if len(unscored):
                        print(f"{folder.name}, {split}: {len(unscored)} of {len(found)} unscored: {unscored.iloc[0]}")
            if split != "random half":
                continue
            for fault, name, values in corruptions(new["clinical"]):
                if name in set(model.terms["feature"]):
                    found = attempt(model, new | {"clinical": new["clinical"].assign(**{name: values})})
                    stopped = isinstance(found, str) and name in found
                    tally.update({"corrupted cohorts": 1, "corrupted cohorts stopped": stopped})
                    if not stopped:
                        print(f"{folder.name}: MISSED {name}, {fault}")
            old = {name: table[training] for name, table in blocks.items()}
            renamed = model.in_training({name: table.rename(lambda each: f"x{each}") for name, table in old.items()})
            count = min(training.sum(), (~training).sum())
            names = old["clinical"].index[:count]
            namesakes = model.in_training({name: table[:count].set_axis(names) for name, table in new.items()})
            print(f"{folder.name}: {renamed.sum()} of {len(renamed)} renamed found, {namesakes.sum()} namesakes taken")
            tally.update({"training patients": len(renamed), "found": model.in_training(old).sum()})
            tally.update({"found when renamed": renamed.sum(), "namesakes": count, "namesakes taken": namesakes.sum()})
    for name, count in tally.items():
        print(f"{name}\t{count}")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
