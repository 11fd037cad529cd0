"""Draws each workflow from cwltool's graph of it. Run `python -m evocast.generate.diagram`; it needs Graphviz."""

import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

import networkx as nx
import pydot

from evocast.generate.workflows import WITH_SHARDS, condition_of, is_workflow, load_workflow, workflow_names
from evocast.generate.yaml_text import read_yaml

_FONT = {"fontname": "Helvetica", "fontsize": "12"}


def draw(path: Path) -> None:
    """Write `diagram.svg` beside the workflow. A subworkflow is a frame around its own steps."""
    picture = pydot.Dot("workflow", compound="true", ranksep="0.45")
    picture.set_node_defaults(shape="box", style='"rounded,filled"', color="#0072b2", fillcolor="#eef4f9", **_FONT)
    picture.set_edge_defaults(color="#6b6b6b")
    _add_steps(picture, path)
    picture.write(str(path.with_name("diagram.svg")), format="svg")


def _steps(path: Path) -> dict[str, Any]:
    """Without those that only do another step's work in shards."""
    return {name: step for name, step in read_yaml(path)["steps"].items() if condition_of(step) != WITH_SHARDS}


@cache
def _graph(path: Path) -> nx.DiGraph:
    """The steps alone, without the edges that a longer path implies."""
    command = [str(Path(sys.executable).with_name("cwltool")), "--quiet", "--print-dot", str(path)]
    (dot,) = pydot.graph_from_dot_data(subprocess.check_output(command, text=True))
    return nx.transitive_reduction(nx.DiGraph(nx.nx_pydot.from_pydot(dot).subgraph(_steps(path))))


def _add_steps(parent: pydot.Graph, path: Path) -> tuple[str, str]:
    """Returns the nodes that an edge into the workflow, and an edge out of it, are aimed at."""
    graph, ends, frames = _graph(path), {}, {}
    for name, step in _steps(path).items():
        run = (path.parent / step["run"]).resolve()
        if is_workflow(run):
            frame = pydot.Cluster(name, label=read_yaml(run)["label"], labeljust="l", color="#b0b0b0", **_FONT)
            ends[name], frames[name] = _add_steps(frame, run), frame.get_name()
            parent.add_subgraph(frame)
        else:
            ends[name] = name, name
            parent.add_node(pydot.Node(name, label=read_yaml(run)["label"]))
    for start, end in sorted(graph.edges):
        parent.add_edge(
            pydot.Edge(ends[start][1], ends[end][0], ltail=frames.get(start, ""), lhead=frames.get(end, ""))
        )
    generations = list(map(sorted, nx.topological_generations(graph)))
    return ends[generations[0][0]][0], ends[generations[-1][0]][1]


if __name__ == "__main__":
    for name in workflow_names():
        draw(load_workflow(name).path)
