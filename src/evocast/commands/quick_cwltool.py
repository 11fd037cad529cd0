"""cwltool's own command, as `evocast run` starts it. It begins a second sooner, and with the clinical table."""

import gc
import json
import os
import sys
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any, TextIO

import yaml


class CompiledYaml:
    """Reads documents with libyaml, in place of cwltool's parser, which is written in Python to keep line numbers.

    libyaml reads YAML 1.1, in which `1e-05` is text. A test shows that no descriptor of ours is read differently.
    """

    def load_all(self, text: TextIO) -> Iterator[Any]:
        from schema_salad.sourceline import cmap

        documents = [json.load(text)] if text.name.endswith(".json") else yaml.load_all(text, yaml.CSafeLoader)
        return (cmap(document, fn=text.name) for document in documents)


def clinical_first(steps: list[Any]) -> None:
    """cwltool would shuffle the steps. A mistyped column should not be found only after minutes of clustering."""
    steps.sort(key=lambda step: not step.id.endswith("import_clinical"))


def main() -> None:
    gc.set_threshold(200_000)  # see `prepare_process`
    import cwltool.main
    import cwltool.workflow
    from schema_salad import ref_resolver

    vars(ref_resolver)["yaml_no_ts"] = CompiledYaml
    vars(cwltool.workflow)["random"] = SimpleNamespace(shuffle=clinical_first)
    code = cwltool.main.run(sys.argv[1:])
    sys.stdout.flush()
    os._exit(code)  # freeing the documents one by one would only keep the user waiting


if __name__ == "__main__":
    main()
