"""CuPy, PyTorch, JAX and Numba on a real GPU."""

import gc
from collections.abc import Callable
from typing import Any

import numpy
import pytest

import gsql
from harness import has_real_gpu, leased_bytes, select, value, wait_until

pytestmark = pytest.mark.skipif(not has_real_gpu(), reason="needs a GPU")

# The module, how it takes a column, and where its array says that it is.
Consumer = tuple[str, Callable[[Any, gsql.Column], Any], Callable[[Any], int]]
CONSUMERS: dict[str, Consumer] = {
    "cupy.from_dlpack": ("cupy", lambda m, c: m.from_dlpack(c), lambda a: a.data.ptr),
    "cupy.asarray": ("cupy", lambda m, c: m.asarray(c), lambda a: a.data.ptr),
    "torch.from_dlpack": ("torch", lambda m, c: m.from_dlpack(c), lambda a: a.data_ptr()),
    "torch.as_tensor": ("torch", lambda m, c: m.as_tensor(c, device="cuda"), lambda a: a.data_ptr()),
    "jax.from_dlpack": ("jax.numpy", lambda m, c: m.from_dlpack(c), lambda a: a.unsafe_buffer_pointer()),
    "jax.asarray": ("jax.numpy", lambda m, c: m.asarray(c), lambda a: a.unsafe_buffer_pointer()),
    "numba": ("numba.cuda", lambda m, c: m.as_cuda_array(c), lambda a: a.__cuda_array_interface__["data"][0]),
}


@pytest.mark.parametrize("consumer", CONSUMERS)
def test_reads_in_place(con: gsql.Connection, gpu_delivery: str, consumer: str) -> None:
    module, take, pointer_of = CONSUMERS[consumer]
    library = pytest.importorskip(module)
    with select(con, gpu_delivery, "SELECT i, i::real AS x FROM numbers ORDER BY i") as frame:
        array = take(library, frame["x"])
        assert pointer_of(array) == frame["x"].__cuda_array_interface__["data"][0]
    assert leased_bytes(con) > 0, "the array does not hold the lease"
    assert (array.copy_to_host() if consumer == "numba" else array).tolist() == list(range(1000))
    del array
    gc.collect()  # JAX drops its references only then.
    wait_until(lambda: leased_bytes(con) == 0)


def test_a_checksum_taken_at_once_on_another_stream(con: gsql.Connection, gpu_delivery: str) -> None:
    cupy, rows = pytest.importorskip("cupy"), 4_000_000
    con.execute(f"CREATE TABLE many AS SELECT i::bigint AS i FROM generate_series(1, {rows}) AS g(i)")
    with cupy.cuda.Stream(non_blocking=True):
        for k in range(1, 11):
            with select(
                con, gpu_delivery, "SELECT i * :k AS i, i % 2 = 0 AS even FROM many", {"k": k}
            ) as frame:
                # The sums are only queued when the frame closes.
                sums = cupy.asarray(frame["i"]).sum(), cupy.from_dlpack(frame["even"]).sum()
            assert tuple(map(int, sums)) == (k * rows * (rows + 1) // 2, rows // 2)


@pytest.mark.usefixtures("gpu")
def test_loads_each_library_s_arrays(con: gsql.Connection) -> None:
    cupy, torch, jnp, cuda = map(pytest.importorskip, ["cupy", "torch", "jax.numpy", "numba.cuda"])
    numbers = numpy.arange(1000, dtype="int32")
    arrays = {
        "c": cupy.arange(1000),
        "t": torch.arange(2000, device="cuda").reshape(1000, 2)[:, 1],
        "j": jnp.asarray(numbers),
        "n": cuda.to_device(numbers),
        "flag": torch.arange(1000, device="cuda") < 10,
    }
    con.load_table("loaded", arrays)
    assert (
        value(con, "SELECT count(*) FROM loaded WHERE t = 2 * c + 1 AND j = c AND n = c AND flag = (c < 10)")
        == 1000
    )
