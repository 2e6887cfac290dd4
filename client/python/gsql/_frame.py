"""A query's result, mapped from the server's memory."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, Self

import numpy
import pandas
import pyarrow
from numpy.typing import DTypeLike, NDArray

from ._capsules import arrow_capsules
from ._column import Column
from ._layout import BUFFER_ALIGNMENT, Layout
from ._memory import CPU, Device, Memory
from ._result import Result


class Frame:
    """Columns in Arrow's layout, on the GPU or in shared host memory. Threads may share a frame."""

    def __init__(self, result: Result, lease_id: str | None) -> None:
        self._result = result
        self.lease_id = lease_id
        """As gsql_leases lists it. None if the frame has no rows, or is a copy."""

    @property
    def schema(self) -> pyarrow.Schema:
        return self._result.layout.schema

    @property
    def columns(self) -> list[str]:
        return [column.name for column in self._result.layout.columns]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.columns)

    @property
    def closed(self) -> bool:
        return self._result.closed

    def __len__(self) -> int:
        return self._result.layout.rows

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __getitem__(self, key: str | int) -> Column:
        """Return a column by name or position."""
        self._result.memory()
        if isinstance(key, str):
            if (count := self.columns.count(key)) != 1:
                raise KeyError(f"{count} of the columns {self.columns} are named {key!r}")
            key = self.columns.index(key)
        return Column(self._result, self._result.layout.columns[key])

    def __repr__(self) -> str:
        device = self._result.device
        place = "closed" if self.closed else "host" if device.kind == CPU else f"GPU {device.ordinal}"
        columns = ", ".join(f"{field.name}: {field.type}" for field in self.schema)
        return f"<gsql.Frame ({place}) of {len(self)} rows: {columns}>"

    def close(self) -> None:
        """Bar new access, and give the memory back: now, or else when the last array made from it goes."""
        self._result.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def head(self, n: int = 5) -> pandas.DataFrame:
        """Return the first n rows, or all but the last -n. Only those leave the GPU."""
        return to_pandas(self._read(len(range(len(self))[:n])))

    def to_arrow(self) -> pyarrow.Table:
        """Return a table on the host: a copy of a GPU frame, or a view of a host frame."""
        return self._read(len(self))

    def to_pandas(self) -> pandas.DataFrame:
        """Like to_arrow. The columns have Arrow's types, so NULLs and decimals stay exact."""
        return to_pandas(self.to_arrow())

    def to_cudf(self) -> Any:
        """Hand the frame to cuDF through the Arrow device interface. Column names must be unique."""
        if duplicates := [name for name, count in Counter(self.columns).items() if count > 1]:
            raise ValueError(f"cuDF cannot hold duplicate column names {duplicates}: rename them with AS")
        import cudf
        import pylibcudf

        table = pylibcudf.Table.from_arrow(self)
        return cudf.DataFrame.from_pylibcudf(table, metadata={"columns": self.columns, "index": None})

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """Copy a host frame into an array of shape (rows, columns).

        Without dtype, the array has the type that holds every column's type exactly.
        """
        self._result.memory()
        if self._result.device.kind != CPU:
            raise TypeError("the frame is on the GPU: use to_pandas() for a copy on the host")
        if copy is False:
            raise ValueError("copy=False is impossible: the columns of a frame are separate buffers")
        columns = [self[index] for index in range(len(self.columns))]
        array = numpy.empty(self.shape, _find_common_dtype(columns) if dtype is None else dtype)
        for index, column in enumerate(columns):
            array[:, index] = numpy.asarray(column)
        return array

    def __arrow_c_schema__(self) -> object:
        return self.schema.__arrow_c_schema__()

    def __arrow_c_device_array__(
        self, requested_schema: object = None, **kwargs: object
    ) -> tuple[object, object]:
        """The interface lets a producer ignore requested_schema."""
        if unknown := [name for name, value in kwargs.items() if value is not None]:
            raise NotImplementedError(f"unsupported keyword arguments: {unknown}")
        return arrow_capsules(self._result.layout, self._result.memory(), self._result.device)

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle by value, since a pickle may be loaded any number of times, and after the lease ends."""
        layout, device = self._result.layout, self._result.device
        return unleased_frame, (layout, device, device.read(self._result.memory(), 0, layout.used_bytes))

    def _read(self, rows: int) -> pyarrow.Table:
        memory, device = self._result.memory(), self._result.device
        arrays = [column.read(device, memory, rows) for column in self._result.layout.columns]
        return pyarrow.table(arrays, schema=self.schema)


def _find_common_dtype(columns: list[Column]) -> numpy.dtype[Any]:
    """NumPy's own promotion takes int64 with a float to float64, which rounds integers above 2**53."""
    common = numpy.result_type(bool, *(column.dtype for column in columns))
    for column in columns:
        if column.dtype == numpy.int64 and common.kind == "f":
            raise TypeError(
                f"column {column.name!r} is {column.type}, which the frame's common dtype {common} "
                "cannot hold exactly: pass dtype, or cast the columns to one type in the query"
            )
    return common


def unleased_frame(layout: Layout, device: Device, data: pyarrow.Buffer | None = None) -> Frame:
    """Return a frame in this process's own memory. Even without rows, strings have one offset of 0."""
    memory = Memory(device.allocate(layout.used_bytes + BUFFER_ALIGNMENT))
    if data:
        device.write(memory.address, data)
    return Frame(Result(layout, device, memory), None)


def to_pandas(table: pyarrow.Table) -> pandas.DataFrame:
    frame = pandas.DataFrame(dict(enumerate(map(_pandas_column, table.columns))), copy=False)
    frame.columns = table.column_names  # They need not be distinct.
    return frame


def _pandas_column(column: pyarrow.ChunkedArray) -> Any:
    if pyarrow.types.is_interval(getattr(column.type, "value_type", column.type)):
        # ArrowDtype takes these, but then cannot even print them.
        return column.to_pandas()
    return pandas.arrays.ArrowExtensionArray(column)
