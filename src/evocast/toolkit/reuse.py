"""Runs a step as it ran for a saved model: with the same settings, and only with the same references."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evocast.data.model_file import ModelFile
from evocast.data.provenance import feature_steps, other_references
from evocast.errors import InputError, flag_of
from evocast.formats.results.models import read_model
from evocast.toolkit.declaration import FILE_KINDS, OPTIONAL, Kind, Tool

# How a step behaved for a model that was trained before it had these options.
_BEFORE_THE_OPTION = {"cluster-clones": {"one_sample": True}}


def reused_arguments(
    tool: Tool, arguments: Mapping[str, Any], checksums: Mapping[str, str], path: Path
) -> dict[str, Any]:
    """The model's settings replace the given ones, except those that describe the data.

    An option that the model does not know takes its default, and a setting that the tool no longer has is dropped.
    """
    model = read_model(path)
    step = model.step(tool.name)
    if step is not None or _was_left_out(tool, model):
        _check_references(tool, model, checksums)
    if step is None:
        return dict(arguments)
    reused, settings = dict(arguments), _BEFORE_THE_OPTION.get(tool.name, {}) | step["parameters"]
    for parameter in tool.parameters:
        name = parameter.name
        if parameter.kind not in FILE_KINDS and not parameter.option.of_data and parameter is not OPTIONAL:
            value = settings.get(name, parameter.default)
            if name in settings and value and parameter.option.choices and value not in parameter.option.choices:
                raise InputError(
                    f"{path} was trained with {parameter.flag} {value}, which is no longer offered. Train it again."
                )
            reused[name] = tuple(value) if parameter.kind is Kind.NAMES else value
    return reused


def _was_left_out(tool: Tool, model: ModelFile) -> bool:
    """Whether a step that the model has no record of did not run, as when a workflow had no input for it.

    A model that was fitted by hand may instead lack the record of a step that did run.
    """
    blocks = {term["block"] for term in model.content["terms"]}
    return bool(feature_steps(model)) and blocks.isdisjoint({tool.name, *(output.block for output in tool.results)})


def _check_references(tool: Tool, model: ModelFile, checksums: Mapping[str, str]) -> None:
    for name, then in other_references(model, tool.name, checksums):
        flag = flag_of(name.partition(":")[0])
        if then is None:
            raise InputError(f"The model was trained without {flag}, which would change its features. Leave it out.")
        raise InputError(f"The model was trained with {then} as {flag}. Give the same here.")
