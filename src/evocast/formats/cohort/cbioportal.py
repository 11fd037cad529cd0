"""Finds the files of a cBioPortal study, as a folder or an archive, by what its meta files say."""

import re
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from evocast.errors import InputError, examples
from evocast.formats.tables import limits
from evocast.formats.tables.files import first_bytes, open_input

# The names that each kind of file usually has, for studies without meta files.
_USUAL = {
    "MAF": ("data_mutations.txt", "data_mutations_extended.txt"),
    "SEG": ("data_cna_hg19.seg", "data_cna_hg38.seg"),
    "PATIENT_ATTRIBUTES": ("data_clinical_patient.txt",),
    "SAMPLE_ATTRIBUTES": ("data_clinical_sample.txt", "data_clinical.txt"),
    "GENE_PANEL_MATRIX": ("data_gene_panel_matrix.txt", "data_gene_matrix.txt"),
}
_DESCRIPTION_BYTES = 8 * 2**20  # a case list of the largest study is smaller


@dataclass(frozen=True)
class Study:
    """The files that evocast reads."""

    mutations: list[Path]
    segments: list[Path]
    patient_table: Path | None
    sample_table: Path | None
    panel_matrix: Path | None
    panel: str | None  # of all samples, where the mutations' meta file names one
    panels: list[Path]
    sequenced: list[str]
    files: list[Path]  # all of the above, and those that describe them


def is_study(path: Path) -> bool:
    return path.is_dir() or first_bytes(path, 262)[257:] == b"ustar"


def study_files(folder: Path) -> list[Path]:
    """The files of a study that evocast reads. The others include matrices of many gigabytes."""
    return _describe(folder, folder).files


def pack_study(folder: Path, archive: Path) -> None:
    """Pack a study's folder into an archive, since a workflow's inputs must be files."""
    with tarfile.open(archive, "w", dereference=True) as packed:
        for path in study_files(folder):
            packed.add(path, f"{folder.name}/{path.relative_to(folder)}")


@contextmanager
def open_study(path: Path) -> Iterator[Study]:
    """Open a study. An archive stays unpacked until the context ends."""
    if path.is_dir():
        yield _describe(path, path)
        return
    with tempfile.TemporaryDirectory() as name:
        usual = re.compile(r"data_(clinical|mutation).*|.*\.(seg|maf)")
        _unpack(path, name, lambda file, size: size <= _DESCRIPTION_BYTES or bool(usual.fullmatch(file.name)))
        folder = _study_folder(Path(name), path)
        named = [_data_file(meta, fields) for meta, fields in _descriptions(folder).items() if _kind(fields)]
        if absent := {file.name for file in named if not file.is_file()}:
            _unpack(path, name, lambda file, size: file.name in absent)
        try:
            yield _describe(folder, path)
        except InputError as error:
            raise InputError(str(error).replace(str(folder), str(path))) from None


def _unpack(path: Path, folder: str, wanted: Callable[[PurePosixPath, int], bool]) -> None:
    total = 0
    try:
        with open_input(path, "rb") as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
            for count, member in enumerate(archive):
                limits.refuse_past(path, count, limits.COLUMNS, "files")
                file = PurePosixPath(member.name)
                if member.isfile() and not file.name.startswith("._") and wanted(file, member.size):
                    limits.refuse_past(path, total := total + member.size, limits.FILE_BYTES, "bytes unpacked")
                    archive.extract(member, folder, set_attrs=False, filter="data")
            stream.read()  # tarfile stops before gzip's checksum
    except tarfile.TarError:
        raise InputError(f"{path}: this is not a complete .tar.gz archive of a study. Download it again.") from None


def _study_folder(unpacked: Path, source: Path) -> Path:
    """The outermost folder that holds a meta file or a file of a usual name."""
    usual = {name for names in _USUAL.values() for name in names}
    marks = [file for file in unpacked.rglob("*") if file.name.removesuffix(".gz") in usual or _kind(_fields(file))]
    found = {file.parent for file in marks}
    outermost = sorted(folder for folder in found if found.isdisjoint(folder.parents))
    if len(outermost) > 1:
        raise InputError(
            f"{source}: it holds several studies, {examples(each.name for each in outermost)}. Put each study in its "
            "own archive."
        )
    return next(iter(outermost), unpacked)


def _describe(folder: Path, source: Path) -> Study:
    descriptions = _descriptions(folder)
    files: dict[str, list[Path]] = {}
    for meta, fields in descriptions.items():
        if kind := _kind(fields):
            if not (data := _data_file(meta, fields)).is_file():
                raise InputError(
                    f"{source}: {meta.name} names {data.name}, which is missing. Download the study again."
                )
            files.setdefault(kind, []).append(data)
    for kind, names in _USUAL.items():
        usual = (folder / f"{name}{ending}" for name in names for ending in ("", ".gz"))
        files.setdefault(kind, [path for path in usual if path.is_file()][:1])
    if not any(files.values()):
        raise InputError(
            f"{source}: this is not a cBioPortal study, because it has no data_mutations or data_clinical file."
        )
    sequenced = [fields["case_list_ids"] for path, fields in descriptions.items() if _lists_sequenced(path, fields)]
    return Study(
        files["MAF"],
        files["SEG"],
        next(iter(files["PATIENT_ATTRIBUTES"]), None),
        next(iter(files["SAMPLE_ATTRIBUTES"]), None),
        next(iter(files["GENE_PANEL_MATRIX"]), None),
        next((fields.get("gene_panel") for fields in descriptions.values() if _kind(fields) == "MAF"), None),
        [path for path, fields in descriptions.items() if "gene_list" in fields],
        [name.strip() for names in sequenced[:1] for name in names.split("\t" if "\t" in names else None)],
        sorted({*descriptions, *(path for paths in files.values() for path in paths)}),
    )


def _descriptions(folder: Path) -> dict[Path, dict[str, str]]:
    """The meta files, case lists and gene panels, whatever their names."""
    paths = [*folder.glob("*"), *folder.glob("case_lists/*"), *folder.glob("gene_panels/*")]
    return {path: fields for path in sorted(paths) if (fields := _fields(path))}


def _fields(path: Path) -> dict[str, str]:
    """The lines `key: value` of a file that describes part of a study; nothing for any other file."""
    if not path.is_file() or path.stat().st_size > _DESCRIPTION_BYTES or path.name.startswith("."):
        return {}
    text = path.read_text("utf-8-sig", errors="replace")
    if not re.search(r"(?m)^(data_filename|case_list_ids|gene_list) *:", text):
        return {}
    return {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in text.splitlines())}


def _kind(fields: dict[str, str]) -> str | None:
    wanted = fields.get("datatype") in _USUAL and "UNCALLED" not in fields.get("genetic_alteration_type", "")
    return fields["datatype"] if wanted else None


def _data_file(meta: Path, fields: dict[str, str]) -> Path:
    """The file that a meta file names, or its compressed copy. It is never outside the study's folder."""
    name = PurePosixPath(fields.get("data_filename", ""))
    path = meta.parent / (name.name if name.is_absolute() or ".." in name.parts else name)
    packed = path.with_name(path.name + ".gz")
    return packed if packed.is_file() and not path.is_file() else path


def _lists_sequenced(path: Path, fields: dict[str, str]) -> bool:
    return "case_list_ids" in fields and (
        fields.get("stable_id", path.stem).endswith("_sequenced")
        or fields.get("case_list_category") == "all_cases_with_mutation_data"
    )
