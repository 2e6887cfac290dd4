"""Results in the host's shared memory."""

import ctypes
import mmap
import os
from ctypes import c_int, c_long, c_size_t, c_void_p
from functools import partial
from typing import Any

import numpy
import pyarrow
from numpy.typing import NDArray

from ._memory import CPU, Expansion, Memory, Region

# Python's mmap would keep a descriptor open for each result.
_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.argtypes = [c_void_p, c_size_t, c_int, c_int, c_int, c_long]
_libc.mmap.restype = c_void_p
_libc.munmap.argtypes = [c_void_p, c_size_t]
_MAP_FAILED = c_void_p(-1).value


class Host:
    """The Device that is the host."""

    kind = CPU
    ordinal = 0

    def allocate(self, size: int) -> Region:
        return _map(size, mmap.MAP_ANONYMOUS, -1)

    def map_descriptor(self, descriptor: int, size: int) -> Region:
        return _map(size, 0, descriptor)

    def read(self, memory: Memory, offset: int, size: int) -> pyarrow.Buffer:
        return pyarrow.foreign_buffer(memory.address + offset, size, base=memory)

    def write(self, address: int, data: pyarrow.Buffer) -> None:
        ctypes.memmove(address, data.address, data.size)

    def expand(self, address: int, source: Expansion) -> None:
        rows, width = source.rows, len(source.fill)
        out = _bytes_at(address, rows * width)
        out[:] = _bits_at(source.values, rows) if source.packed else _bytes_at(source.values, rows * width)
        if source.validity:
            out.reshape(rows, width)[_bits_at(source.validity, rows) == 0] = list(source.fill)


def _map(size: int, flags: int, descriptor: int) -> Region:
    # The file is sealed. A private mapping shares its pages until an array is written to.
    protection = mmap.PROT_READ | mmap.PROT_WRITE
    address = _libc.mmap(None, size, protection, mmap.MAP_PRIVATE | flags, descriptor, 0)
    if address == _MAP_FAILED:
        code = ctypes.get_errno()
        raise OSError(code, f"cannot map {size} bytes: {os.strerror(code)}")
    return Region(address, size, partial(_libc.munmap, address, size))


def _bytes_at(address: int, size: int) -> NDArray[Any]:
    return numpy.ctypeslib.as_array(ctypes.cast(address, ctypes.POINTER(ctypes.c_uint8)), (size,))


def _bits_at(address: int, count: int) -> NDArray[Any]:
    return numpy.unpackbits(_bytes_at(address, (count + 7) // 8), count=count, bitorder="little")
