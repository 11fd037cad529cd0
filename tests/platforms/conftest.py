"""One Galaxy for all the tests that need it, with the test data uploaded once."""

import pytest
from galaxy_api import finished, new_history, upload
from helpers import DATA, PROGRAMS, free_port

from evocast.commands.galaxy import local_galaxy


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Connections as Galaxy's user and as its administrator."""
    with pytest.MonkeyPatch.context() as environment:
        # Galaxy fetches from no local address unless it is listed, and a test serves reference files on this one.
        environment.setenv("GALAXY_CONFIG_FETCH_URL_ALLOWLIST", "127.0.0.1")
        with local_galaxy(tmp_path_factory.mktemp("galaxy"), free_port(), install=PROGRAMS / "galaxy") as connections:
            yield connections


@pytest.fixture(scope="session")
def galaxy(server):
    return server[0]


@pytest.fixture(scope="session")
def uploaded(galaxy):
    """Each file of test-data as an input of a tool or workflow, by its path there. Any history can use these."""
    paths = sorted(path for path in DATA.rglob("*") if path.is_file() and path.suffix not in (".sh", ".md", ".py"))
    history = new_history(galaxy)
    datasets = upload(galaxy, history, *paths)
    finished(galaxy, history)
    return {str(path.relative_to(DATA)): dataset for path, dataset in zip(paths, datasets, strict=True)}
