"""A workflow's tests for cwltest and for Planemo, from its `job.yml` and the files in its `expected` folder."""

import hashlib
from pathlib import Path
from typing import Any

from evocast.generate.flattening import FromStep, flatten
from evocast.generate.workflow_forms import Presentation, expected_file
from evocast.generate.workflows import Workflow
from evocast.generate.yaml_text import as_yaml, read_yaml


def cwl_workflow_test(workflow: Workflow) -> str:
    def expectation(source: Any) -> Any:
        if not isinstance(source, FromStep) or not (path := expected_file(workflow, source)).exists():
            return "Any"
        file = {"class": "File", "checksum": "sha1$" + hashlib.sha1(path.read_bytes()).hexdigest()}
        return {"name": "Any", "file": file} if source.named else file

    outputs = {}
    for name, sources in flatten(workflow.path).outputs.items():
        expected = list(map(expectation, sources))
        outputs[name] = "Any" if all(each == "Any" for each in expected) else expected if sources[1:] else expected[0]
    test = {"id": workflow.path.stem, "doc": "Gives the expected numbers", "tool": workflow.path.name, "job": "job.yml"}
    return as_yaml([test | {"output": outputs}])


def galaxy_workflow_test(presentation: Presentation) -> str:
    """The CWL test's job, and its expected files."""
    job = {}
    for name, value in read_yaml(presentation.path.with_name("job.yml")).items():
        if name == "shards":
            continue
        if name not in presentation.fields:
            raise ValueError(f"workflows/galaxy.yml: {presentation.path.stem} has no field for the {name} of job.yml")
        if name in presentation.collections:
            elements = [file | {"identifier": Path(file["path"]).name} for file in value]
            value = {"class": "Collection", "collection_type": "list", "elements": elements}
        job[presentation.fields[name].option.label] = value[0] if isinstance(value, list) else value
    expected = {
        result.label: {"file": f"expected/{path.name}", "compare": "diff", "lines_diff": 0}
        for source, result in presentation.results.items()
        if (path := expected_file(presentation.workflow, source)).exists()
    }
    return as_yaml([{"doc": "The same numbers as under CWL", "job": job, "outputs": expected}])
