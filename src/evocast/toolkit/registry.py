"""Finds the tools: every public module of `evocast.tools` is one."""

import importlib
import re
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evocast.toolkit.declaration import Tool

_FOLDER = Path(__file__).parents[1] / "tools"


def tool_names() -> list[str]:
    return sorted(path.stem.replace("_", "-") for path in _FOLDER.glob("[a-z]*.py"))


def tool_summary(name: str) -> str:
    """The module's one-line docstring, read without paying for the tool's imports."""
    return _source(name).partition("\n")[0].strip('"')


def tool_overview() -> str:
    """Every tool with its summary, in the sections of Galaxy's panel. No tool is imported."""
    from evocast.toolkit.declaration import Section

    sections = {name: Section[re.findall(r"\bSection\.(\w+)", _source(name))[0]] for name in tool_names()}
    width, lines = max(map(len, sections)) + 2, []
    for section in Section:
        lines += ["", f"{section.label.capitalize()}:"]
        lines += [f"  {name:<{width}}{tool_summary(name)}" for name in sections if sections[name] is section]
    return "\n".join(lines)


def _source(name: str) -> str:
    return (_FOLDER / f"{name.replace('-', '_')}.py").read_text(encoding="utf-8")


def load_tool(name: str) -> "Tool":
    identifier = name.replace("-", "_")
    return getattr(importlib.import_module(f"evocast.tools.{identifier}"), identifier)
