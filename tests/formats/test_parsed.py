import shutil

import pandas as pd
import pytest
from support import DATA

from evocast.formats.cohort.canonical import DETAILS, read_imported
from evocast.formats.tables import parsed
from evocast.formats.variants.maf import read_maf

FILES = [DATA / "imported" / name for name in ("mutations.maf", "samples.tsv", "segments.tsv")]


@pytest.fixture
def shared(tmp_path, monkeypatch):
    (folder := tmp_path / "parsed").mkdir()
    monkeypatch.setenv(parsed.FOLDER, str(folder))
    return folder


def test_a_shared_table_equals_a_parsed_one_whichever_columns_came_first(shared, monkeypatch):
    wanted = [(), ["context"], DETAILS]
    found = [read_imported(*FILES, details=details)[0] for details in wanted]
    assert len(list(shared.iterdir())) == 2
    monkeypatch.delenv(parsed.FOLDER)
    for details, cohort in zip(wanted, found, strict=True):
        alone = read_imported(*FILES, details=details)[0]
        pd.testing.assert_frame_equal(cohort.calls, alone.calls)
        pd.testing.assert_frame_equal(cohort.segments, alone.segments)


def test_a_file_that_changes_is_parsed_again(shared, tmp_path):
    path = shutil.copy(FILES[0], tmp_path / "mutations.maf")
    before = parsed.parsed_once(read_maf, path)
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:11]))
    assert len(parsed.parsed_once(read_maf, path)) == 10 < len(before)
