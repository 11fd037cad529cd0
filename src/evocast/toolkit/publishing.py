"""Makes results appear whole or not at all, and never in place of a user's own files."""

import fcntl
import hashlib
import json
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evocast.errors import InputError, examples
from evocast.toolkit.declaration import SUMMARY, Kind, Option, Parameter

FORCE = Parameter(
    "force",
    Kind.SWITCH,
    Option("Replace files", "This includes files that no earlier run of this command wrote.", advanced=True),
)
_UNFINISHED = ".evocast-unfinished"
_FINGERPRINTED_BYTES = 1 << 24


@contextmanager
def published(
    outdir: Path, command: str, names: Iterable[str], inputs: Collection[Path] = (), force: bool = False
) -> Iterator[Path]:
    """A folder whose files replace those of the command's earlier run in `outdir`, if the block succeeds.

    `summary.json` records which files a run wrote. Any other file in the way, or one that has changed since, is the
    user's: the run is refused, before the block starts.

    Parameters
    ----------
    command : the tool or workflow that writes.
    names : the files that it may write, relative to `outdir`. A `*` stands for a number of four digits.
    inputs : files that are never replaced or removed, even with `force`.
    force : replace the user's files too.
    """
    with _locked(outdir) as work:
        refuse_replacing(outdir, command, names, inputs, force)
        yield work / "new"
        _record(work / "new", command)
        # A long run gives the user time to save a file here, so the question is asked again.
        new = _files(work / "new")
        earlier = refuse_replacing(outdir, command, map(str, new), inputs, force)
        stale = [path for path in earlier - {outdir / name for name in new} if not any(map(path.samefile, inputs))]
        _commit(work, [path.relative_to(outdir) for path in stale])


def refuse_replacing(
    outdir: Path, command: str, names: Iterable[str], inputs: Collection[Path] = (), force: bool = False
) -> set[Path]:
    """Stop if one of the `names` is a user's file. Returns the files of the command's earlier run."""
    earlier, others = _written_before(outdir, command), []
    patterns = {name.replace("*", "[0-9]" * 4) for name in (*names, SUMMARY.file)}
    for path in sorted(path for pattern in patterns for path in outdir.glob(pattern)):
        if path.is_dir():
            raise InputError(f"The folder {path} has the name of a result. Choose another --outdir.")
        if path.exists() and any(map(path.samefile, inputs)):
            raise InputError(f"The results would overwrite the input {path}. Choose another --outdir.")
        if path not in earlier:
            others.append(path.relative_to(outdir))
    if others and not force:
        raise InputError(
            f"The results would replace {examples(others)} in {outdir}, which an earlier run of '{command}' did not "
            "write, or which changed since. Choose another --outdir, or give --force."
        )
    return earlier


@contextmanager
def staged(outdir: Path) -> Iterator[Path]:
    """A folder whose files move into `outdir` if the block succeeds. They must not be there already."""
    with _locked(outdir) as work:
        yield work / "new"
        _commit(work, [])


@contextmanager
def _locked(outdir: Path) -> Iterator[Path]:
    """A hidden folder in `outdir` that no other run is using, cleared of what a killed run left."""
    work = outdir / _UNFINISHED
    created = [folder for folder in (outdir, *outdir.parents) if not folder.exists()]
    try:
        work.mkdir(parents=True, exist_ok=True)
        lock = (work / "lock").open("a")
    except OSError as error:
        raise InputError(f"Cannot write to {outdir}: {error.strerror}. Choose another --outdir.") from None
    with lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # the system releases it when its process dies
        except (BlockingIOError, PermissionError):
            raise InputError(f"Another run is writing to {outdir}. Wait for it, or choose another --outdir.") from None
        except OSError:  # some clusters' file systems have no locks
            pass
        try:
            _move_into_place(work)
            shutil.rmtree(work / "new", ignore_errors=True)
            (work / "new").mkdir()
            yield work
        finally:
            if not (work / "commit").exists():
                shutil.rmtree(work, ignore_errors=True)
            for folder in created:
                with suppress(OSError):  # it holds results
                    folder.rmdir()


def _commit(work: Path, stale: Collection[Path]) -> None:
    """Once the file `commit` exists, the results are published: by this run or, if it is killed, by the next."""
    for name in _files(work / "new"):  # what may fail comes before what replaces
        (work.parent / name).parent.mkdir(parents=True, exist_ok=True)
    (work / "stale").write_text(json.dumps(list(map(str, stale))))
    (work / "stale").rename(work / "commit")
    _move_into_place(work)


def _move_into_place(work: Path) -> None:
    if not (work / "commit").exists():
        return
    outdir, names = work.parent, _files(work / "new")
    # A summary marks its folder as complete, so the old one goes first and the new one comes last.
    summaries = sorted((name for name in names if name.name == SUMMARY.file), key=lambda name: -len(name.parts))
    for name in summaries:
        (outdir / name).unlink(missing_ok=True)
    for name in map(Path, json.loads((work / "commit").read_text())):
        (outdir / name).unlink(missing_ok=True)
        if name.parent.parts and not any(name.parent == new.parent for new in names):
            with suppress(OSError):  # it holds other files
                (outdir / name.parent).rmdir()
    for name in [name for name in names if name not in summaries] + summaries:
        (work / "new" / name).replace(outdir / name)
    (work / "commit").unlink()


def _record(folder: Path, command: str) -> None:
    path = folder / SUMMARY.file
    summary = json.loads(path.read_text()) if path.exists() else {}
    files = {str(name): fingerprint(folder / name) for name in _files(folder) if folder / name != path}
    path.write_text(json.dumps(summary | {"written": {"command": command, "files": files}}, indent=2) + "\n")


def _written_before(outdir: Path, command: str) -> set[Path]:
    """The files in `outdir` that an earlier run of the command wrote, and that are still as it left them."""
    try:
        written = json.loads((outdir / SUMMARY.file).read_text())["written"]
        earlier_command, files = written["command"], dict(written["files"])
    except (OSError, ValueError, KeyError, TypeError):  # there is no summary, or it is not one of ours
        return set()
    if earlier_command != command:
        return set()
    present = [name for name in files if (outdir / name).is_file() and not (outdir / name).is_symlink()]
    inside = [name for name in present if (outdir / name).resolve().is_relative_to(outdir.resolve())]
    return {outdir / SUMMARY.file} | {outdir / name for name in inside if fingerprint(outdir / name) == files[name]}


def _files(folder: Path) -> list[Path]:
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


def fingerprint(path: Path) -> str:
    """The size, and a checksum of the start: reading all of a large cohort's tables again would slow every step."""
    with path.open("rb") as file:
        return f"{path.stat().st_size}:{hashlib.sha256(file.read(_FINGERPRINTED_BYTES)).hexdigest()[:16]}"
