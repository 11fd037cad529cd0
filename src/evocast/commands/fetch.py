"""`evocast fetch`: downloads reference data and cBioPortal studies. No tool or workflow uses the network."""

import http.client
import re
import sys
import urllib.request
from collections.abc import Sequence
from pathlib import Path

from evocast import __version__
from evocast.errors import InputError
from evocast.toolkit.arguments import parse_arguments
from evocast.toolkit.declaration import Kind, Option, Parameter
from evocast.toolkit.publishing import staged

_UCSC = "https://hgdownload.soe.ucsc.edu/goldenPath/hg19/multiz100way"
_STRING = "https://stringdb-downloads.org/download"
REFERENCES = {
    "alignments": [f"{_UCSC}/alignments/refGene.exonAA.fa.gz"],
    "tree": [f"{_UCSC}/hg19.100way.nh"],
    "network": [
        f"{_STRING}/protein.links.v12.0/9606.protein.links.v12.0.txt.gz",
        f"{_STRING}/protein.info.v12.0/9606.protein.info.v12.0.txt.gz",
    ],
    "gene-sets": ["https://data.broadinstitute.org/gsea-msigdb/msigdb/release/2024.1.Hs/h.all.v2024.1.Hs.symbols.gmt"],
    "hgnc": ["https://storage.googleapis.com/public-download-files/hgnc/tsv/tsv/hgnc_complete_set.txt"],
}
STUDIES = "https://datahub.assets.cbioportal.org"
_PARAMETERS = [
    Parameter(
        "study",
        Kind.TEXTS,
        Option("A cBioPortal study", "The study's identifier, such as luad_tcga_pan_can_atlas_2018."),
    ),
    Parameter("mirror", Kind.TEXT, Option("Address of a mirror: a web folder that holds the same files")),
]
_TIMEOUT = 60


def fetch_command(argv: Sequence[str]) -> int:
    count = next((place for place, word in enumerate(argv) if word.startswith("-")), len(argv))
    description = (
        f"Downloads reference data and cBioPortal studies. NAME is any of: {', '.join(REFERENCES)}, all.\nTheir "
        "licences are listed in docs/references.md."
    )
    given, outdir = parse_arguments("fetch [NAME ...]", description, _PARAMETERS, argv[count:], outdir="references")
    names, studies = list(REFERENCES) if "all" in argv[:count] else argv[:count], given.get("study", [])
    if set(names) - REFERENCES.keys() or not (names or studies):
        raise InputError(f"Name what to fetch: any of {', '.join(REFERENCES)}, all, or --study ID.")
    if odd := [study for study in studies if not re.fullmatch(r"\w+", study, re.ASCII)]:
        raise InputError(f"{odd[0]!r} is not the identifier of a study, which has only letters, digits and '_'.")
    if not re.match(r"https?://", given.get("mirror", "https://")):
        raise InputError("--mirror must start with http:// or https://.")
    for url in [url for name in names for url in REFERENCES[name]] + [f"{STUDIES}/{each}.tar.gz" for each in studies]:
        name = url.rpartition("/")[2]
        if (outdir / name).exists():
            print(f"{name}: already in {outdir}", file=sys.stderr)
            continue
        with staged(outdir) as stage:
            _download(f"{given['mirror'].rstrip('/')}/{name}" if "mirror" in given else url, stage / name)
    return 0


def _download(url: str, path: Path) -> None:
    from tqdm import tqdm

    request = urllib.request.Request(url, headers={"User-Agent": f"evocast/{__version__}"})
    try:
        with urllib.request.urlopen(request, timeout=_TIMEOUT) as response, path.open("wb") as file:
            if response.headers.get_content_type() == "text/html":
                raise OSError("it sent a web page, not the file")
            with tqdm(desc=path.name, total=response.length, unit="B", unit_scale=True) as progress:
                while block := response.read(1 << 20):
                    progress.update(file.write(block))
            if response.length:
                raise OSError("the connection closed before the end")
    except (OSError, http.client.HTTPException) as error:
        raise InputError(f"Could not download {url}: {error}. Check the name and the connection.") from None
