import gc
import os
from collections.abc import Iterator
from contextlib import ExitStack

import pytest

import gsql
import mock_cuda
from harness import BINARY, Server, has_real_gpu, leased_bytes, wait_until

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # JAX would take most of the GPU.


def pytest_report_header() -> str:
    return f"server: {BINARY}; GPU: {'real' if has_real_gpu() else 'a mock driver'}"


def pytest_sessionstart() -> None:
    if not BINARY.exists():
        pytest.exit(f"{BINARY} is missing: run `make build`, or set GSQL_BINARY")


@pytest.fixture(scope="session", autouse=True)
def _driver(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        if not has_real_gpu():
            mock_cuda.install(tmp_path_factory.mktemp("cuda"), patch)
        yield


@pytest.fixture(params=["host", "descriptor", "handle"])
def delivery(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture(params=["descriptor", "handle"])
def gpu_delivery(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture
def gpu() -> None:
    """Asks for a server with a GPU, which may be the mock."""


@pytest.fixture
def flags(request: pytest.FixtureRequest) -> tuple[str, str]:
    """A test's server has a GPU only if the test asks for one, or for a delivery that needs one."""
    names = set(request.fixturenames)
    on_gpu = (
        request.getfixturevalue("delivery") != "host"
        if "delivery" in names
        else names & {"gpu", "gpu_delivery"}
    )
    return "--device", "0" if on_gpu else "none"


@pytest.fixture(scope="session")
def _servers() -> Iterator[dict[tuple[str, str], Server]]:
    servers: dict[tuple[str, str], Server] = {}
    yield servers
    for server in servers.values():
        server.__exit__()


@pytest.fixture
def server(
    request: pytest.FixtureRequest, _servers: dict[tuple[str, str], Server], flags: tuple[str, str]
) -> Iterator[Server]:
    """A shared server with the table numbers(i), from 0 to 999. The test must leave it without leases."""
    if flags not in _servers:
        _servers[flags] = Server(*flags)
        with _servers[flags].connect() as con:
            con.execute("CREATE TABLE numbers AS SELECT i FROM generate_series(0, 999) AS g(i)")
    server = _servers.pop(flags)
    failures = request.session.testsfailed
    with ExitStack() as stop:
        yield stop.enter_context(server)
        if request.session.testsfailed > failures:  # Its traceback may hold leases.
            return
        with server.connect() as con:
            if leased_bytes(con):
                gc.collect()
                wait_until(lambda: leased_bytes(con) == 0)
            for table in set(con.get_tables()) - {"numbers"}:
                con.execute(f'DROP TABLE "{table}"')
        stop.pop_all()
        _servers[flags] = server


@pytest.fixture
def con(server: Server) -> Iterator[gsql.Connection]:
    with server.connect() as connection:
        yield connection
