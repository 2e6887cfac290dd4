"""Turns a client's columns into relations that the server can read."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy
import pandas
import pyarrow
from psycopg.sql import Identifier

from ._gpu import Gpu
from ._layout import BUFFER_ALIGNMENT, ColumnLayout, Layout
from ._memory import Memory

# A part and its framing must fit in one protocol message.
_PART_BYTES = 32 << 20
# Whoever opens the handle of a smaller allocation can read its neighbours too.
_ALLOCATION_UNIT = 2 << 20
# The limits of the server's numeric, and the scale that it has when none is declared.
_MAX_NUMERIC_DIGITS, _BARE_NUMERIC_SCALE = 38, 16
_GPU_TYPES = [numpy.dtype(name) for name in ("bool", "int16", "int32", "int64", "float32", "float64")]


class Relation(NamedTuple):
    """A call of an import function. parameters is SQL, whose placeholders stand for arguments."""

    function: str
    parameters: str
    arguments: list[object]

    def build_create(self, kind: str, table: str, select_list: str = "*") -> tuple[str, list[object]]:
        """Return a statement that creates a table of these rows, and its arguments."""
        source = f"{self.function}({self.parameters})"
        return f"CREATE {kind} {table} AS SELECT {select_list} FROM {source}", self.arguments

    def build_insert(self, table: str, columns: Sequence[str]) -> tuple[str, list[object]]:
        """Return a statement that appends these rows without rounding them, and its arguments."""
        names = ", ".join(map(quote_identifier, columns))
        source = f"{self.function}({self.parameters}, target_table => ${len(self.arguments) + 1})"
        return f"INSERT INTO {table} ({names}) SELECT * FROM {source}", [*self.arguments, table]


def quote_identifier(name: str) -> str:
    return Identifier(name).as_string()


def is_on_gpu(data: object) -> bool:
    if not isinstance(data, Mapping):
        return False
    on_gpu = {hasattr(array, "__cuda_array_interface__") for array in data.values()}
    if len(on_gpu) > 1:
        raise TypeError("either all of the arrays or none of them must be on the GPU")
    return True in on_gpu


def to_arrow(data: object, preserve_index: bool) -> pyarrow.Table:
    if isinstance(data, pandas.DataFrame):
        return pyarrow.Table.from_pandas(data.reset_index() if preserve_index else data, preserve_index=False)
    return pyarrow.table(data)


def build_select_list(data: object, schema: pyarrow.Schema) -> str:
    """Return the select list that creates a table for data, whose Arrow schema is schema.

    A precision that pyarrow inferred from Decimal objects is removed if the values fit a bare numeric,
    since a column that declared it would round later values.
    """
    if not isinstance(data, pandas.DataFrame | Mapping):
        return "*"
    declared = {
        str(name)
        for name, values in data.items()
        if isinstance(values, pyarrow.Array | pyarrow.ChunkedArray)
        or isinstance(getattr(values, "dtype", None), pandas.ArrowDtype)
    }
    casts = {}
    for field in schema:
        if pyarrow.types.is_decimal(field.type) and field.name not in declared:
            scale, integer_digits = field.type.scale, field.type.precision - field.type.scale
            fits = (
                scale <= _BARE_NUMERIC_SCALE and integer_digits <= _MAX_NUMERIC_DIGITS - _BARE_NUMERIC_SCALE
            )
            casts[field.name] = "::numeric" if fits else f"::numeric({_MAX_NUMERIC_DIGITS}, {scale})"
    return ", ".join(quote_identifier(name) + casts.get(name, "") for name in schema.names) if casts else "*"


def arrow_relations(table: pyarrow.Table) -> Iterator[Relation]:
    """Yield the table in parts, of which there is at least one."""
    if table.nbytes > _PART_BYTES and table.num_rows > 1:
        half = table.num_rows // 2
        for part in table[:half], table[half:]:
            hardly_smaller = part.nbytes > table.nbytes * 3 / 4
            yield from arrow_relations(_unshare(part) if hardly_smaller else part)
        return
    stream = pyarrow.BufferOutputStream()
    with pyarrow.ipc.new_stream(stream, table.schema) as writer:
        writer.write_table(table)
    yield Relation("gsql_import_arrow", "$1", [stream.getvalue().to_pybytes()])


def _unshare(table: pyarrow.Table) -> pyarrow.Table:
    """A slice of a dictionary or of a view array would be sent with the values of all other slices."""
    return table.cast(without_views(table.schema)).cast(decoded(table.schema))


def decoded(schema: pyarrow.Schema) -> pyarrow.Schema:
    return pyarrow.schema(field.with_type(value_type(field.type)) for field in without_views(schema))


def without_views(schema: pyarrow.Schema) -> pyarrow.Schema:
    """pyarrow cannot pick rows out of view arrays, which Polars makes."""
    plain = {pyarrow.string_view(): pyarrow.large_string(), pyarrow.binary_view(): pyarrow.large_binary()}

    def replaced(type_: pyarrow.DataType) -> pyarrow.DataType:
        if pyarrow.types.is_dictionary(type_):
            return pyarrow.dictionary(type_.index_type, replaced(type_.value_type), type_.ordered)
        return plain.get(type_, type_)

    return pyarrow.schema(field.with_type(replaced(field.type)) for field in schema)


def value_type(type_: pyarrow.DataType) -> pyarrow.DataType:
    return type_.value_type if pyarrow.types.is_dictionary(type_) else type_


class _GpuArray(NamedTuple):
    address: int
    rows: int
    stride: int
    dtype: numpy.dtype[Any]


def gpu_relations(gpu: Gpu, data: Mapping[str, Any]) -> Iterator[Relation]:
    """Yield one relation, which can be read until the next is asked for.

    The arrays are copied, on the GPU, into an allocation of their own. Sharing the ones they are in
    would show the server the rest of a memory pool, and not every pool can be shared.
    """
    arrays = {name: _describe(gpu, name, array) for name, array in data.items()}
    layout = _lay_out(arrays)
    if layout.rows == 0:
        yield from arrow_relations(layout.schema.empty_table())
        return
    staged = Memory(gpu.allocate(_round_up(layout.used_bytes, _ALLOCATION_UNIT)))
    gpu.synchronize()  # The kernels that write the arrays may still be queued.
    for array, column in zip(arrays.values(), layout.columns, strict=True):
        _, address = column.addresses(staged)
        if array.dtype == bool:
            gpu.pack(address, array.address, array.rows, array.stride)
        else:
            gpu.gather(address, array.address, array.rows, array.stride, array.dtype.itemsize)
    schema = layout.schema.serialize().to_pybytes()
    yield Relation(
        "gsql_import_gpu",
        "$1, $2::bigint, $3::bigint, $4, $5::text",
        [gpu.share(staged.address), staged.size, layout.rows, schema, layout.to_json()],
    )


def _describe(gpu: Gpu, name: str, array: Any) -> _GpuArray:
    interface = array.__cuda_array_interface__
    dtype, shape, (address, _) = numpy.dtype(interface["typestr"]), interface["shape"], interface["data"]
    if dtype not in _GPU_TYPES:
        raise TypeError(f"array {name!r} is {dtype}: convert it to one of {', '.join(map(str, _GPU_TYPES))}")
    if len(shape) != 1 or interface.get("mask") is not None:
        raise ValueError(f"array {name!r} must have one dimension and no mask")
    if shape[0] and not gpu.holds(address):
        raise ValueError(f"array {name!r} is not on the server's GPU, which is device {gpu.ordinal} here")
    [stride] = interface.get("strides") or [dtype.itemsize]
    return _GpuArray(address, shape[0], stride, dtype)


def _lay_out(arrays: dict[str, _GpuArray]) -> Layout:
    lengths = {name: array.rows for name, array in arrays.items()}
    if len(set(lengths.values())) > 1:
        raise ValueError(f"the arrays differ in length: {lengths}")
    rows, offset, columns = max(lengths.values()), 0, []
    for name, array in arrays.items():
        arrow_type = pyarrow.from_numpy_dtype(array.dtype)
        size = (rows * arrow_type.bit_width + 7) // 8
        columns.append(ColumnLayout(name, arrow_type, 0, [(offset, 0), (offset, size)]))
        offset += _round_up(size, BUFFER_ALIGNMENT)
    return Layout(pyarrow.schema([(column.name, column.type) for column in columns]), rows, columns)


def _round_up(size: int, unit: int) -> int:
    return (size + unit - 1) // unit * unit
