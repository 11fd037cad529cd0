"""cwltool's own command, as `evocast run` starts it. It begins a second sooner."""

import gc
import json
import os
import sys
from collections.abc import Iterator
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


def main() -> None:
    gc.set_threshold(200_000)  # see `prepare_process`
    import cwltool.main
    from schema_salad import ref_resolver

    vars(ref_resolver)["yaml_no_ts"] = CompiledYaml
    code = cwltool.main.run(sys.argv[1:])
    sys.stdout.flush()
    os._exit(code)  # freeing the documents one by one would only keep the user waiting


if __name__ == "__main__":
    main()
