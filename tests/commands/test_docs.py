"""The manual's commands and its Python run, and its links lead somewhere."""

import functools
import http.server
import re
import shlex
import shutil
import subprocess
import threading

import pandas as pd
import pytest
from support import DATA, ROOT

from evocast.__main__ import execute
from evocast.generate.workflows import load_workflow
from evocast.toolkit.registry import load_tool, tool_names

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("workflows/*/README.md")])
TUTORIAL = ROOT / "docs/tutorial.md"
STUDY = "nsclc_pd1_msk_2018"
# The pages whose results a page starts from.
AFTER = {"trees.md": ["docs/clones.md"], "heterogeneity.md": ["docs/clones.md"], "scoring.md": ["README.md"]}
AFTER |= dict.fromkeys(("markers.md", "order.md"), ("docs/clones.md", "docs/trees.md"))
QUICK = {"repeats": 1, "submodels": 2, "bootstraps": 20, "permutations": 1}
FILES = {
    "mutations.maf": "calls.maf calls.maf.gz new.maf new.maf.gz second_caller.maf prad.maf.gz brca/mutations.maf.gz "
    "prad_cpcg_2017/data_mutations.txt",
    "clinical.tsv": "clinical.tsv new.tsv prad.tsv brca/clinical.tsv prad_cpcg_2017/data_clinical_patient.txt",
    "segments.tsv": "segments.tsv new.seg copy_number.seg brca/segments.tsv.gz",
    "purity.tsv": "purity.tsv new_purity.tsv absolute.tsv ascat.tsv brca/purity.tsv",
    "expression.tsv": "expression.tsv levels.tsv new_levels.tsv",
    "gene_sets.gmt": "hallmarks.gmt immune.gmt etumor_hallmarks.gmt",
    "network.tsv": "network.tsv wang_signaling_v6.tsv.gz",
    "genes.tsv": "etumor_er_sets.tsv",
    "alignments.fa": "proteins.fa",
    "tree.nwk": "species.nwk",
    "heterogeneity/pyclone.tsv": "pyclone_results.tsv",
    "recurrence/outcome.tsv": "o.tsv",
    "recurrence/heat.tsv": "h.tsv",
}
COLUMNS = {
    "os_days": "time OS.time PFI.time DAYS_TO_BIOCHEMICAL_RECURRENCE_FIRST",
    "os_status": "event OS PFI BIOCHEMICAL_RECURRENCE_INDICATOR",
    "age": "age_at_initial_pathologic_diagnosis",
    "stage": "ajcc_pathologic_tumor_stage",
    "gleason": "gleason_score",
}


def blocks(page, language):
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text(), re.DOTALL | re.MULTILINE)


def shell_lines(page):
    return "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()


def evocast_words(line):
    """What follows `evocast` on a line, if anything."""
    words = shlex.split(line, comments=True)
    return words[words.index("evocast") + 1 :] if "evocast" in words else []


def commands(page):
    """Those of tools and workflows. Other tests run demo, fetch, galaxy and the containers."""
    for words in map(evocast_words, shell_lines(page)):
        if words and words[0] in ("run", *tool_names()) and "--container" not in words:
            yield words


def run_quickly(words):
    declared = load_workflow(words[1]) if words[0] == "run" else load_tool(words[0])
    quicker = [f"{each.flag}={QUICK[each.name]}" for each in declared.parameters if each.name in QUICK]
    assert execute([word.replace("1000000", "32") for word in words] + quicker) == 0, words


@pytest.fixture(scope="module")
def folder(run, tmp_path_factory):
    """A simulated cohort, under the names that the pages give to files and columns."""
    folder, cohort = tmp_path_factory.mktemp("manual"), run("simulate", patients=90, mutations=40, genes=106, seed=2)
    people = cohort.table("clinical.tsv")
    scores = {
        "gleason": 6 + people["age"] % 4,
        "clinical_T": people["stage"].map(lambda stage: f"T{len(stage) % 3 + 1}"),
    }
    people = people.assign(
        **scores, response=people["os_status"].map({0: "complete", 1: "resistant"}), COHORT="CPC-GENE"
    )
    people = people.assign(breast_carcinoma_estrogen_receptor_status="Positive", PATIENT_ID=people["patient"])
    people = people.assign(**{name: people[column] for column, names in COLUMNS.items() for name in names.split()})
    people.to_csv(cohort / "clinical.tsv", sep="\t", index=False)
    people.to_excel(folder / "clinical.xlsx", index=False)
    cohort.table("genes.tsv")[["gene"]].to_csv(cohort / "genes.tsv", index=False)
    junctions = cohort.table("svs.bedpe").query("sample <= 'SIM-0003'").assign(alt_count=15, ref_count=45)
    junctions.to_csv(folder / "junctions.bedpe", sep="\t", index=False)
    for source, names in FILES.items():
        for name in names.split():
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copy(cohort / source if (cohort / source).exists() else DATA / source, folder / name)
    for patient in ("P1", "P2"):
        reads = {"ref_counts": 60, "alt_counts": range(20, 40), "major_cn": 1, "minor_cn": 1, "normal_cn": 2}
        table = pd.DataFrame({"mutation_id": [f"m{n}" for n in range(20)], "sample_id": f"{patient}_a", **reads})
        table.to_csv(folder / f"{patient}.tsv", sep="\t", index=False)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if page != TUTORIAL and any(commands(page))], ids=lambda page: page.name
)
def test_a_pages_commands_run(page, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "work"))
    earlier = [words for name in AFTER.get(page.name, ()) for words in commands(ROOT / name)]
    for words in [*earlier, *commands(page)]:
        run_quickly(words)


@pytest.fixture
def mirror(run, tmp_path_factory, monkeypatch):
    """The address of a local server with a simulated study, which has the name and columns of the tutorial's."""
    served, cohort = tmp_path_factory.mktemp("served"), run("simulate", patients=90, mutations=40, genes=106, seed=2)
    people = cohort.table("clinical.tsv")
    number, progressed = people.index.to_series(), people["os_status"]
    columns = {
        "PATIENT_ID": people["patient"],
        "AGE": people["age"],
        "SEX": people["sex"],
        "SMOKER": (number % 3 == 0).map({True: "Never", False: "Ever"}),
        "LINES_OF_TX": 1 + number % 4,
        "TREATMENT_TYPE": (number % 5 == 0).map({True: "Combination", False: "Monotherapy"}),
        "PFS_MONTHS": (people["os_days"] / 30).round(1),
        "PFS_STATUS": progressed.map({0: "0:Not Progressed", 1: "1:Progressed"}),
        "DURABLE_CLINICAL_BENEFIT": progressed.map({0: "YES", 1: "NO"}).mask(number < 3, "NE"),
    }
    (served / STUDY).mkdir()
    pd.DataFrame(columns).to_csv(served / STUDY / "data_clinical_patient.txt", sep="\t", index=False)
    shutil.copy(cohort / "mutations.maf", served / STUDY / "data_mutations.txt")
    shutil.copy(cohort / "segments.tsv", served / STUDY / "data_cna_hg19.seg")
    shutil.make_archive(served / STUDY, "gztar", served, STUDY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.slow
def test_the_tutorial_runs_from_its_download(mirror, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in shell_lines(TUTORIAL):
        words = evocast_words(line)
        if not words:
            assert "PFS_STATUS" in subprocess.check_output(line, shell=True, text=True)
        elif words[0] == "fetch":
            assert execute([*words, "--mirror", mirror]) == 0
        else:
            run_quickly(words)
    for results, patients in (("lung", 90), ("benefit", 87)):
        burden = pd.read_csv(f"{results}/markers.tsv", sep="\t").query("question == 'named'").squeeze()
        assert (burden["feature"], burden["patients"]) == ("mutation_burden", patients)
        assert burden[["unadjusted_ratio", "clinical_ratio", "ratio"]].notna().all()
    for name in re.findall(r"`(?:lung/)?(\w+\.(?:tsv|zip|json|html|pdf))`", TUTORIAL.read_text()):
        assert (tmp_path / "lung" / name).exists(), name


def test_the_python_example_prints_what_the_page_says(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "test-data").symlink_to(DATA)
    page = ROOT / "docs/python.md"
    exec("".join(blocks(page, "python")), {})
    assert capsys.readouterr().out.split() == "".join(blocks(page, "text")).split()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    for file, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]*)(?:#([^)]*))?[)"]', page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles], anchor


def test_the_readme_lists_every_page_and_workflow():
    readme = (ROOT / "README.md").read_text()
    for path in [*ROOT.glob("docs/*.md"), *(page.parent for page in ROOT.glob("workflows/*/README.md"))]:
        assert f"]({path.relative_to(ROOT)})" in readme, path.name
