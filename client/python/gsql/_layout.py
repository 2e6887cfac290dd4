"""Where a result's Arrow buffers lie in its allocation."""

import json
from typing import Any, NamedTuple

import pyarrow

from ._memory import Device, Memory

BUFFER_ALIGNMENT = 256
_LARGE_TYPES = {pyarrow.large_string().id, pyarrow.large_binary().id, pyarrow.large_list(pyarrow.null()).id}


class ColumnLayout(NamedTuple):
    name: str
    type: pyarrow.DataType
    null_count: int
    buffers: list[tuple[int, int]]  # Offsets and sizes, in Arrow's order: validity comes first.
    elements: "Elements | None" = None  # Only a list has them.

    @classmethod
    def of_entry(cls, field: pyarrow.Field, entry: dict[str, Any], allocated: bool) -> "ColumnLayout":
        buffers = [(offset, size) if allocated else (0, 0) for offset, size in entry["buffers"]]
        elements = None
        if "children" in entry:
            [child] = entry["children"]
            elements = Elements(child["length"], cls.of_entry(field.type.value_field, child, allocated))
        return cls(field.name, field.type, entry["null_count"], buffers, elements)

    @property
    def end(self) -> int:
        own = max(offset + size for offset, size in self.buffers)
        return max(own, self.elements.layout.end) if self.elements else own

    def addresses(self, memory: Memory) -> list[int]:
        """Return the buffers' addresses, with 0 for the validity of a column without NULLs."""
        validity, *others = (memory.address + offset for offset, _ in self.buffers)
        return [validity if self.null_count else 0, *others]

    def read(self, device: Device, memory: Memory, rows: int) -> pyarrow.Array:
        """Return the first rows on the host, reading no more than they need."""
        starts = [offset for offset, _ in self.buffers]
        validity = device.read(memory, starts[0], (rows + 7) // 8) if self.null_count else None
        if len(starts) == 2 and not self.elements:
            values = device.read(memory, starts[1], (rows * self.type.bit_width + 7) // 8)
            return pyarrow.Array.from_buffers(self.type, rows, [validity, values])
        width = 8 if self.type.id in _LARGE_TYPES else 4
        offsets = device.read(memory, starts[1], (rows + 1) * width)
        last = int.from_bytes(offsets[-width:], "little")
        if self.elements:
            children = [self.elements.layout.read(device, memory, last)]
            return pyarrow.Array.from_buffers(self.type, rows, [validity, offsets], children=children)
        text = device.read(memory, starts[2], last)
        return pyarrow.Array.from_buffers(self.type, rows, [validity, offsets, text])


class Elements(NamedTuple):
    """The elements of all rows of a list."""

    length: int
    layout: ColumnLayout


class Layout(NamedTuple):
    schema: pyarrow.Schema
    rows: int
    columns: list[ColumnLayout]

    @classmethod
    def of_lease(cls, lease: dict[str, Any]) -> "Layout":
        schema, rows = pyarrow.ipc.read_schema(pyarrow.py_buffer(lease["arrow_schema"])), lease["row_count"]
        entries = zip(schema, json.loads(lease["layout"]), strict=True)
        columns = [ColumnLayout.of_entry(field, entry, rows > 0) for field, entry in entries]
        return cls(schema, rows, columns)

    @property
    def used_bytes(self) -> int:
        return max((column.end for column in self.columns), default=0)

    def to_json(self) -> str:
        return json.dumps(
            [{"name": c.name, "null_count": c.null_count, "buffers": c.buffers} for c in self.columns]
        )
