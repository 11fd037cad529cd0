"""Builds an image for each tool, or one for the whole suite, from the lock file, and converts them for Apptainer.

Run: uv run python containers/build.py [suite | TOOL ...]
EVOCAST_REGISTRY sets the first part of each image's name; the default is localhost.
"""

import argparse
import ast
import shutil
import subprocess
import tempfile
import tomllib
from functools import cache
from pathlib import Path

from evocast.toolkit.declaration import image_name
from evocast.toolkit.registry import tool_names

ROOT = Path(__file__).resolve().parents[1]
GROUPS = set(tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"]) - {"dev", "tables"}
SUITE = "suite"
# Packages whose modules are found and imported at run time.
DISCOVERED = {"evocast.report.sections", *(f"evocast.models.{kind}" for kind in ("survival", "classify", "recurrence"))}


def output(*command: object) -> str:
    return subprocess.run(
        list(map(str, command)), cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True
    ).stdout.strip()


def executed_nodes(path: Path) -> list[ast.AST]:
    """A module's syntax tree, without the imports that only its type annotations need."""
    statements = ast.parse(path.read_text(encoding="utf-8")).body
    run = [each for each in statements if not (isinstance(each, ast.If) and ast.unparse(each.test) == "TYPE_CHECKING")]
    return [node for statement in run for node in ast.walk(statement)]


def libraries(tool: str) -> list[str]:
    """The groups named after a package that the tool imports, directly or through evocast's other modules."""
    found, pending = set(), [f"evocast.tools.{tool.replace('-', '_')}"]
    while pending:
        found.add(module := pending.pop())
        if module in DISCOVERED:
            files = (ROOT / "src" / module.replace(".", "/")).glob("*.py")
            pending += {f"{module}.{path.stem}" for path in files} - found
        if (path := ROOT / "src" / f"{module.replace('.', '/')}.py").is_file():
            for node in executed_nodes(path):
                if isinstance(node, ast.Import):
                    pending += {alias.name for alias in node.names} - found
                elif isinstance(node, ast.ImportFrom) and node.module:
                    pending += {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)} - found
    return sorted(GROUPS & {module.partition(".")[0] for module in found})


@cache
def pins(*groups: str) -> set[str]:
    """The requirements of these groups, or without any of all evocast, with their hashes."""
    flags = [f"--only-group={group}" for group in groups] or ["--no-default-groups"]
    text = output("uv", "export", "--quiet", "--locked", "--no-header", "--no-annotate", "--no-emit-project", *flags)
    return set(text.replace("\\\n", "").splitlines())


def install(folder: Path, requirements: set[str], target: list[str]) -> None:
    if not folder.exists():
        folder.mkdir()
        (listed := folder.with_suffix(".txt")).write_text("\n".join(sorted(requirements)))
        flags = ["--quiet", "--no-config", "--no-deps", "--only-binary=:all:", "--link-mode=copy", *target]
        flags.append("--no-binary=autograd-gamma")  # lifelines needs it; it is plain Python, but has no wheel
        output("uv", "pip", "install", *flags, "--target", folder, "--requirements", listed)


def sif_path(folder: Path, image: str) -> Path:
    """The name by which cwltool and Toil look for an image."""
    return folder.resolve() / (image.replace("_", "___").replace("/", "_s_") + ".sif")


def convert(engine: str, image: str, folder: Path, scratch: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    sif = sif_path(folder, image)
    sif.unlink(missing_ok=True)  # it may be a link to the suite's
    quiet = ["--quiet"] if engine == "podman" else []
    output(engine, "save", *quiet, "-o", scratch / "image.tar", image)
    packing = "--mksquashfs-args=-comp zstd -Xcompression-level 1"  # several times quicker than the default
    output("apptainer", "--silent", "build", packing, sif, f"docker-archive:{scratch / 'image.tar'}")
    (scratch / "image.tar").unlink()
    return sif


def link_tools(suite: Path) -> None:
    """Let the suite's file stand for each tool that has none of its own, so that any runner finds it."""
    for tool in tool_names():
        if not (link := sif_path(suite.parent, image_name(tool))).exists():
            link.symlink_to(suite.name)


def build(engine: str, base: str, tool: str, context: Path, target: list[str]) -> str:
    """Build the image of a tool or of the suite, and return its name."""
    if tool == SUITE:
        folder, needed, examples = "everything", pins(), tool_names()
    else:
        folder = "-".join(["with", *libraries(tool)]).lower()
        needed, examples = pins("tables", *libraries(tool)), [tool]
    install(context / folder, needed - pins("tables"), target)
    values = {"BASE_IMAGE": base, "LIBRARIES": folder, "TITLE": f"evocast-{tool}", "TOOLS": " ".join(examples)}
    flags = [f"--build-arg={key}={value}" for key, value in values.items()]
    image = image_name(tool)
    output(engine, "build", "--quiet", "--network=none", *flags, "-f", "containers/Dockerfile", "-t", image, context)
    return image


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tools", nargs="*", metavar="TOOL", help=f"or {SUITE}; by default, every tool")
    parser.add_argument(
        "--engine", choices=["docker", "podman"], default="podman" if shutil.which("podman") else "docker"
    )
    parser.add_argument(
        "--base", default="docker.io/library/python:3.12-slim", help="an image with Python 3.11 to 3.13"
    )
    parser.add_argument("--apptainer", type=Path, metavar="DIR", help="also write each image to this folder as SIF")
    arguments = parser.parse_args()
    if unknown := set(arguments.tools) - {SUITE, *tool_names()}:
        parser.error(f"no tool is named {', '.join(unknown)}")

    engine = arguments.engine
    probe = "import platform; print(platform.python_version(), platform.machine())"
    version, machine = output(engine, "run", "--rm", "--network=none", arguments.base, "python3", "-c", probe).split()
    target = [f"--python-version={version}", f"--python-platform={machine}-manylinux_2_28"]
    with tempfile.TemporaryDirectory() as name:
        scratch, context = Path(name), Path(name, "context")
        context.mkdir()
        shutil.copy(ROOT / "containers" / "launcher", context)
        output("uv", "build", "--quiet", "--wheel", "--out-dir", scratch)
        install(context / "evocast", {str(next(scratch.glob("*.whl")))}, target)
        install(context / "tables", pins("tables"), target)
        for tool in sorted(arguments.tools or tool_names(), key=libraries):
            image = build(engine, arguments.base, tool, context, target)
            sizes = [int(output(engine, "image", "inspect", "--format={{.Size}}", image))]
            if arguments.apptainer:
                sif = convert(engine, image, arguments.apptainer, scratch)
                sizes.append(sif.stat().st_size)
                if tool == SUITE:
                    link_tools(sif)
            print(image, *(f"{size / 1e6:.0f} MB" for size in sizes), *libraries(tool), sep="\t", flush=True)


if __name__ == "__main__":
    main()
