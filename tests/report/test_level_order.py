"""The order of a covariate's levels in the table of patient characteristics."""

import pandas as pd
import pytest

from evocast.formats.results.reading import Steps
from evocast.inference.characteristics import characteristics
from evocast.report.sections.characteristics import patient_characteristics


@pytest.mark.parametrize("levels", [[6, 9, 10], [-1, 0, 1], ["1", "1a", "2"], ["arm 2", "Arm 10", "other"]])
def test_levels_are_listed_in_their_natural_order(levels):
    table = characteristics({"clinical": pd.DataFrame({"score": levels[::-1]})}).assign(cohort="")
    rows = patient_characteristics.write(table, Steps())[-1].rows
    assert [row[0].strip() for row in rows[-3:]] == list(map(str, levels))
