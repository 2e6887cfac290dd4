"""Time a scan's numeric result from the call to a PyTorch tensor on the GPU, by each way there is."""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy
import psycopg
import torch

import gsql
from harness import Server

QUERY = "SELECT x FROM points"
PART_ROWS = 1_000_000
MODULUS = 1000


def create_points(con: gsql.Connection, rows: int) -> None:
    con.execute(
        f"CREATE TABLE part AS SELECT (i % {MODULUS})::float8 AS x FROM generate_series(1, {PART_ROWS}) g(i)"
    )
    con.execute(f"CREATE TABLE points AS SELECT x FROM part, generate_series(1, {rows // PART_ROWS})")


def measure(label: str, rows: int, runs: int, fetch: Callable[[], Any]) -> None:
    """Check and time each run. The first warms the server, and is not counted."""
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        tensor = fetch()
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) * 1000)
        assert tensor.is_cuda and len(tensor) == rows, label
        assert tensor.sum().item() == rows * (MODULUS - 1) / 2, label
        del tensor
    median, megabytes = statistics.median(times[1:]), rows * 8 / 1e6
    print(
        f"| {label} | {megabytes:,.0f} | {median:,.1f} | {max(times[1:]):,.1f} | {megabytes / median:,.3f} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=int, default=125, help="of float8 rows (default: 125, or 1 GB)")
    rows = parser.parse_args().millions * PART_ROWS

    with Server("--device", "0") as server, server.connect() as con:

        def in_place(delivery: Any) -> Any:
            with con.select_ipc_gpu(QUERY, delivery=delivery) as frame:
                return torch.from_dlpack(frame["x"])

        def through_host() -> Any:
            with con.select_ipc_host(QUERY) as frame:
                return torch.from_dlpack(frame["x"]).cuda()

        def as_rows() -> Any:
            fetched = con.execute("SELECT x FROM part").fetchall()
            return torch.from_numpy(numpy.fromiter((x for (x,) in fetched), float)).cuda()

        create_points(con, rows)
        print(f"{torch.cuda.get_device_name()}, psycopg's {psycopg.pq.__impl__} implementation\n")
        print("| Way | MB | Median ms | Worst ms | GB/s |\n|---|---|---|---|---|")
        measure("select_ipc_gpu, by descriptor", rows, 20, lambda: in_place("descriptor"))
        measure("select_ipc_gpu, by handle", rows, 20, lambda: in_place("handle"))
        measure("Arrow through host memory", rows, 3, through_host)
        measure(f"fetching rows, {PART_ROWS:,} of them only", PART_ROWS, 1, as_rows)


if __name__ == "__main__":
    main()
