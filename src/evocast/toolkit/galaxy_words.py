"""Galaxy shows labels where the command line has flags, commands and file names. This turns the one into the other."""

import re
import xml.etree.ElementTree as ET
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePath

from evocast import BUNDLE

ADVANCED = "Advanced options"
# Messages put a user's values in quotes. An apostrophe follows a letter, so it opens none.
_QUOTED = r"""(?<!\w)'(?:[^'\\\n]|\\.)*'(?!\w)|(?<!\w)"(?:[^"\\\n]|\\.)*"(?!\w)"""
_FILE = r"(?<![\w/.-])\w+\.(?:tsv|maf|bedpe|json|zip|nwk|png|pdf)\b"
# What follows a flag is its value if no sentence would go on so: a number, ROLE=NAME, or a list of names.
_VALUE = r"(?=\d|\w+=|\w+[_,]\w)"


@dataclass(frozen=True)
class ToolLabels:
    """What Galaxy calls a tool, its fields (by flag) and its outputs (by file name)."""

    label: str
    fields: Mapping[str, str]
    outputs: Mapping[str, str]
    advanced: frozenset[str] = frozenset()  # the flags whose fields are folded away


@dataclass(frozen=True)
class GalaxyWords:
    """The labels of every tool, by its name."""

    tools: Mapping[str, ToolLabels]

    @classmethod
    def of_wrappers(cls) -> "GalaxyWords":
        """Read from the generated wrappers, since a tool's image lacks the libraries that other tools import."""
        tools = {}
        for path in sorted(BUNDLE.glob("tools/*/*.xml")):
            root = ET.parse(path).getroot()
            tools[path.stem] = ToolLabels(
                root.attrib["name"],
                {field.attrib["argument"]: field.attrib["label"] for field in root.iterfind(".//param[@argument]")},
                {
                    PurePath(data.attrib["from_work_dir"]).name: data.attrib["label"].partition(" (${")[0]
                    for data in root.iterfind("outputs/data")
                },
                frozenset(
                    field.get("argument", "") for field in root.iterfind("inputs/section[@name='advanced']//param")
                ),
            )
        return cls(tools)

    def translate(self, text: str, tool: str, users_own: Iterable[str] = ()) -> str:
        """A message or help text of a tool, in Galaxy's words.

        Parameters
        ----------
        text : as it is written for the command line.
        tool : the name of the tool that the text belongs to.
        users_own : texts that came from the user. These, and anything in quotes, are left as they are.
        """
        own = [rf"(?<![\w-]){re.escape(each)}(?![\w-])" for each in sorted(users_own, key=len, reverse=True) if each]
        names = "|".join(sorted(self.tools, key=len, reverse=True))
        compound = "|".join(name for name in names.split("|") if "-" in name)
        patterns = [
            f"(?P<kept>{'|'.join([_QUOTED, *own])})",
            rf"(?P<file>{_FILE})(?:(?P<link> of | that )(?P<writer>{names})(?![\w-]))?",
            rf"(?<![\w-])(?P<flag>--[a-z][a-z-]*)(?P<value> {_VALUE})?",
            # A name of one word, such as "conservation", is a tool's only where a tool is expected.
            rf"(?<![\w/-])(?P<tool>{compound}|(?:(?<=[Rr]un )|(?<=as from ))(?:{names}))(?![\w-])",
        ]
        # A flag or a file may be another tool's: by preference of one that the text names, or else of an import.
        named = [name for name in re.findall(r"[\w-]+", text) if "-" in name and name in self.tools]
        owners = [tool, *named, "import-cohort", "import-clinical", *self.tools]

        def reworded(found: re.Match[str]) -> str:
            if found["file"]:
                return self._output(found["file"], found["link"], found["writer"], owners)
            if found["flag"]:
                return self._field(found["flag"], bool(found["value"]), owners) or found[0]
            return found["kept"] or f'"{self.tools[found["tool"]].label}"'

        return re.sub("|".join(patterns), reworded, text)

    def _output(self, file: str, link: str | None, writer: str | None, owners: list[str]) -> str:
        writers = [self.tools[name] for name in ([writer] if writer else owners)]
        label = next((f'"{each.outputs[file]}"' for each in writers if file in each.outputs), file)
        if not writer:
            return label
        return f'{label}{" from " if link == " of " else link}"{writers[0].label}"'

    def _field(self, flag: str, has_value: bool, owners: list[str]) -> str | None:
        name = next((name for name in owners if flag in self.tools[name].fields), None)
        if name is None:
            return None
        owner, places = self.tools[name], []
        if name != owners[0]:
            places.append(f'in "{owner.label}"')
        if flag in owner.advanced:
            places.append(f"under {ADVANCED}")
        field = f'"{owner.fields[flag]}"' + (f" ({', '.join(places)})" if places else "")
        return f"{field} set to " if has_value else field
