"""A cohort's files, and what the user says about them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from evocast.errors import InputError, examples
from evocast.formats.cohort.samples import SAMPLE_ROLES
from evocast.formats.copy_number.segments import SEGMENT_ROLES
from evocast.formats.tables.reading import StatedColumns
from evocast.formats.tables.rejects import Rejects
from evocast.formats.variants.calls import CallSet
from evocast.formats.variants.guesses import NO_COLUMN
from evocast.formats.variants.layouts import TABLE_ROLES
from evocast.formats.variants.mutation_files import read_mutation_files
from evocast.formats.variants.variant_classes import class_names_from
from evocast.formats.variants.vcf_samples import Naming

_ROLES = {role.casefold(): role for role in (*SAMPLE_ROLES, *TABLE_ROLES, *SEGMENT_ROLES)}


@dataclass(frozen=True)
class Sources:
    """A cohort's files and options, each of which is described in the help of `import-cohort`."""

    mutations: Sequence[Path] = ()  # may include a cBioPortal study
    segments: Sequence[Path] = ()
    purity: Sequence[Path] = ()
    sheet: Path | None = None
    svs: Sequence[Path] = ()
    germline: Sequence[Path] = ()
    panels: Sequence[Path] = ()
    reference: Path | None = None
    hgnc: Path | None = None
    sample_type: str = "primary"
    naming: Naming = field(default_factory=Naming)
    stated: StatedColumns = field(default_factory=StatedColumns)
    class_names: Mapping[str, str] = field(default_factory=dict)
    threads: int = 1
    rejects: Rejects = field(default_factory=Rejects)  # fills as the files are read

    def read_calls(self, germline: bool = False) -> tuple[pd.DataFrame, CallSet]:
        """The calls, and what else their files say."""
        found = CallSet(rejects=self.rejects, class_names=self.class_names)
        paths = self.germline if germline else self.mutations
        return read_mutation_files(paths, self.naming, self.stated, found, germline, self.threads), found


def paths_in(*given: str | Path | Iterable[str | Path] | None) -> list[Path]:
    """The paths in any mix of paths, lists of paths and None."""
    return [Path(path) for each in given for path in ([each] if isinstance(each, str | Path) else each or ())]


def stated_columns(statements: Iterable[str]) -> StatedColumns:
    """Parse the column names that the user gave, such as `sample=PDID`."""
    names: dict[str, list[str]] = {}
    for role, name in (_sides(text, "--column", "ROLE=NAME") for text in statements):
        if role.casefold() not in _ROLES:
            raise InputError(f"--column: {role!r} is not a role. The roles are {examples(_ROLES.values(), 100)}.")
        names.setdefault(_ROLES[role.casefold()], []).append(name)
    return StatedColumns(names, used={(role, NO_COLUMN) for role in names})


def stated_classes(statements: Iterable[str]) -> dict[str, str]:
    """Parse the variant classes that the user gave, such as `ess_splice=Splice_Site`."""
    return class_names_from(dict(_sides(text, "--class-name", "WORD=CLASS") for text in statements))


def _sides(text: str, flag: str, form: str) -> tuple[str, str]:
    """A column's name may have an equals sign in it, and so may a class word, but a role or a class has none."""
    left, _, right = text.partition("=") if flag == "--column" else text.rpartition("=")
    if not (left.strip() and right.strip()):
        raise InputError(f"{flag} {text!r}: write it as {form}.")
    return left.strip(), right.strip()
