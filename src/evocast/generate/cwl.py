"""A tool's CWL descriptor: v1.2, with no JavaScript and no remote schemas."""

from typing import Any

from evocast import __version__
from evocast.generate.yaml_text import as_yaml
from evocast.toolkit.declaration import REPEATED_KINDS, Kind, Output, Parameter, Tool

TYPES = {
    Kind.FILE: "File",
    Kind.FILES: "File",
    Kind.TEXT: "string",
    Kind.TEXTS: "string",
    Kind.NAMES: "string",
    Kind.INTEGER: "int",
    Kind.NUMBER: "double",
    Kind.SWITCH: "boolean",
}
_FOLDER = "$(inputs.outdir)"
_FORMATS = {
    "tabular": "edam:format_3475",
    "json": "edam:format_3464",
    "html": "edam:format_2331",
    "pdf": "edam:format_3508",
    "newick": "edam:format_1910",
    "fasta": "edam:format_1929",
    "svg": "edam:format_3604",
    "png": "edam:format_3603",
    "zip": "edam:format_3987",
}


def cwl_descriptor(tool: Tool) -> str:
    inputs = {parameter.name: _input(parameter) for parameter in tool.parameters}
    outputs: dict[str, Any] = {}
    for output in tool.outputs:
        outputs |= _outputs(output)
        if output.block:
            inputs["block"] = {"label": "Name of the block of features", "type": "string", "default": output.block}
    reported = [f"{_FOLDER}/{output.file}" for output in tool.reported]
    outputs["for_report"] = {"label": "Results to report", "type": "File[]", "outputBinding": {"glob": reported}}
    outputs["folder"] = {"label": "All outputs", "type": "Directory", "outputBinding": {"glob": _FOLDER}}
    binding = {"prefix": "--outdir=", "separate": False}
    inputs["outdir"] = {
        "label": "Name of the output folder",
        "type": "string",
        "default": tool.name,
        "inputBinding": binding,
    }
    threaded = any(parameter.name == "threads" for parameter in tool.parameters)
    document = {
        "cwlVersion": "v1.2",
        "class": "CommandLineTool",
        "label": tool.label,
        "doc": f"{tool.summary}\n\n{tool.help}\n",
        "$namespaces": {"edam": "http://edamontology.org/"},
        "hints": {
            "DockerRequirement": {"dockerPull": tool.image},
            "SoftwareRequirement": {"packages": {"evocast": {"version": [__version__]}}},
            "ResourceRequirement": {"coresMin": "$(inputs.threads)" if threaded else 1, "ramMin": tool.memory},
        },
        "baseCommand": ["evocast", tool.name],
        "inputs": inputs,
        "outputs": outputs,
    }
    return as_yaml(document)


def _input(parameter: Parameter) -> dict[str, Any]:
    entry: dict[str, Any] = {"label": parameter.option.label}
    choices = "; ".join(f"{value}: {label}" for value, label in parameter.option.choices.items())
    if doc := f"{parameter.option.help} {choices}".strip():
        entry["doc"] = doc
    # "--flag=value" keeps a value that starts with a dash from being read as a flag.
    binding: dict[str, Any] = {"prefix": f"{parameter.flag}=", "separate": False}
    kind: Any = TYPES.get(parameter.kind)
    if parameter.kind is Kind.NAMED_FILES:
        # cwltool stops at a list of records that is optional, so the items of such a list are left untyped.
        kind = {"type": "record", "fields": {"name": "string", "file": "File"}} if parameter.required else "Any"
        entry["doc"] = f"{doc} Each item is a record of a name and a file.".strip()
        binding["valueFrom"] = "$(self.name)=$(self.file.path)"
    if parameter.kind in REPEATED_KINDS:
        kind, binding = {"type": "array", "items": kind, "inputBinding": binding}, {}
    if parameter.kind is Kind.SWITCH:
        binding = {"prefix": parameter.flag}
    if parameter.required or parameter.written_default is not None:
        entry["type"] = kind
    else:
        entry["type"] = f"{kind}?" if isinstance(kind, str) else ["null", kind]
    if parameter.written_default is not None:
        entry["default"] = parameter.written_default
    return entry | {"inputBinding": binding}


def _outputs(output: Output) -> dict[str, Any]:
    """The file and, since a workflow cannot build a NAME=FILE pair, the same file in a record with a name."""

    def found() -> dict[str, Any]:
        kind = "File[]" if output.many else "File?" if output.only_for else "File"
        return {"type": kind, "outputBinding": {"glob": f"{_FOLDER}/{output.file}"}}

    expression = "$(inputs.block)" if output.block else f"{_FOLDER}.{output.file}"
    fields = {"name": {"type": "string", "outputBinding": {"outputEval": expression}}, "file": found()}
    plain = {output.name: {"label": output.label, "format": _FORMATS[output.datatype], **found()}}
    return plain if output.many else plain | {f"named_{output.name}": {"type": {"type": "record", "fields": fields}}}
