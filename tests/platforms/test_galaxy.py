import io
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import browser
import openpyxl
import pandas as pd
import pytest
from galaxy_api import (
    copy_into,
    download,
    finished,
    new_collection,
    new_history,
    start_workflow,
    upload,
    workflow_id,
)
from helpers import DATA, EXPECTED, PROGRAMS, ROOT, shell, wait_for

from evocast.__main__ import execute
from evocast.generate.galaxy import galaxy_id
from evocast.generate.workflow_forms import presentations
from evocast.generate.yaml_text import read_yaml
from evocast.parallel import available_cores
from evocast.toolkit.registry import tool_names

pytestmark = pytest.mark.server

PROGNOSIS = "Prognosis from tumour evolution"
OUTCOME = {"Time column": "os_days", "Event column": "os_status", "Covariate columns": "age,stage"}
COHORT = {
    "Mutations": "mutations.maf",
    "Clinical table": "clinical.tsv",
    "Copy-number segments": "segments.tsv",
    "Purity": "purity.tsv",
}
REFERENCES = {
    "Protein alignments": "alignments.fa",
    "Species tree": "tree.nwk",
    "Gene network": "network.tsv",
    "Gene sets": "gene_sets.gmt",
}
PERFORMANCE = "C-index or AUROC by feature set"
FORMS = {face.path.stem: face for face in presentations()}


def in_sight(items):
    """The names of a history's visible items, from the top."""
    return [name for name, item in reversed(items.items()) if item["visible"]]


@pytest.fixture(scope="module")
def reference_server():
    """The address of a server on this machine that offers the test data."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=DATA)) as files:
        threading.Thread(target=files.serve_forever).start()
        yield f"http://127.0.0.1:{files.server_port}"
        files.shutdown()


@pytest.fixture(scope="module")
def prognosis(galaxy, reference_server):
    """A run as a new user makes it in the browser: its invocation, and its history's items."""
    history = new_history(galaxy)
    with browser.new_page() as page:
        browser.open_history(page, galaxy.base_url, history)
        browser.upload(page, [DATA / name for name in COHORT.values()])
        browser.paste(page, [f"{reference_server}/{name}" for name in REFERENCES.values()])
        page.goto("about:blank")  # the page's animations would take a core from the jobs
        finished(galaxy, history)
        browser.fill_workflow_form(page, galaxy.base_url, workflow_id(galaxy, PROGNOSIS), COHORT | REFERENCES, OUTCOME)
        invocation = browser.run_workflow(page)
    return invocation, finished(galaxy, history)


def test_prognosis_with_pasted_references_gives_the_numbers_of_cwltool(galaxy, prognosis):
    _, items = prognosis
    assert download(galaxy, items["alignments.fa"]) == (DATA / "alignments.fa").read_bytes()
    assert download(galaxy, items[f"Prognosis: {PERFORMANCE}"]).decode() == EXPECTED
    assert download(galaxy, items["Prognosis: report"]).startswith(b"%PDF")


def test_a_run_leaves_a_few_named_results_in_sight(galaxy, prognosis):
    _, items = prognosis
    assert set(in_sight(items)) - {*COHORT.values(), *REFERENCES.values()} == {
        "Prognosis: report",
        "Prognosis: report as a web page",
        "Prognosis: figures",
        "Prognosis: rounded tables",
        "Prognosis: table of patients",
        "Prognosis: hazard or odds ratios of the markers",
        "Prognosis: fitted model",
    }
    patients = pd.read_csv(io.BytesIO(download(galaxy, items["Prognosis: table of patients"])), sep="\t")
    assert patients["patient"].is_unique and patients["risk"].notna().sum() == 60


def test_the_report_tab_opens_with_the_answers_and_the_web_page_renders(galaxy, prognosis):
    invocation, items = prognosis
    with browser.new_page() as page:
        page.goto(f"{galaxy.base_url}/workflows/invocations/report?id={invocation}")
        headers = page.locator(".markdown-wrapper table").first.locator("th")
        headers.first.wait_for()
        assert [text.split("\n")[0].strip() for text in headers.all_inner_texts()][:2] == ["Question", "Answer"]
        page.wait_for_function("document.querySelector('.markdown-wrapper img')?.naturalWidth > 0")
        page.goto(f"{galaxy.base_url}/datasets/{items['Prognosis: report as a web page']['id']}/display?preview=true")
        assert page.locator("h1").inner_text() == PROGNOSIS
        assert page.locator("svg, img").count() > 3


def test_any_patient_gets_a_page_by_running_the_report_again(galaxy, prognosis):
    _, items = prognosis
    report = items["Prognosis: report as a web page"]
    with browser.new_page() as page:
        browser.open_history(page, galaxy.base_url, report["history_id"])
        page.goto(f"{galaxy.base_url}/tool_runner/rerun?id={report['id']}")
        page.locator("input#patients").fill("SIM-0047")
        page.click("#execute")
        page.wait_for_url("**/jobs/submission/success")
    again = [item for item in finished(galaxy, report["history_id"]).values() if item["extension"] == "html"][-1]
    before, after = (
        galaxy.make_get_request(f"{galaxy.url}/datasets/{each['id']}/display?preview=true").text
        for each in (report, again)
    )
    assert after.count("SIM-0047") > before.count("SIM-0047")


def test_a_wrong_column_ends_the_run_with_the_cause_on_top_and_rerun_keeps_the_files(galaxy, uploaded):
    history = new_history(galaxy)
    copy_into(galaxy, history, *(uploaded[name] for name in COHORT.values()))
    with browser.new_page() as page:
        browser.open_history(page, galaxy.base_url, history)
        mistyped = OUTCOME | {"Event column": "os_staus"}
        browser.fill_workflow_form(page, galaxy.base_url, workflow_id(galaxy, PROGNOSIS), COHORT, mistyped)
        invocation = browser.run_workflow(page)
        items = finished(galaxy, history)
        top = items[in_sight(items)[0]]
        assert top["state"] == "error" and "Did you mean 'os_status'?" in top["misc_info"]
        assert not [item for item in items.values() if item["state"] == "paused"]

        page.goto(f"{galaxy.base_url}/workflows/rerun?invocation_id={invocation}")
        page.locator('[data-label="Event column"] input').fill("os_status")
        second = browser.run_workflow(page)
    wait_for(lambda: galaxy.invocations.show_invocation(second)["inputs"])
    given = {each["label"]: each["id"] for each in galaxy.invocations.show_invocation(second)["inputs"].values()}
    assert given == {label: items[name]["id"] for label, name in COHORT.items()}
    assert finished(galaxy, history)["Prognosis: report"]["state"] == "ok"


@pytest.mark.full
def test_two_browsers_upload_at_once_on_a_busy_machine(galaxy):
    def upload_in_a_browser(history):
        with browser.new_page() as page:
            browser.open_history(page, galaxy.base_url, history)
            browser.upload(page, [DATA / name for name in COHORT.values()])

    histories = [new_history(galaxy), new_history(galaxy)]
    load = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(available_cores())]
    try:
        with ThreadPoolExecutor() as pool:
            list(pool.map(upload_in_a_browser, histories))
    finally:
        for process in load:
            process.kill()
            process.wait()
    for history in histories:
        states = {name: item["state"] for name, item in finished(galaxy, history).items()}
        assert states == dict.fromkeys(COHORT.values(), "ok")


@pytest.mark.full
def test_every_workflows_form_opens_without_a_warning(galaxy):
    history = new_history(galaxy)
    for face in FORMS.values():
        address = f"{galaxy.url}/workflows/{workflow_id(galaxy, face.name)}/download?style=run&history_id={history}"
        form = galaxy.make_get_request(address).json()
        assert not [step["messages"] for step in form["steps"] if step.get("messages")]
        assert not form["has_upgrade_messages"] and not form["step_version_changes"]


def test_the_home_page_leads_to_prognosis_and_the_panel_has_no_cluster_tools(galaxy):
    home = galaxy.make_get_request(f"{galaxy.base_url}/welcome").text
    assert home.partition("/workflows/run?id=")[2].startswith(workflow_id(galaxy, PROGNOSIS))
    panel = {tool["id"] for section in galaxy.tools.get_tool_panel() for tool in section.get("elems", ())}
    absent = {name for name in tool_names() if galaxy_id(name) not in panel}
    assert absent == {"split-cohort", "merge-shards", "split-screen"}


def test_users_names_stay_text(galaxy, tmp_path):
    odd = 'it\'s "$HOME"; <b>é</b> `id` #1'
    name = odd.replace("/", "")
    table = pd.read_csv(DATA / "clinical.tsv", sep="\t").rename(columns={"age": odd})
    table.to_csv(tmp_path / f"{name}.tsv", sep="\t", index=False)
    (tmp_path / name).write_text("chr\tstart\tend\tlog2\n1\t1\t9\t0\n")
    history = new_history(galaxy)
    source, profile = upload(galaxy, history, tmp_path / f"{name}.tsv", tmp_path / name)
    finished(galaxy, history)

    def start(tool, inputs):
        outputs = galaxy.tools.run_tool(history, galaxy_id(tool), inputs)["outputs"]
        return {output["output_name"]: output for output in outputs}

    good, bad = (
        start("import-clinical", {"clinical": source, "columns|case": "typed", "columns|covariates": column})
        for column in (odd, "aeg")
    )
    named = start("import-cohort", {"segments": [profile]})
    finished(galaxy, history)
    assert pd.read_csv(io.BytesIO(download(galaxy, good["features_tsv"])), sep="\t").columns[1] == odd
    assert pd.read_csv(io.BytesIO(download(galaxy, named["samples_tsv"])), sep="\t")["sample"].item() == name
    assert f"{name}.tsv" in galaxy.datasets.show_dataset(bad["features_tsv"]["id"])["misc_info"]


@pytest.mark.full
def test_sixty_vcfs_and_a_workbook_reach_a_report(galaxy, tmp_path):
    calls = pd.read_csv(DATA / "mutations.maf", sep="\t", dtype=str).query("Variant_Type == 'SNP'")
    header = (
        '##fileformat=VCFv4.2\n##INFO=<ID=CSQ,Number=.,Type=String,Description="Format: Allele|Consequence|SYMBOL">\n'
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tNORMAL\tTUMOR\n"
    )
    record = (
        "{Chromosome}\t{Start_Position}\t.\t{Reference_Allele}\t{Tumor_Seq_Allele2}\t.\t{FILTER}\t"
        "CSQ={Tumor_Seq_Allele2}|{Variant_Classification}|{Hugo_Symbol}\tAD\t{n_depth},0\t{t_ref_count},{t_alt_count}\n"
    )
    vcfs = {}
    for patient, rows in calls.groupby("patient"):
        vcfs[f"{patient}.vcf"] = path = tmp_path / f"{patient}.vcf"
        path.write_text(header + "".join(record.format(**row) for row in rows.to_dict("records")))
    book, table = openpyxl.Workbook(), pd.read_csv(DATA / "clinical.tsv", sep="\t")
    for row in [["Our cohort"], list(table), *table.to_numpy().tolist()]:
        book.active.append(row)
    book.save(tmp_path / "clinical.xlsx")

    history = new_history(galaxy)
    workbook, *datasets = upload(galaxy, history, tmp_path / "clinical.xlsx", *vcfs.values())
    finished(galaxy, history)
    collection = new_collection(galaxy, history, dict(zip(vcfs, datasets, strict=True)))
    face = FORMS["prognosis-from-collections"]
    start_workflow(galaxy, history, face.name, {"Mutations": collection, "Clinical table": workbook, **OUTCOME})
    flags = [
        f"--clinical={tmp_path / 'clinical.xlsx'}",
        "--time=os_days",
        "--event=os_status",
        "--covariates=age,stage",
    ]
    command = ["run", "prognosis", "--mutations", *map(str, vcfs.values()), *flags, f"--outdir={tmp_path / 'out'}"]
    assert execute(command) == 0
    performance = finished(galaxy, history)[f"{face.prefix}: {PERFORMANCE}"]
    assert download(galaxy, performance) == (tmp_path / "out/performance.tsv").read_bytes()


@pytest.mark.full
def test_every_tools_own_tests(server, uploaded, tmp_path):
    galaxy, admin = server
    request = {"url": galaxy.base_url, "key": galaxy.key, "admin_key": admin.key, "datasets": uploaded}
    request["tools"] = list(map(galaxy_id, tool_names()))
    script = Path(__file__).with_name("run_tool_tests.py")
    shell(PROGRAMS / "galaxy/bin/python", script, tmp_path / "problems.json", input=json.dumps(request))
    problems = json.loads((tmp_path / "problems.json").read_text())
    assert all(problems[tool] for tool in request["tools"]), "a tool has no test"
    assert not {tool: list(filter(None, each)) for tool, each in problems.items() if any(each)}


@pytest.fixture(scope="module")
def started_workflows(galaxy, uploaded):
    """The history in which each workflow's own test runs. They all start at once, which keeps the cores busy."""

    def given(value, history):
        if not isinstance(value, dict):
            return value
        if value["class"] == "File":
            return uploaded[value["path"].removeprefix("../../test-data/")]
        return new_collection(galaxy, history, {each["identifier"]: given(each, history) for each in value["elements"]})

    histories = {stem: new_history(galaxy) for stem in FORMS}
    for stem, face in FORMS.items():
        (test,) = read_yaml(face.path.with_name(f"{stem}-tests.yml"))
        inputs = {label: given(value, histories[stem]) for label, value in test["job"].items()}
        start_workflow(galaxy, histories[stem], face.name, inputs)
    return histories


@pytest.mark.full
@pytest.mark.parametrize("stem", FORMS)
def test_every_workflows_own_test(galaxy, started_workflows, stem):
    face, items = FORMS[stem], finished(galaxy, started_workflows[stem])
    assert not {name: item["misc_info"] for name, item in items.items() if item.get("state", "ok") != "ok"}
    (test,) = read_yaml(face.path.with_name(f"{stem}-tests.yml"))
    assert test["outputs"]
    for label, expected in test["outputs"].items():
        assert download(galaxy, items[label]).decode() == (face.path.parent / expected["file"]).read_text()
    for source in face.tab:
        assert items[face.results[source].label].get("metadata_data_lines") != 0, "the Report tab has an empty table"


@pytest.mark.full
def test_planemo_runs_a_workflows_test_file(server, tmp_path):
    galaxy, admin = server
    flags = ["--galaxy_url", galaxy.base_url, "--galaxy_admin_key", admin.key, "--galaxy_user_key", galaxy.key]
    workflow = ROOT / "workflows/clones-and-trees/clones-and-trees-from-collections.ga"
    planemo = [PROGRAMS / "planemo/bin/planemo", "--directory", tmp_path]
    shell(*planemo, "test", "--engine", "external_galaxy", "--no_shed_install", *flags, workflow, cwd=tmp_path)
