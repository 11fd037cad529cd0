"""New patients' features are made with a model's settings and references."""

import json
from dataclasses import replace

import pytest
from support import DATA

from evocast.data.model_file import ModelFile
from evocast.data.provenance import COHORT_FILES, is_reference
from evocast.errors import InputError
from evocast.formats.results.models import read_model
from evocast.models.model import Model
from evocast.toolkit.declaration import FILE_KINDS, LIKE
from evocast.toolkit.registry import load_tool, tool_names
from evocast.toolkit.reuse import reused_arguments

TOOLS = [tool for tool in map(load_tool, tool_names()) if LIKE in tool.parameters]
IMPORTED = {name: DATA / f"imported/{name}.{end}" for name, end in (("mutations", "maf"), ("samples", "tsv"))}


def saved(tmp_path, tool, **checksums):
    inputs = [{"input": name, "file": "then.tsv", "sha256": checksum} for name, checksum in checksums.items()]
    steps = [{"tool": tool, "parameters": {}, "inputs": inputs, "details": {}}]
    Model(ModelFile("survival", "lasso", {"terms": []}, [], steps)).save(tmp_path / "model.json")
    return tmp_path / "model.json"


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.name)
def test_every_file_input_is_checked_unless_it_is_a_cohorts_own(tmp_path, tool):
    for each in tool.parameters:
        if each.kind not in FILE_KINDS:
            continue
        for then, now in (({each.name: "a"}, {each.name: "b"}), ({each.name: "a"}, {}), ({}, {each.name: "b"})):
            model = saved(tmp_path, tool.name, **then)
            if is_reference(tool.name, each.name):
                with pytest.raises(InputError, match=each.flag):
                    reused_arguments(tool, {}, now, model)
            else:
                reused_arguments(tool, {}, now, model)


def test_the_list_of_a_cohorts_own_files_is_current():
    names = {each.name for tool in TOOLS for each in tool.parameters if each.kind in FILE_KINDS}
    assert names >= COHORT_FILES
    assert all(is_reference("driver-features", name) for name in ("genes", "drivers", "added_tomorrow"))


def test_a_step_that_training_skipped_takes_no_reference(tmp_path):
    with pytest.raises(InputError, match="trained without --alignments"):
        reused_arguments(load_tool("conservation"), {}, {"alignments": "a"}, saved(tmp_path, "filter-quality"))


def test_predict_compares_the_steps_and_claims_only_that(run, refused, file):
    features = run("driver-features", **IMPORTED)
    blocks = {"clinical": DATA / "clinical/features.tsv", "drivers": features / "features.tsv"}
    steps = [features / "summary.json"]
    model = run("fit-survival", outcome=DATA / "clinical/outcome.tsv", features=blocks, steps=steps, repeats=1)
    given = {"model": model / "model.json", "features": blocks}
    assert "same settings" in run("predict", **given, steps=steps).summary["methods"]["text"]
    assert "same settings" not in run("predict", **given).summary["methods"]["text"]
    other = run("driver-features", **IMPORTED, genes=DATA / "genes.tsv")
    assert "--genes in training" in refused("predict", **given, steps=[other / "summary.json"])

    trained = read_model(model / "model.json")
    trained = replace(trained, steps=[trained.steps[0] | {"parameters": {"limit": 1}}])
    given["model"] = file(json.dumps(trained.to_json()).encode())
    now = features.summary | {"parameters": {"limit": 2}, "settings": ["limit"]}
    assert "--limit 1 in training, and 2 here" in refused("predict", **given, steps=[file(json.dumps(now).encode())])
