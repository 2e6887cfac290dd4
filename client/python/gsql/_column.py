"""One column of a frame, as array libraries see it."""

from typing import Any

import numpy
import pyarrow
from numpy.typing import DTypeLike, NDArray

from ._capsules import View, dlpack_capsule
from ._layout import ColumnLayout
from ._memory import CPU, Expansion, Memory
from ._result import Result


class Column:
    """What frame["x"] returns: pass it to cupy.asarray, torch.from_dlpack or the like.

    Each array made from it keeps its memory alive. Consumers of __cuda_array_interface__ hold only the
    column, so once that has been read the column itself counts as such an array.
    """

    def __init__(self, result: Result, layout: ColumnLayout, fill: bytes | None = None) -> None:
        self._result, self._layout, self._fill = result, layout, fill
        self._pinned: list[View] = []

    @property
    def name(self) -> str:
        return self._layout.name

    @property
    def type(self) -> pyarrow.DataType:
        return self._layout.type

    @property
    def null_count(self) -> int:
        return self._layout.null_count if self._fill is None else 0

    @property
    def dtype(self) -> numpy.dtype[Any]:
        """The element type of arrays made from the column. TypeError if there can be none."""
        types = pyarrow.types
        if types.is_boolean(self.type):
            return numpy.dtype(bool)
        if types.is_floating(self.type):
            return numpy.dtype(f"float{self.type.bit_width}")
        if types.is_integer(self.type) or types.is_date(self.type) or types.is_timestamp(self.type):
            return numpy.dtype(f"int{self.type.bit_width}")
        hint = "cast it with ::float8" if types.is_decimal(self.type) else "use to_arrow() or to_cudf()"
        if self._layout.elements:
            hint += ", or unnest it in the query"
        raise TypeError(f"column {self.name!r} is {self.type}, which an array cannot hold: {hint}")

    def __len__(self) -> int:
        return self._result.layout.rows

    def __repr__(self) -> str:
        return f"<gsql.Column {self.name!r}: {self.type}, {len(self)} rows, {self.null_count} NULLs>"

    def fill_null(self, value: object) -> "Column":
        """Return the column with value for each NULL. If there are any, its arrays are copies."""
        width = self.dtype.itemsize
        element = pyarrow.array([value])
        if pyarrow.types.is_integer(element.type):  # Arrow makes a date only from an integer of its width.
            element = element.cast(pyarrow.from_numpy_dtype(self.dtype))
        element = element.cast(self.type)
        if element.null_count:
            raise ValueError("the fill value must not be None")
        fill = bytes([element[0].as_py()]) if self.dtype == bool else element.buffers()[1].to_pybytes()
        return Column(self._result, self._layout, self._fill or fill[:width])

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._result.device.kind, self._result.device.ordinal

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """The data is complete before this returns, so no stream has to wait for it."""
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            raise BufferError(f"column {self.name!r} is on device {self.__dlpack_device__()}")
        return dlpack_capsule(self._view(copy), self._result.device)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self._result.device.kind == CPU:
            raise AttributeError("a column in host memory has no __cuda_array_interface__")
        if self._result.closed or not self._pinned:
            self._pinned.append(self._view(None))
        interface = self._pinned[0].__array_interface__ | {"stream": None}
        return interface if len(self) else interface | {"data": (0, False)}

    def __jax_array__(self) -> Any:
        """Steers jax.numpy.asarray away from __cuda_array_interface__, of which JAX keeps no owner."""
        import jax.dlpack

        return jax.dlpack.from_dlpack(self)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if self._result.device.kind != CPU:
            raise TypeError(f"column {self.name!r} is on the GPU: use to_pandas() for a copy on the host")
        return numpy.asarray(self._view(copy), dtype)

    def _view(self, copy: bool | None) -> View:
        dtype, packed = self.dtype, self.dtype == bool
        if self.null_count:
            raise ValueError(
                f"column {self.name!r} has {self.null_count} NULLs, which an array cannot hold: "
                f"use frame[{self.name!r}].fill_null(value), or COALESCE in the query"
            )
        in_place = not packed and not self._layout.null_count
        if copy is False and not in_place:
            raise BufferError(f"column {self.name!r} needs a copy to unpack booleans or fill NULLs")

        memory, device = self._result.memory(), self._result.device
        validity, values = self._layout.addresses(memory)
        if in_place and not copy or not len(self):
            return View(memory, values, len(self), dtype)
        expanded = Memory(device.allocate(len(self) * dtype.itemsize))
        fill = self._fill or bytes(dtype.itemsize)
        device.expand(expanded.address, Expansion(values, validity, len(self), packed, fill))
        return View(expanded, expanded.address, len(self), dtype)
