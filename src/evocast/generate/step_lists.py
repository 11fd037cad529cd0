"""The lists that a subworkflow hands on, gathered from its steps, so that adding a tool takes one step."""

from pathlib import Path

from evocast.generate.yaml_text import GENERATED, read_yaml

_MARK = f"  # From here on: {GENERATED}\n"
_RECORDS = "{type: array, items: {type: record, fields: {name: string, file: File}}}"
_LISTS = {
    "blocks": ("Blocks of features", _RECORDS),
    "results": ("Results for a report", '"File[]"'),
    "summaries": ("Settings and checksums of each step", '"File[]"'),
    "folders": ("One folder per step", '"Directory[]"'),
}
# The list that each output of a tool joins. A subworkflow's own lists join those of the same name.
_JOINS = {"named_features_tsv": "blocks", "for_report": "results", "summary_json": "summaries", "folder": "folders"}


def has_step_lists(path: Path) -> bool:
    return _MARK in path.read_text(encoding="utf-8")


def with_step_lists(path: Path) -> str:
    """The workflow's text, with each output that its steps name under `out` in the list where it belongs."""
    # What a scattered step gives is handed on by the step that merges its shards.
    lines, steps = [], [(name, step) for name, step in read_yaml(path)["steps"].items() if "scatter" not in step]
    for name, (label, kind) in _LISTS.items():
        sources = [f"{step}/{key}" for step, entry in steps for key in entry["out"] if _JOINS.get(key, key) == name]
        if sources:
            lines += [f"  {name}:", f"    label: {label}", f"    type: {kind}", "    linkMerge: merge_flattened"]
            if any("when" in entry for _, entry in steps):
                lines.append("    pickValue: all_non_null")
            lines += ["    outputSource:", *(f"      - {source}" for source in sources)]
    return path.read_text(encoding="utf-8").partition(_MARK)[0] + _MARK + "\n".join(lines) + "\n"
