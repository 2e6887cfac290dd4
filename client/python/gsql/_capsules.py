"""DLPack and Arrow capsules over device memory.

A deleter written with ctypes would run Python code wherever a consumer calls it, which loses an
exception in flight and crashes once the interpreter has shut down. NumPy's and pyarrow's deleters are
compiled, and handle both. So those libraries export a stand-in that refers to the Memory, and the
exported structure is then made to describe the real thing.
"""

import ctypes
from ctypes import POINTER, Structure, c_int32, c_int64, c_void_p
from typing import Any

import numpy
import pyarrow

from ._layout import ColumnLayout, Layout
from ._memory import CPU, Device, Memory

_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_ZERO_OFFSET = pyarrow.py_buffer(bytes(8))


class _DLTensorStart(Structure):
    _fields_ = [("data", c_void_p), ("device_type", c_int32), ("device_id", c_int32)]


class _ArrowArray(Structure):
    _fields_ = [
        ("length", c_int64),
        ("null_count", c_int64),
        ("offset", c_int64),
        ("n_buffers", c_int64),
        ("n_children", c_int64),
        ("buffers", POINTER(c_void_p)),
        ("children", POINTER(c_void_p)),
        ("dictionary", c_void_p),
        ("release", c_void_p),
        ("private_data", c_void_p),
    ]


class _ArrowDeviceArrayStart(Structure):
    _fields_ = [("array", _ArrowArray), ("device_id", c_int64), ("device_type", c_int32)]


class View:
    """A plain array on any device. NumPy may read it only if that is the host."""

    def __init__(self, memory: Memory, address: int, rows: int, dtype: numpy.dtype[Any]) -> None:
        self._memory = memory
        self.__array_interface__ = {
            "version": 3,
            "shape": (rows,),
            "strides": None,
            "typestr": dtype.str,
            "data": (address, False),  # PyTorch refuses read-only arrays.
        }


def dlpack_capsule(view: View, device: Device) -> object:
    """Return an unversioned capsule, which is the only kind that every consumer takes."""
    capsule = numpy.asarray(view).__dlpack__()
    tensor = _DLTensorStart.from_address(_capsule_pointer(capsule, b"dltensor"))
    tensor.device_type, tensor.device_id = device.kind, device.ordinal
    return capsule


def arrow_capsules(layout: Layout, memory: Memory, device: Device) -> tuple[object, object]:
    """Return a schema and a struct array. There is no event to wait for: the data is complete."""
    # A consumer may move a child out and release the rest, so each child refers to the memory.
    anchor = pyarrow.foreign_buffer(_ZERO_OFFSET.address, _ZERO_OFFSET.size, base=memory)
    stand_ins = [_stand_in(column, anchor) for column in layout.columns]
    schema, array = pyarrow.record_batch(stand_ins, schema=layout.schema).__arrow_c_device_array__()

    exported = _ArrowDeviceArrayStart.from_address(_capsule_pointer(array, b"arrow_device_array"))
    exported.device_type, exported.device_id = device.kind, -1 if device.kind == CPU else device.ordinal
    exported.array.length = layout.rows
    for i, column in enumerate(layout.columns):
        _describe(exported.array.children[i], column, layout.rows, memory)
    return schema, array


def _stand_in(column: ColumnLayout, anchor: pyarrow.Buffer) -> pyarrow.Array:
    buffers = [None] + [anchor] * (len(column.buffers) - 1)
    children = [_stand_in(column.elements.layout, anchor)] if column.elements else None
    return pyarrow.Array.from_buffers(column.type, 0, buffers, children=children)


def _describe(stand_in: int, column: ColumnLayout, length: int, memory: Memory) -> None:
    array = _ArrowArray.from_address(stand_in)
    array.length, array.null_count = length, column.null_count
    for i, address in enumerate(column.addresses(memory)):
        array.buffers[i] = address
    if column.elements:
        _describe(array.children[0], column.elements.layout, column.elements.length, memory)
