"""`evocast galaxy`: a Galaxy of your own, on this machine alone, with the suite and the demo data."""

import os
import secrets
import shlex
import signal
import socket
import sqlite3
import subprocess
import sys
import sysconfig
import time
import xml.etree.ElementTree as ET
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import bioblend
from bioblend.galaxy import GalaxyInstance

from evocast import BUNDLE
from evocast.commands import galaxy_metadata
from evocast.commands.galaxy_contents import USER, as_only_user, home_page, load_demo, load_workflows
from evocast.errors import InputError
from evocast.generate.galaxy import galaxy_id
from evocast.generate.galaxy_form import add
from evocast.generate.yaml_text import as_yaml
from evocast.parallel import default_threads
from evocast.toolkit.arguments import parse_arguments
from evocast.toolkit.declaration import Kind, Option, Parameter, Section
from evocast.toolkit.registry import load_tool, tool_names

_PACKAGES = ("galaxy==26.1.1", "galaxy-web-client==26.1.1")
_PORT = 8089
_START_SECONDS = 600
_POLL_SECONDS = 0.25  # Galaxy's default, a second, is lost at each step of a workflow
_CLUSTER_TOOLS = ("split-cohort", "merge-shards", "split-screen")  # they spread work over a cluster's machines
# With SQLite's defaults, uploads at the same moment on a busy machine lock the database until a restart.
_SQLITE_OPTIONS = "isolation_level=IMMEDIATE&timeout=120"
# Galaxy empties a job's environment, and without these the engine may not find its images.
_ENGINE_VARIABLES = ("CONTAINERS_CONF", "CONTAINERS_STORAGE_CONF", "DOCKER_HOST", "XDG_RUNTIME_DIR")
_PARAMETERS = [
    Parameter("port", Kind.INTEGER, Option("Port on 127.0.0.1", minimum=1024, maximum=65535), default=_PORT),
    Parameter(
        "container",
        Kind.TEXT,
        Option("Run each tool in its own image", choices={"docker": "Docker", "podman": "podman"}),
    ),
]
# Everything that would call another server, or install software, is off.
_SWITCHED_OFF = (
    *("enable_celery_tasks", "conda_auto_init", "conda_auto_install", "use_tool_dependencies"),
    *("enable_mulled_containers", "involucro_auto_init", "enable_tool_shed_check", "biotools_use_api"),
    *("enable_tool_recommendations", "tool_training_recommendations", "enable_old_display_applications"),
    "enable_help_forum_tool_panel_integration",
)


def galaxy_command(argv: Sequence[str]) -> int:
    description = (
        "Starts Galaxy on this machine, with evocast's tools, workflows and demo data. The first start downloads\n"
        "Galaxy (1.2 GB). It needs no login, so any user of this machine can use it while it runs."
    )
    given, home = parse_arguments("galaxy", description, _PARAMETERS, argv, outdir="evocast-galaxy")
    with local_galaxy(home, given.get("port", _PORT), given.get("container")) as (galaxy, _):
        demo = load_demo(galaxy, home / "demo")
        print(f"Galaxy is ready at {galaxy.base_url}")
        print(f"For the demo, open {galaxy.base_url}/histories/view?id={demo} and click 'Switch to this history'.")
        print(f"Ctrl-C stops it. Your histories stay in {home}.", flush=True)
        with suppress(KeyboardInterrupt):
            os.wait()
    return 0


@contextmanager
def local_galaxy(
    home: Path, port: int, container: str | None = None, install: Path | None = None
) -> Iterator[tuple[GalaxyInstance, GalaxyInstance]]:
    """A running Galaxy with the tools and workflows: connections to it as its user, and as its administrator.

    `install` holds Galaxy itself, by default inside `home`.
    """
    with socket.socket() as probe:
        if probe.connect_ex(("127.0.0.1", port)) == 0:
            raise InputError(f"Port {port} is in use. Choose another with --port.")
    home = home.absolute()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    python = installed_galaxy(install or home / "galaxy")
    url, key = f"http://127.0.0.1:{port}", secrets.token_hex(16)
    config = _configure(home, url, key, container)
    environment = os.environ | {"PATH": f"{python / 'bin'}{os.pathsep}{os.environ['PATH']}", "VIRTUAL_ENV": str(python)}
    for name in ("PYTHONDONTWRITEBYTECODE", "PYTHONPATH"):
        environment.pop(name, None)
    os.environ["no_proxy"] = "127.0.0.1"  # a proxy must not see the keys
    print("Starting Galaxy, which takes a minute or two.", file=sys.stderr)
    command = [str(python / "bin" / "galaxy-web"), "-c", str(config), "-b", f"127.0.0.1:{port}"]
    with (
        (home / "galaxy.log").open("w") as log,
        subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log, start_new_session=True) as server,
    ):
        try:
            admin = GalaxyInstance(url, key)
            _wait_until_up(admin, server, home / "galaxy.log")
            galaxy = as_only_user(admin)
            (home / "home.html").write_text(home_page(load_workflows(galaxy)), encoding="utf-8")
            yield galaxy, admin
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGTERM)
                with suppress(subprocess.TimeoutExpired):
                    server.wait(15)
                os.killpg(server.pid, signal.SIGKILL)


def installed_galaxy(folder: Path) -> Path:
    """Galaxy pins every dependency, so it gets an environment of its own."""
    marker = folder / "installed.txt"
    if not marker.exists() or marker.read_text() != " ".join(_PACKAGES):
        print(f"Installing Galaxy in {folder}.", file=sys.stderr)
        uv = os.environ.get("UV", "uv")
        subprocess.run(
            [uv, "venv", "--quiet", "--allow-existing", "--no-config", "--python", sys.executable, folder], check=True
        )
        subprocess.run([uv, "pip", "install", "--quiet", "--no-config", "--python", folder, *_PACKAGES], check=True)
        marker.write_text(" ".join(_PACKAGES))
    return folder.absolute()


def _configure(home: Path, url: str, key: str, container: str | None) -> Path:
    toolbox = ET.Element("toolbox")
    add(add(toolbox, "section", id="get_data", name="Get data"), "tool", file="data_source/upload.xml")
    for section in Section:
        panel = add(toolbox, "section", id=section.name.lower(), name=f"evocast: {section.label}")
        for name in (name for name in tool_names() if load_tool(name).section is section):
            add(panel, "tool", file=(BUNDLE / "tools" / name / f"{name}.xml").resolve(), hidden=name in _CLUSTER_TOOLS)
    files = {"tools.xml": ET.tostring(toolbox, "unicode"), "tool_sheds.xml": "<tool_sheds/>", "trs_servers.yml": "[]"}
    files["data_tables.xml"] = "<tables/>"  # the default tables are read from other servers
    files["html_allowed.txt"] = galaxy_id("report")  # its page has no scripts, and escapes users' text
    for name, text in files.items():
        (home / name).write_text(text)
    if not (secret := home / "id_secret").exists():
        secret.write_text(secrets.token_hex(16))

    settings = {
        "data_dir": str(home / "data"),
        "managed_config_dir": str(home / "data" / "config"),
        "database_connection": f"sqlite:///{home}/data/galaxy.sqlite?{_SQLITE_OPTIONS}",
        "amqp_internal_connection": f"sqlalchemy+sqlite:///{home}/data/control.sqlite?{_SQLITE_OPTIONS}",
        "galaxy_infrastructure_url": url,
        "tool_config_file": str(home / "tools.xml"),
        "tool_sheds_config_file": str(home / "tool_sheds.xml"),
        "trs_servers_config_file": str(home / "trs_servers.yml"),
        "tool_data_table_config_path": str(home / "data_tables.xml"),
        "static_welcome_html": str(home / "home.html"),
        "sanitize_allowlist_file": str(home / "html_allowed.txt"),
        "single_user": USER,
        "bootstrap_admin_api_key": key,
        "id_secret": secret.read_text(),
        "container_resolvers": [{"type": "explicit"}],
        "gtn_database_refresh_interval": 0,
        **dict.fromkeys(_SWITCHED_OFF, False),
        "log_level": "INFO",
        "job_handler_monitor_sleep": _POLL_SECONDS,
        "workflow_monitor_sleep": _POLL_SECONDS,
        "job_config": _job_config(home, container),
    }
    (home / "data" / "config").mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(home / "data" / "galaxy.sqlite")) as database:
        database.execute("pragma journal_mode=WAL")
    (home / "galaxy.yml").write_text(as_yaml({"galaxy": settings}))
    return home / "galaxy.yml"


def _job_config(home: Path, container: str | None) -> dict[str, Any]:
    """How jobs run: evocast's tools on this machine or in their images, and uploads in a queue of their own."""
    # After each job Galaxy runs `galaxy-set-metadata`, which takes six seconds to start, so jobs find a quick stand-in
    # under that name. Of evocast's environment, only its command is added: its Python must not hide Galaxy's.
    commands = {
        "galaxy-set-metadata": [sys.executable, "-I", "-S", galaxy_metadata.__file__],
        "evocast": [str(Path(sysconfig.get_path("scripts"), "evocast"))],
    }
    (home / "bin").mkdir(exist_ok=True)
    for name, words in commands.items():
        (script := home / "bin" / name).unlink(missing_ok=True)
        script.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
        script.chmod(0o755)
    variables = {"PATH": f"{home / 'bin'}:$PATH", "XDG_CACHE_HOME": str(home / "cache")}
    variables |= {name: os.environ[name] for name in _ENGINE_VARIABLES if name in os.environ}
    common = {
        "use_metadata_binary": True,
        "retry_metadata_internally": True,
        "env": [{"name": name, "value": value} for name, value in variables.items()],
    }
    cores = default_threads()
    tools = common | {"runner": "tools", "local_slots": cores}
    if container:
        arguments = "--pull=never --read-only --tmpfs /tmp"
        if container == "podman" and os.getuid():
            arguments += " --userns=keep-id"
        tools |= {"docker_enabled": True, "docker_cmd": container, "docker_net": "none", "require_container": True}
        tools["docker_run_extra_arguments"] = arguments
    runner = {"load": "galaxy.jobs.runners.local:LocalJobRunner", "workers": cores}
    return {
        "runners": {"uploads": runner, "tools": runner},
        "execution": {"default": "host", "environments": {"host": common | {"runner": "uploads"}, "evocast": tools}},
        "tools": [{"id": galaxy_id(name), "environment": "evocast"} for name in tool_names()],
    }


def _wait_until_up(galaxy: GalaxyInstance, server: "subprocess.Popen[bytes]", log: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(bioblend.ConnectionError, OSError):
            galaxy.config.get_version()
            return
        time.sleep(1)
    raise OSError(f"Galaxy did not start. Its log is {log}.")
