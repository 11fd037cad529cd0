"""What holds for the Galaxy form of every workflow. The tests in platforms/ run them in a real Galaxy."""

import json
from collections import Counter

import pytest
from support import ROOT

from evocast.generate.workflows import workflow_names

WORKFLOWS = {path.stem: json.loads(path.read_text(encoding="utf-8")) for path in ROOT.glob("workflows/*/*.ga")}


def steps(name, of_tools):
    return [step for step in WORKFLOWS[name]["steps"].values() if (step["type"] == "tool") == of_tools]


def test_every_workflow_has_one():
    assert WORKFLOWS.keys() >= set(workflow_names())


@pytest.mark.parametrize("name", sorted(WORKFLOWS))
def test_a_form_is_short_and_explained_and_starts_with_a_required_file(name):
    fields = steps(name, of_tools=False)
    assert len(fields) <= 16 and all(field["annotation"].endswith(".") for field in fields)
    assert fields[0]["type"].startswith("data") and not json.loads(fields[0]["tool_state"])["optional"]
    assert len(WORKFLOWS[name]["annotation"]) <= 40 and "→" in WORKFLOWS[name]["annotation"]


@pytest.mark.parametrize("name", sorted(WORKFLOWS))
def test_every_field_reaches_a_step_and_few_results_are_visible(name):
    tools = steps(name, of_tools=True)
    links = [link for step in tools for link in step["input_connections"].values()]
    sources = {each["id"] for link in links for each in (link if isinstance(link, list) else [link])}
    assert sources >= {field["id"] for field in steps(name, of_tools=False)}
    visible = [
        output["name"]
        for step in tools
        for output in step["outputs"]
        if f"HideDatasetAction{output['name']}" not in step["post_job_actions"]
        and output["name"] != "summary_json"  # the wrappers hide these
        and output["type"] != "svg"
    ]
    assert 3 <= len(visible) <= 8


def test_no_two_results_have_the_same_name():
    names = Counter(
        action["action_arguments"]["newname"]
        for name in WORKFLOWS
        for step in steps(name, of_tools=True)
        for action in step["post_job_actions"].values()
        if action["action_type"] == "RenameDatasetAction"
    )
    assert [name for name, count in names.items() if count > 1] == []
