"""Lets the steps of one `evocast run` share a large table that one of them has already parsed.

The copies live in a private folder that lasts as long as the run. Anywhere else, each tool parses its own inputs.
"""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Collection
from pathlib import Path

import pandas as pd

FOLDER = "EVOCAST_PARSED_TABLES"  # the variable that names the folder


def parsed_once(read: Callable[..., pd.DataFrame], path: Path, without: Collection[str] = ()) -> pd.DataFrame:
    """The result of `read(path)`, or of `read(path, without)` if some columns are not wanted."""
    if FOLDER not in os.environ:
        return read(path, without) if without else read(path)
    status = path.stat()
    identity = f"{read.__name__} {status.st_dev} {status.st_ino} {status.st_size} {status.st_mtime_ns}"
    folder = Path(os.environ[FOLDER], hashlib.sha256(identity.encode()).hexdigest())
    if not folder.exists():
        table = read(path)
        _store(table, folder)
        for name in without:
            del table[name]
        return table
    files = [file for file in sorted(folder.iterdir()) if file.name.partition("-")[2] not in without]
    return pd.DataFrame({file.name.partition("-")[2]: pd.read_pickle(file) for file in files}, copy=False)


def _store(table: pd.DataFrame, folder: Path) -> None:
    """One file per column, so that a step loads only those that it needs."""
    unfinished = Path(tempfile.mkdtemp(dir=folder.parent))
    for number, (name, column) in enumerate(table.items()):
        column.to_pickle(unfinished / f"{number:03}-{name}")
    try:
        unfinished.rename(folder)
    except OSError:  # a step beside this one was quicker
        shutil.rmtree(unfinished)
