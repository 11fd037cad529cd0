"""The tools' own forms in Galaxy, used one after another as a newcomer would use them."""

import io

import browser
import pandas as pd
import pytest
import requests
from galaxy_api import copy_into, download, finished, new_history, upload
from helpers import DATA

from evocast.generate.galaxy import galaxy_id
from evocast.toolkit.earlier_results import CLINICAL, COHORT
from evocast.toolkit.registry import tool_names

pytestmark = pytest.mark.server

CLINICAL_COLUMNS = (DATA / "clinical.tsv").read_text().partition("\n")[0].split("\t")
CHAIN = (
    *("filter-quality", "cluster-clones", "clone-tree", "driver-features", "mutation-features", "clone-features"),
    *("evolution-markers", "test-markers", "fit-survival", "report"),
)
SEARCHES = {
    "subclone": "Cluster clones",
    "CCF": "Cluster clones",
    "phylogeny": "Clone trees",
    "oncoplot": "Compare mutation rates",
    "MAF": "Import cohort",
    "VCF": "Import cohort",
    "Kaplan": "Fit survival model",
    "Cox": "Fit survival model",
    "hazard ratio": "Test markers",
    "TMB": "Mutation features",
    "random forest": "Fit classifier",
}


def start(galaxy, history, tool, inputs=None):
    """Every field that is not given has the value that the form starts with. Returns the outputs by name."""
    job = galaxy.tools.run_tool(history, galaxy_id(tool), inputs or {})
    return {output["output_name"]: output for output in job["outputs"]}


def listed(*names):
    """The values of columns in the form's lists."""
    return [str(CLINICAL_COLUMNS.index(name) + 1) for name in names]


def info(galaxy, dataset):
    return galaxy.datasets.show_dataset(dataset["id"])["misc_info"].strip()


def preselected(fields):
    """The names of the datasets that a form starts with."""
    for field in fields:
        if field["type"] == "conditional":
            (case,) = [each for each in field["cases"] if each["value"] == field["test_param"]["value"]]
            yield from preselected(case["inputs"])
        elif field["type"] == "section":
            yield from preselected(field["inputs"])
        elif field["type"] == "repeat":
            yield from preselected(each for instance in field["cache"] for each in instance)
        elif field["type"] == "data" and field["value"]:
            names = {each["id"]: each["name"] for each in field["options"]["hda"]}
            yield from (names[each["id"]] for each in field["value"]["values"])


@pytest.fixture(scope="module")
def chained(galaxy, uploaded):
    """A history in which only the two imports were filled in, and the outputs of its tools."""
    history = new_history(galaxy)
    files = {"mutations": "mutations.maf", "segments": "segments.tsv", "purity": "purity.tsv"}
    columns = {"columns|time": listed("os_days"), "columns|event": listed("os_status")[0]}
    columns |= {"columns|covariates": listed("age", "stage"), "clinical": uploaded["clinical.tsv"]}
    outputs = {
        "import-cohort": start(galaxy, history, "import-cohort", {key: uploaded[name] for key, name in files.items()}),
        "import-clinical": start(galaxy, history, "import-clinical", columns),
    }
    outputs |= {tool: start(galaxy, history, tool) for tool in CHAIN}
    copy_into(galaxy, history, uploaded["purity.tsv"])  # the newest table, which no form may take
    assert {each["state"] for each in finished(galaxy, history).values()} == {"ok"}
    return history, outputs


def test_tools_chained_on_their_defaults_give_the_workflows_results(galaxy, chained, run):
    files = {name: DATA / f"{name}.tsv" for name in ("segments", "purity", "clinical")}
    columns = {"time": "os_days", "event": "os_status", "covariates": "age,stage"}
    workflow = run("run prognosis", mutations=DATA / "mutations.maf", **files, **columns)
    compared = {
        "test-markers": ["answers", "markers"],
        "fit-survival": ["performance", "gains", "patients"],
        "report": ["findings"],
    }
    for tool, tables in compared.items():
        for table in tables:
            in_galaxy = pd.read_table(io.BytesIO(download(galaxy, chained[1][tool][f"{table}_tsv"])))
            # Galaxy empties a job's environment, which may change the routines of BLAS and so the last digits.
            pd.testing.assert_frame_equal(in_galaxy, pd.read_table(workflow / f"{tool}/{table}.tsv"), rtol=1e-8)


def test_no_form_preselects_a_table(galaxy, chained):
    for name in tool_names():
        form = galaxy.tools.build(galaxy_id(name), history_id=chained[0])
        chosen = [each.partition(" on ")[0] for each in preselected(form["inputs"])]
        right = [f"{COHORT.label} (Fit survival model", f"{CLINICAL.label} (Import clinical data"]
        assert chosen == [*right, "Model (Fit survival model"] if name == "predict" else chosen == right[: len(chosen)]


def test_tables_have_their_column_names(galaxy, chained):
    for dataset in (chained[1]["import-cohort"]["mutations_maf"], chained[1]["test-markers"]["markers_tsv"]):
        header = download(galaxy, dataset).decode().partition("\n")[0].split("\t")
        assert galaxy.datasets.show_dataset(dataset["id"])["metadata_column_names"] == header


def assert_figures_are_served_as_pictures(galaxy, outputs):
    """Galaxy shows a PNG or a PDF, and no SVG. So each figure must be among those two."""
    figures = {name.rpartition("_")[0] for name in outputs if name.endswith(("_png", "_svg"))}
    assert figures
    for figure in figures:
        address = f"{galaxy.base_url}/api/datasets/{outputs[f'{figure}_png']['id']}/display?preview=true"
        served = requests.get(address, headers={"x-api-key": galaxy.key}, timeout=60)
        assert served.headers["content-type"] == "image/png" and served.content.startswith(b"\x89PNG")


@pytest.mark.parametrize("tool", ["clone-tree", "test-markers", "report"])
def test_figures_of_the_main_tools_are_pictures(galaxy, chained, tool):
    assert_figures_are_served_as_pictures(galaxy, chained[1][tool])


@pytest.mark.full
@pytest.mark.parametrize(
    ("tool", "inputs"),
    [("compare-rates", {"horizon": 730}), ("order-drivers", {}), ("rank-features", {"bootstraps": 5})],
)
def test_figures_of_other_tools_are_pictures_by_default(galaxy, chained, tool, inputs):
    history = new_history(galaxy)
    # A copy in another history holds the earlier results too.
    copy_into(
        galaxy, history, chained[1]["evolution-markers"][COHORT.name], chained[1]["import-clinical"][CLINICAL.name]
    )
    outputs = start(galaxy, history, tool, inputs)
    finished(galaxy, history)
    assert_figures_are_served_as_pictures(galaxy, outputs)


def test_errors_use_the_words_of_the_form(galaxy, chained, uploaded):
    history, imported = new_history(galaxy), chained[1]["import-cohort"]
    copy_into(galaxy, history, imported[COHORT.name])
    tables = {"source|mutations": imported["mutations_maf"], "source|samples": imported["segments_tsv"]}
    tables = {key: {"src": "hda", "id": dataset["id"]} for key, dataset in tables.items()}
    too_early = start(galaxy, history, "clone-tree")["trees_tsv"]
    finished(galaxy, history)  # until it has failed, the next form would offer its results
    wrong = start(galaxy, history, "filter-quality", tables | {"source|case": "one_by_one"})["samples_tsv"]
    typed = {"columns|case": "typed", "columns|time": "os_days", "clinical": uploaded["clinical.tsv"]}
    half = start(galaxy, history, "import-clinical", typed)["outcome_tsv"]
    finished(galaxy, history)
    assert info(galaxy, too_early).startswith('Run "Cluster clones" first')
    assert info(galaxy, wrong).startswith("'Copy-number segments (Import cohort on ")
    assert info(galaxy, wrong).endswith('is the wrong table for "Samples". Choose the "Samples" from "Import cohort".')
    assert '"Event column"' in info(galaxy, half) and "--" not in info(galaxy, half)


@pytest.mark.full
def test_two_groups_are_chosen_from_the_columns_of_a_csv_file(galaxy, tmp_path):
    rows = [f"P{number},{40 + number},{'Relapse' if number % 3 else 'Remission'}\n" for number in range(40)]
    (tmp_path / "groups.csv").write_text("".join(['patient,age,"state, at $1 <year>"\n', *rows]))
    history = new_history(galaxy)
    (table,) = upload(galaxy, history, tmp_path / "groups.csv")
    finished(galaxy, history)
    inputs = {"columns|case": "two_groups", "columns|label": "3", "columns|positive": "Relapse", "keep": "age<60"}
    outcome = start(galaxy, history, "import-clinical", inputs | {"clinical": table})["outcome_tsv"]
    finished(galaxy, history)
    lines = [line.split("\t") for line in download(galaxy, outcome).decode().splitlines()]
    labels = {line[0]: line[lines[0].index("label")] for line in lines[1:]}
    assert labels == {f"P{number}": "1" if number % 3 else "0" for number in range(20)}


def test_the_panel_finds_tools_by_the_fields_words(galaxy):
    with browser.new_page() as page:
        page.goto(f"{galaxy.base_url}/?tool_id={galaxy_id('simulate')}")
        search = page.get_by_placeholder("search tools")
        for words, label in SEARCHES.items():
            search.fill("zzzzzz")
            page.get_by_text("No results found").wait_for()
            search.fill(words)
            page.locator(".toolTitle", has_text=label).first.wait_for(timeout=20_000)
