"""Turns what a table is loaded from into pieces of Arrow, and deals a piece's rows out to shards."""

import os
import zlib
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import dask
import dask.dataframe
import numpy
import pyarrow
import pyarrow.dataset
from numpy.typing import NDArray

from .._load import decoded, to_arrow, value_type, without_views

_PIECE_BYTES = 128 << 20


class Source(NamedTuple):
    schema: pyarrow.Schema
    pieces: list[Any]  # Each is a delayed Arrow table.


def open_source(data: object) -> Source:
    if isinstance(data, str | os.PathLike | list):
        return _open_files(data)
    if isinstance(data, dask.dataframe.DataFrame):
        return _open_frame(data)
    table = to_arrow(data, preserve_index=False)
    table = table.cast(without_views(table.schema))
    rows = max(1, table.num_rows * _PIECE_BYTES // max(table.nbytes, _PIECE_BYTES))
    # A slice would be pickled with all of its table's buffers.
    starts = range(0, table.num_rows, rows)
    pieces = [table.take(numpy.arange(start, min(start + rows, table.num_rows))) for start in starts]
    return Source(table.schema, [dask.delayed(piece, pure=False, traverse=False) for piece in pieces])


def _open_files(paths: object) -> Source:
    dataset = pyarrow.dataset.dataset(paths, format="parquet", partitioning="hive")
    if not (files := list(dataset.get_fragments())):
        raise FileNotFoundError(f"there is no Parquet file in {paths!r}")
    schema = _common_schema([dataset.schema, *(file.physical_schema for file in files)])
    reads = [partial(_read_row_group, part, schema) for file in files for part in file.split_by_row_group()]
    return Source(schema, [dask.delayed(read, pure=False)() for read in reads])


def _common_schema(schemas: Iterable[pyarrow.Schema]) -> pyarrow.Schema:
    """Return one that has every column, in a type that holds all of its values."""
    return pyarrow.unify_schemas(list(map(decoded, schemas)), promote_options="permissive")


def _read_row_group(part: Any, schema: pyarrow.Schema) -> pyarrow.Table:
    return part.to_table(schema=schema)


def _open_frame(frame: Any) -> Source:
    pieces = [dask.delayed(to_arrow)(partition, False) for partition in frame.to_delayed()]
    schema = to_arrow(frame._meta, preserve_index=False).schema
    # Only their values say what type objects have, and categories that Dask does not know yet.
    categories = (frame[name] for name, dtype in frame.dtypes.items() if dtype == "category")
    if any(map(pyarrow.types.is_null, schema.types)) or not all(column.cat.known for column in categories):
        schema = _common_schema(dask.compute(*(piece.schema for piece in pieces)))
    return Source(schema, pieces)


def check_key(schema: pyarrow.Schema, key: str) -> None:
    if schema.names.count(key) != 1:
        raise ValueError(f"shard_by must name one of the columns {schema.names}, not {key!r}")
    type_ = value_type(schema.field(key).type)
    if not (_is_text(type_) or type_ == pyarrow.date32() or pyarrow.types.is_integer(type_)):
        raise TypeError(f"a shard key is an integer, a string or a date32, but {key!r} is {type_}")
    if type_ == pyarrow.uint64():
        raise TypeError(f"a shard key must fit a bigint: convert {key!r} from uint64 to int64")


def shard_numbers(keys: pyarrow.ChunkedArray, shards: int) -> NDArray[numpy.uint64]:
    """Return each key's shard. Stored tables depend on this, so it must never change."""
    type_ = value_type(keys.type)
    if _is_text(type_):
        texts = (
            keys.cast(type_).cast(pyarrow.large_binary()).fill_null(b"").combine_chunks().dictionary_encode()
        )
        sums = numpy.array([zlib.crc32(text) for text in texts.dictionary.to_pylist()], numpy.int64)
        values = sums[texts.indices.to_numpy()]
    else:
        numbers = keys.cast(type_).cast(pyarrow.int32() if type_ == pyarrow.date32() else type_)
        values = numbers.cast(pyarrow.int64()).fill_null(0).to_numpy()
    golden_ratio = numpy.uint64(0x9E3779B97F4A7C15)  # The product's high bits spread keys of any stride.
    mixed: NDArray[numpy.uint64] = values.view(numpy.uint64) * golden_ratio >> numpy.uint64(32)
    return mixed * numpy.uint64(shards) >> numpy.uint64(32)


def _is_text(type_: pyarrow.DataType) -> bool:
    return type_ in (pyarrow.string(), pyarrow.large_string())
