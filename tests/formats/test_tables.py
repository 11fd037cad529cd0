"""Tables as people save them, through import-clinical."""

import gzip

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evocast.errors import InputError
from evocast.formats.tables import limits
from evocast.formats.tables import reading as tables
from evocast.formats.tables.files import open_input
from evocast.formats.tables.reading import read_table
from evocast.formats.tables.rejects import Rejects
from evocast.formats.tables.writing import write_table

CLEAN = "patient,time,event,age\n007,10.5,1,61.5\nNA,20,0,\nP3,1500,1,70\n"
FLAGS = {"time": "time", "event": "event", "covariates": "age"}
SAVED_AS = {
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Our cohort, 2024\n\n" + CLEAN,
    "comments": "#version 2\n" + CLEAN + "# the end\n",
    "empty rows": CLEAN.replace("\nNA", "\n\n,,,\nNA") + ",,,\n\n",
    "case and spaces": CLEAN.replace("patient,time,event", "Patient ID, TIME ,Event").replace("20,", " 20 ,"),
    "quoted": '"patient","time","event","age"\n"007",10.5,1,61.5\n"NA",20,0,NA\n"P3","1,500",1,70\n',
    "words": CLEAN.replace(",1,", ",1:DECEASED,").replace(",0,", ",Alive,#N/A"),
    "joined files": CLEAN.replace("\nP3", "\npatient,time,event,age\nP3"),
    "no last newline": CLEAN.strip(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_saved_forms_read_alike(run, file, form):
    out = run("import-clinical", clinical=file(SAVED_AS[form].encode()), **FLAGS)
    assert (out / "outcome.tsv").read_text() == "patient\ttime\tevent\n007\t10.5\t1\nNA\t20\t0\nP3\t1500\t1\n"
    assert (out / "features.tsv").read_text() == "patient\tage\n007\t61.5\nNA\t\nP3\t70\n"


def test_gzip_is_known_by_content(run, file):
    for path in (file(gzip.compress(CLEAN.encode()), "packed.csv"), file(CLEAN.encode(), "unpacked.csv.gz")):
        assert len(run("import-clinical", clinical=path, **FLAGS).table("outcome.tsv")) == 3


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"", "empty"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cut short"),
        (CLEAN.encode()[:-8], "line 4: 2 fields"),
        (CLEAN.replace("20,", "soon,").encode(), "line 3, column 'time': 'soon' is not a number"),
        (("Title\n\n" + CLEAN.replace("\nNA,20,", "\n\n#\nNA,x,")).encode(), "line 7, column 'time'"),
        (CLEAN.replace(",0,", ",2,").encode(), "'2' is not a status"),
        (CLEAN.replace("age", "years").encode(), "no column named 'age'. The columns are 'patient', 'time'"),
        (CLEAN.replace(",", ";").replace("1500", "1,500").encode(), "decimal comma or a thousands separator"),
        (CLEAN.replace("61.5", '"61.5').encode(), "quotation mark"),
        (CLEAN.replace("10.5", "900").replace("1500", "1.500").encode(), "'1.500' may hold a thousands separator"),
        (CLEAN.replace("P3", "007").encode(), "two rows that differ"),
    ],
)
def test_broken_files_are_refused_with_the_cause(refused, file, content, expected):
    path = file(content)
    message = refused("import-clinical", clinical=path, **FLAGS)
    assert expected in message
    assert path.name in message


def test_batches_change_neither_values_nor_line_numbers(file, monkeypatch):
    path = file("a | b\n" + "".join(f"x{n} | {n}\n" + ("" if n % 7 else "# note\n") for n in range(200)))
    whole = read_table(path, {"b": ("b",)})
    monkeypatch.setattr(tables, "_BATCH_BYTES", 64)
    pieces = read_table(path, {"b": ("b",)})
    assert pieces.numbers("b").tolist() == list(range(200))
    lines = path.read_text().splitlines()
    assert [lines[line - 1] for line in pieces.lines] == [f"x{n}\t{n}" for n in range(200)]
    assert pieces.lines.tolist() == whole.lines.tolist()


@given(st.lists(st.text('=+-@"#,;$ aZ1é', min_size=1).map(str.strip).filter(bool), min_size=1, max_size=5))
def test_text_survives_and_is_never_a_formula(tmp_path_factory, names):
    path = tmp_path_factory.mktemp("text") / "table.tsv"
    write_table(path, pd.DataFrame({"name": names, "n": 1}))
    assert read_table(path, {"name": ("name",)}).identifiers("name").tolist() == names
    for cell in pd.read_csv(path, sep="\t", dtype=str)["name"]:
        assert len(cell) == 1 or cell[0] not in "=+-@" or cell[1:].isdigit()


def _read_depths(path):
    rejects, wanted = Rejects(), tables.named("sample", "depth")
    header = tables.read_header(path, wanted)
    parts = rejects.read(header, header.locate(wanted), lambda cells: cells.integers("depth").tolist())
    return [depth for part in parts for depth in part], rejects.table()


def test_a_few_bad_rows_are_set_aside_with_line_and_reason(file):
    rows = [f"S{n}\t{n}\tx" for n in range(40)]
    rows[3], rows[7], rows[20] = "S3\tdeep\tx", "S7\t7", "S20\t-1\tx"
    depths, rejected = _read_depths(file("\n".join(["# title", "sample\tdepth\tnote", *rows, ""]).encode()))
    assert depths == [n for n in range(40) if n not in (3, 7, 20)]
    assert rejected[["line", "sample"]].to_numpy().tolist() == [[6, "S3"], [10, "S7"], [23, "S20"]]
    for reason, expected in zip(rejected["reason"], ["'deep' is not a number", "2 fields", "below 0"], strict=True):
        assert expected in reason


@pytest.mark.parametrize(
    ("last_rows", "expected"),
    [("S\tdeep\n" * 10, "10 of its 50 rows"), ("S", "cut short"), ('"S\t1\nS\t2\nS\t3\n', "line 42")],
)
def test_many_bad_rows_or_a_cut_file_stop_the_run(file, last_rows, expected):
    with pytest.raises(InputError, match=expected):
        _read_depths(file(("sample\tdepth\n" + "S\t1\n" * 40 + last_rows).encode()))


def test_stated_columns_beat_known_names_and_slips_are_refused(file):
    path, wanted = file("Title\nsample | tumour_id | depth\nA | B | 1\n"), tables.named("sample")
    stated = tables.StatedColumns({"sample": ["Tumour ID"]})
    assert read_table(path, wanted, stated=stated).identifiers("sample").tolist() == ["B"]
    stated.refuse_unused()
    with pytest.raises(InputError, match="depth=dpeth"):
        tables.StatedColumns({"depth": ["dpeth"]}).refuse_unused()
    with pytest.raises(InputError, match="--column tumour=NAME; likely: 'tumour_id'"):
        read_table(path, tables.named("tumour"), stated=stated)


@pytest.mark.parametrize(
    "text",
    [
        "@SQ\tSN:x\tLN:1\n" * 3000 + "a\tb\n1\t2\n",
        "a\tb\tOtherinfo\n1\t2\thet\n",
        "a\tb\tOtherinfo\n1\t2\thet\t.\t54\n",
    ],
    ids=["long preamble", "plain", "unnamed last columns"],
)
def test_the_headers_of_pipelines(file, text):
    assert read_table(file(text.encode()), tables.named("a", "b")).integers("b").tolist() == [2]


@pytest.mark.parametrize("place", ["C1048576", "XFD2", "XFD1048576"])
def test_a_stray_cell_in_a_workbook_is_ignored(tmp_path, place):
    book = openpyxl.Workbook()
    for row in [("patient", "age"), ("P1", 61), ("P2", 70)]:
        book.active.append(row)
    book.active[place] = "x"
    book.save(tmp_path / "book.xlsx")
    assert read_table(tmp_path / "book.xlsx", tables.named("age")).integers("age").tolist() == [61, 70]


def test_an_endless_line_or_document_is_refused(file, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 100_000)
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 1_000_000)
    for piece, mode, expected in ((b"A", "rb", "characters in a line"), (b"A\n", "rt", "bytes unpacked")):
        with pytest.raises(InputError, match=expected), open_input(file(gzip.compress(piece * 10**6)), mode) as opened:
            opened.read()
