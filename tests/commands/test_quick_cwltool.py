"""`evocast run` gives cwltool a quicker parser, which must read every document as cwltool's own does."""

import json
from importlib.resources import files
from pathlib import Path

import pytest
from schema_salad.utils import yaml_no_ts

from evocast import BUNDLE
from evocast.commands.quick_cwltool import CompiledYaml


def read_both(path):
    with path.open(encoding="utf-8") as text:
        ours = list(CompiledYaml().load_all(text))
    return (json.dumps(each, sort_keys=True) for each in (ours, list(yaml_no_ts().load_all(path.read_text("utf-8")))))


@pytest.mark.parametrize(
    ("folder", "pattern"),
    [(BUNDLE / "tools", "*.cwl"), (BUNDLE / "workflows", "*.cwl"), (files("cwltool") / "schemas/v1.2", "[CPW]*.yml")],
    ids=["tools", "workflows", "schemas"],
)
def test_descriptors_are_read_alike(folder, pattern):
    paths = list(Path(folder).resolve().rglob(pattern))
    assert len(paths) > 2
    for path in paths:
        ours, theirs = read_both(path)
        assert ours == theirs, path


def test_a_users_settings_keep_their_types(tmp_path):
    (path := tmp_path / "job.json").write_text(json.dumps({"rate": 1e-05, "names": ["no", "010", "é"], "none": None}))
    ours, theirs = read_both(path)
    assert ours == theirs == json.dumps([json.loads(path.read_text())], sort_keys=True)
