"""Servers for the tests and the benchmark, and the three ways in which a frame is delivered."""

import ctypes
import functools
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import numpy
import pytest

import gsql
from gsql import _capsules, _cuda
from gsql._memory import CPU, CUDA

REPOSITORY = Path(__file__).resolve().parents[3]
BINARY = Path(os.environ.get("GSQL_BINARY", REPOSITORY / "bin/gsqld"))
PATIENCE_SECONDS = 20


class Server:
    """A gsqld of its own, on free ports."""

    def __init__(self, *flags: str) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="gsql")
        self._log = Path(self._folder.name, "log")
        places = ["--listen", "127.0.0.1:0", "--http", "127.0.0.1:0", "--data", f"{self._folder.name}/data"]
        with self._log.open("w") as log:
            self.process = subprocess.Popen([str(BINARY), *places, *flags], stdout=log, stderr=log)
        ready = re.compile(r"psql -h \S+ -p (\d+) ")
        wait_until(lambda: bool(ready.search(self.log)) or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.port = int(ready.findall(self.log)[0])

    @property
    def log(self) -> str:
        return self._log.read_text()

    @property
    def uri(self) -> str:
        return f"postgresql://gsql@127.0.0.1:{self.port}/gsql"

    def connect(self, user: str = "gsql") -> gsql.Connection:
        return connect(self.port, user)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        print(self.log)
        self._folder.cleanup()


def connect(port: int, user: str = "gsql") -> gsql.Connection:
    return gsql.connect(host="127.0.0.1", port=port, user=user, dbname="gsql")


def require(available: object, what: str) -> None:
    """Skip a test whose tool is missing, or fail it in CI."""
    if not available and os.environ.get("CI"):
        pytest.fail(f"missing: {what}")
    if not available:
        pytest.skip(f"missing: {what}", allow_module_level=True)


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"still not so after {PATIENCE_SECONDS} s"
        time.sleep(0.005)


def value(con: gsql.Connection, query: str, parameters: Any = None) -> Any:
    [(only,)] = con.execute(query, parameters)
    return only


def leased_bytes(con: gsql.Connection) -> int:
    return int(value(con, "SELECT lease_bytes FROM gsql_server"))


def select(
    con: gsql.Connection, delivery: Any, query: str, parameters: Any = None, first_n: int = -1
) -> gsql.Frame:
    """delivery is "host", "descriptor" or "handle"."""
    if delivery == "host":
        return con.select_ipc_host(query, parameters, first_n)
    return con.select_ipc_gpu(query, parameters, first_n=first_n, delivery=delivery)


@functools.cache
def has_real_gpu() -> bool:
    try:
        _cuda.load_driver()
    except gsql.CudaError:
        return False
    return not hasattr(ctypes.CDLL("libcuda.so.1"), "nvrtcVersion")  # The mock is both libraries.


def array_of(column: gsql.Column) -> Any:
    """Return CuPy's or NumPy's array over a column's memory, made through DLPack."""
    if column.__dlpack_device__()[0] == CPU:
        return numpy.from_dlpack(column)
    if has_real_gpu():
        import cupy

        return cupy.from_dlpack(column)
    return numpy.from_dlpack(_OnMockGpu(column))


class _OnMockGpu:
    """Relabels a column's capsule, since the host can read the mock's memory."""

    def __init__(self, column: gsql.Column) -> None:
        self._column = column

    def __dlpack__(self, **_: object) -> Any:
        capsule = self._column.__dlpack__()
        tensor = _capsules._DLTensorStart.from_address(_capsules._capsule_pointer(capsule, b"dltensor"))
        assert (tensor.device_type, tensor.device_id) == (CUDA, 0)
        tensor.device_type = CPU
        return capsule
