"""Models that a release wrote. Every later one must open them and give the same scores: never remake these."""

from pathlib import Path

import pandas as pd
import pytest

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("folder", sorted(STORED.iterdir()), ids=lambda folder: folder.name)
def test_a_stored_model_scores_as_it_did(run, folder):
    features = {path.stem: path for path in (folder / "features").iterdir()}
    found = run("predict", model=folder / "model.json", features=features).table("predictions.tsv")
    expected = pd.read_csv(folder / "predictions.tsv", sep="\t")
    pd.testing.assert_frame_equal(found[expected.columns], expected, rtol=1e-9)
