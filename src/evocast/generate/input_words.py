"""Copies the label and help of each input of a workflow from the first tool that it feeds."""

import json
import re
from pathlib import Path

from evocast.generate.flattening import FromInput, flatten
from evocast.toolkit.declaration import Option

# An input on one line. One that is written over several lines keeps the words that it has.
_INPUT = re.compile(r"^  (\w+): \{(type: .*?), label: .*\}$", re.MULTILINE)


def with_input_words(path: Path, text: str) -> str:
    """`text` is that of the workflow at `path`."""
    options: dict[str, Option] = {}
    for step in flatten(path).steps.values():
        for parameter in step.tool.parameters:
            for source in step.inputs.get(parameter.name, ()):
                if isinstance(source, FromInput):
                    options.setdefault(source.name, parameter.option)

    def worded(line: re.Match[str]) -> str:
        if line[1] not in options:
            return line[0]
        option = options[line[1]]
        choices = f"One of {', '.join(option.choices)}." if option.choices else ""
        words = {"label": option.label, "doc": f"{option.help} {choices}".strip()}
        fields = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in words.items() if value]
        return f"  {line[1]}: {{{', '.join([line[2], *fields])}}}"

    inputs, mark, rest = text.partition("\nsteps:\n")
    return _INPUT.sub(worded, inputs) + mark + rest
