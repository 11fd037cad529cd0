"""What suite.py runs last: the prognosis workflow on a simulated cohort, under cwltool and in Galaxy."""

import time

from common import EVOCAST, run  # isort: skip

from evocast.commands.demo import DEMO_FILES
from evocast.commands.galaxy import local_galaxy
from evocast.commands.galaxy_contents import upload_files
from evocast.generate.workflow_forms import presentations
from evocast.toolkit.examples import command_words

COLUMNS = {"time": "os_days", "event": "os_status", "covariates": "age,stage"}


def in_cwltool(cohort, outdir):
    files = {name: cohort / file for name, file in DEMO_FILES.items()}
    return run(EVOCAST, "run", "prognosis", *command_words(files | COLUMNS), "--outdir", outdir)


def in_galaxy(cohort, home, install):
    """Seconds from the invocation until the report is ready, with the server up and the files uploaded."""
    (form,) = [each for each in presentations() if each.path.stem == "prognosis"]
    with local_galaxy(home, 8097, install=install) as (galaxy, _):
        history = galaxy.histories.create_history("benchmark")["id"]
        datasets = upload_files(galaxy, history, [cohort / file for file in DEMO_FILES.values()])
        for dataset in datasets:
            galaxy.datasets.wait_for_dataset(dataset, interval=1)
        inputs = COLUMNS | {name: {"src": "hda", "id": each} for name, each in zip(DEMO_FILES, datasets, strict=True)}
        (stored,) = galaxy.workflows.get_workflows(name=form.name)
        start, named = time.perf_counter(), {form.fields[name].option.label: value for name, value in inputs.items()}
        invocation = galaxy.workflows.invoke_workflow(stored["id"], named, history_id=history, inputs_by="name")
        while not (
            reports := galaxy.datasets.get_datasets(history_id=history, name="Prognosis: report", extension="pdf")
        ):
            assert galaxy.invocations.show_invocation(invocation["id"])["state"] != "failed"
            time.sleep(1)
        galaxy.datasets.wait_for_dataset(reports[0]["id"], interval=1)
        return time.perf_counter() - start
