"""Uploads to a Galaxy, starts its workflows, and follows its jobs."""

from helpers import wait_for

from evocast.commands.galaxy_contents import upload_files

_ENDED = ("ok", "error", "paused", "skipped", "scheduled", "completed", "failed")


def new_history(galaxy):
    return galaxy.histories.create_history("test")["id"]


def upload(galaxy, history, *paths):
    """The datasets, as inputs of a tool or a workflow. They go in one job, and Galaxy detects their types."""
    return [{"src": "hda", "id": dataset} for dataset in upload_files(galaxy, history, paths)]


def copy_into(galaxy, history, *datasets):
    """Puts uploaded datasets in a history, so that its forms offer them."""
    for dataset in datasets:
        galaxy.histories.copy_dataset(history, dataset["id"])


def new_collection(galaxy, history, datasets):
    """A list of the datasets, which are given by the names of their elements."""
    elements = [dataset | {"name": name} for name, dataset in datasets.items()]
    description = {"name": "collection", "collection_type": "list", "element_identifiers": elements}
    return {"src": "hdca", "id": galaxy.histories.create_dataset_collection(history, description)["id"]}


def workflow_id(galaxy, name):
    return galaxy.workflows.get_workflows(name=name)[0]["id"]


def start_workflow(galaxy, history, name, inputs):
    """The inputs are given by their labels on the form."""
    return galaxy.workflows.invoke_workflow(workflow_id(galaxy, name), inputs, history_id=history, inputs_by="name")


def finished(galaxy, history):
    """The history's items by name, oldest first, once no job is left to run."""
    for listed in (galaxy.invocations.get_invocations, galaxy.jobs.get_jobs):
        wait_for(lambda listed=listed: all(each["state"] in _ENDED for each in listed(history_id=history)))
    return {each["name"]: each for each in galaxy.histories.show_history(history, contents=True, details="all")}


def download(galaxy, dataset):
    return galaxy.datasets.download_dataset(dataset["id"])
