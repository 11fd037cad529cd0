"""Coverage, false claims and power of the paired gain that predict reports, on simulated patients.

    python benchmarks/external_gain.py

Two fixed scores are compared. The true difference is that in 100,000 patients or more.
"""

import numpy as np
from scipy.special import expit

from evocast.data.outcome import Outcome
from evocast.models.concordance import concordance
from evocast.models.intervals import GAIN, NO_USEFUL_GAIN, USEFUL_GAIN
from evocast.models.label_metrics import auroc
from evocast.models.paired_concordance import (
    concordance_interval,
    concordance_with_influence,
    gain_verdict,
    paired_gain,
)

RUNS = 1000
EFFECTS = {"none": None, "small": 0.35, "large": 0.7}  # the log ratio per SD of the added feature


def cohort(random: np.random.Generator, size: int, effect: float | None, binary: bool) -> tuple[Outcome, np.ndarray]:
    """The outcome, and the two scores. With no effect, each score has the same amount of its own noise."""
    clinical, added, noise = random.normal(size=(3, size))
    risk = 0.6 * clinical + (effect or 0) * added
    scores = np.array([risk, 0.6 * clinical] if effect else [risk + 0.2 * added, risk + 0.2 * noise])
    if binary:
        return Outcome.of(np.ones(size), random.random(size) < expit(risk - 0.5)).as_binary(1), scores
    death, censoring = random.exponential(np.exp(-risk)), random.exponential(0.6, size)
    return Outcome.of(np.minimum(death, censoring), death < censoring), scores


def main() -> None:
    random = np.random.default_rng(1)
    print("measure\tpatients\ttrue gain\tscore covered\tgain covered\tgain claimed\tuseful gain ruled out")
    for measure, useful in USEFUL_GAIN.items():
        binary = measure == "auroc"
        for effect in EFFECTS.values():
            outcome, scores = cohort(random, 400_000 if binary else 100_000, effect, binary)
            full, baseline = (auroc(outcome.label, each) if binary else concordance(outcome, each) for each in scores)
            truth = full - baseline if effect else 0
            for size in (40, 150, 500):
                rows = []
                while len(rows) < RUNS:
                    outcome, scores = cohort(random, size, effect, binary)
                    first, second = (concordance_with_influence(outcome, each) for each in scores)
                    if first.informative >= 10:
                        score, gain = concordance_interval(first), paired_gain(first, second)
                        verdict = gain_verdict(gain, useful)
                        covered = score.lower <= full <= score.upper, gain.lower <= truth <= gain.upper
                        rows.append((*covered, verdict == GAIN, verdict == NO_USEFUL_GAIN))
                print(measure, size, f"{truth:.3f}", *(f"{share:.1%}" for share in np.mean(rows, axis=0)), sep="\t")


if __name__ == "__main__":
    main()
