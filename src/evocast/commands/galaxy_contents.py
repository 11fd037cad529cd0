"""Sets up a local Galaxy with its one user, the workflows and the demo data, through BioBlend."""

import json
import secrets
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from bioblend.galaxy import GalaxyInstance
from bioblend.util import attach_file
from jinja2 import Template

from evocast.commands.demo import DEMO_FILES, DEMO_SEED
from evocast.generate.workflow_forms import presentations
from evocast.toolkit.job import run_tool
from evocast.toolkit.registry import load_tool

USER = "evocast@example.org"
DEMO_HISTORY = "evocast demo: a simulated cohort"


def as_only_user(admin: GalaxyInstance) -> GalaxyInstance:
    """A connection as the server's single user, who is created on the first start."""
    users = [user for user in admin.users.get_users() if user["email"] == USER]
    user = users[0] if users else admin.users.create_local_user("evocast", USER, secrets.token_hex(12))
    return GalaxyInstance(admin.base_url, admin.users.create_user_apikey(user["id"]))


def load_workflows(galaxy: GalaxyInstance) -> list[dict[str, str]]:
    """Bring the stored copies up to date, and leave users' own workflows alone.

    Returns the id, name and summary of each, with the one to start with first.
    """
    stored = {each["name"]: each["id"] for each in galaxy.workflows.get_workflows() if "evocast" in each["tags"]}
    loaded = []
    for presentation in reversed(presentations()):  # Galaxy lists the latest first
        workflow = json.loads(presentation.path.read_text(encoding="utf-8"))
        if known := stored.get(presentation.name):
            galaxy.workflows.update_workflow(known, workflow=workflow, annotation=presentation.card)
        else:
            known = galaxy.workflows.import_workflow_dict(workflow)["id"]
        loaded.append({"id": known, "name": presentation.name, "summary": presentation.summary})
    return loaded[::-1]


def home_page(workflows: list[dict[str, str]]) -> str:
    """The page that Galaxy opens with: how to start, and a link to each of the loaded workflows."""
    template = Path(__file__).with_name("galaxy_home.html").read_text(encoding="utf-8")
    return Template(template, autoescape=True).render(workflows=workflows, demo=DEMO_HISTORY)


def load_demo(galaxy: GalaxyInstance, folder: Path) -> str:
    """The id of a history with the demo's files, which are simulated in `folder` on the first start."""
    if histories := galaxy.histories.get_histories(name=DEMO_HISTORY):
        return histories[0]["id"]
    run_tool(load_tool("simulate"), {"seed": DEMO_SEED}, folder)
    history = galaxy.histories.create_history(DEMO_HISTORY)["id"]
    upload_files(galaxy, history, [folder / name for name in DEMO_FILES.values()])
    return history


def upload_files(galaxy: GalaxyInstance, history: str, files: Sequence[Path]) -> list[str]:
    """Upload files, and return the id of each dataset. Galaxy detects their types.

    They go in one job, since each upload job costs Galaxy five seconds whatever its size.
    """
    elements = [{"src": "files", "name": path.name, "ext": "auto", "auto_decompress": True} for path in files]
    payload = {"history_id": history, "targets": [{"destination": {"type": "hdas"}, "elements": elements}]}
    with ExitStack() as opened:
        attached = {
            f"files_{number}|file_data": opened.enter_context(closing(attach_file(str(path))))
            for number, path in enumerate(files)
        }
        job = galaxy.make_post_request(f"{galaxy.url}/tools/fetch", payload | attached, files_attached=True)
    return [dataset["id"] for dataset in job["outputs"]]
