"""The manual's commands are accepted as written, its Python runs, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from conftest import DATA, ROOT

from evocast.errors import InputError
from evocast.wrappers.arguments import parse_arguments
from evocast.wrappers.job import QUIET
from evocast.wrappers.registry import load_tool, tool_names
from evocast.wrappers.runner import CONTAINER, PROVENANCE
from evocast.wrappers.workflows import load_workflow

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("workflows/*/README.md")])


def blocks(page, language):
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text(), re.DOTALL | re.MULTILINE)


def commands():
    for page in PAGES:
        for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
            words = shlex.split(line, comments=True)
            if "evocast" in words and (words := words[words.index("evocast") + 1 :])[0] in ("run", *tool_names()):
                yield pytest.param(words, id=f"{page.relative_to(ROOT)} {' '.join(words[:2])}")


@pytest.mark.parametrize("words", list(commands()))
def test_a_command_has_the_flags_that_its_tool_takes(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if words[0] == "run":
        parameters, flags = [*load_workflow(words[1]).parameters, CONTAINER, PROVENANCE], words[2:]
    else:
        parameters, flags = [*load_tool(words[0]).parameters, QUIET], words[1:]
    while True:
        try:
            given, _ = parse_arguments(words[0], "", parameters, flags)
            break
        except InputError as error:
            if not (absent := re.search(r": ([^/]\S*) does not exist", str(error))):
                raise
            Path(absent[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(absent[1]).touch(exist_ok=False)
    assert len(given) == len({word.partition("=")[0] for word in flags if word.startswith("--")}) - 1


def test_the_python_example_prints_what_the_page_says(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "test-data").symlink_to(DATA)
    page = ROOT / "docs/python.md"
    exec("".join(blocks(page, "python")), {})
    assert capsys.readouterr().out.split() == "".join(blocks(page, "text")).split()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles], anchor
