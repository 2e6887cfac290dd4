"""SQL over tables that are spread across several servers, with Dask as the scheduler."""

try:
    from ._context import Context
except ModuleNotFoundError as error:
    if error.name in ("dask", "distributed"):
        error.add_note("gsql.dask needs Dask: pip install 'gsql[dask]', or conda install -c conda-forge dask")
    raise
from ._server import ShardError

__all__ = ["Context", "ShardError"]
