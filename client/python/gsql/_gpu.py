"""Results on a GPU, in the primary context that CuPy, PyTorch, JAX and Numba also use."""

import ctypes
import functools
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ctypes import byref, c_int, c_uint64, c_void_p
from importlib import resources

import pyarrow

from . import _cuda
from ._memory import CUDA, Expansion, Memory, Region

_BLOCK_THREADS = 256


@functools.cache
def find_gpu(device_uuid: str) -> "Gpu":
    """Go by UUID, because CUDA_VISIBLE_DEVICES gives each process its own numbers."""
    driver = _cuda.load_driver()
    count, device, found = c_int(), c_int(), ctypes.create_string_buffer(16)
    driver("cuDeviceGetCount", count)
    for ordinal in range(count.value):
        driver("cuDeviceGet", device, ordinal)
        driver("cuDeviceGetUuid_v2", found, device)
        if device_uuid.endswith(str(uuid.UUID(bytes=found.raw))):
            return Gpu(driver, device_uuid, ordinal, device)
    raise _cuda.CudaError(f"{device_uuid} is not among the {count.value} GPUs that this process can see")


class Gpu:
    """The Device that is a GPU."""

    kind = CUDA

    def __init__(self, driver: _cuda.Driver, device_uuid: str, ordinal: int, device: c_int) -> None:
        self.ordinal = ordinal
        self._driver, self._uuid, self._context = driver, device_uuid, c_void_p()
        driver("cuDevicePrimaryCtxRetain", self._context, device)

    def __reduce__(self) -> tuple[object, ...]:
        return find_gpu, (self._uuid,)

    def allocate(self, size: int) -> Region:
        address = c_uint64()
        with self._current() as call, ExitStack() as undo:
            call("cuMemAlloc_v2", address, size)
            undo.callback(call, "cuMemFree_v2", address)
            call("cuMemsetD8_v2", address, 0, size)
            call("cuStreamSynchronize", None)
            return self._region(address, size, undo)

    def map_descriptor(self, descriptor: int, size: int) -> Region:
        handle, address = c_uint64(), c_uint64()
        # Read-only access would turn an in-place operation into a fault that ends the context.
        access = _cuda.AccessDescription(_cuda.LOCATION_DEVICE, self.ordinal, _cuda.ACCESS_READ_WRITE)
        with self._current() as call, ExitStack() as undo:
            call("cuMemImportFromShareableHandle", handle, descriptor, _cuda.POSIX_FILE_DESCRIPTOR)
            undo.callback(call, "cuMemRelease", handle)
            call("cuMemAddressReserve", address, size, 0, 0, 0)
            undo.callback(call, "cuMemAddressFree", address, size)
            call("cuMemMap", address, size, 0, handle, 0)
            undo.callback(call, "cuMemUnmap", address, size)
            call("cuMemSetAccess", address, size, access, 1)
            return self._region(address, size, undo)

    def map_handle(self, handle: bytes, size: int) -> Region:
        address, by_value = c_uint64(), _cuda.IpcHandle.from_buffer_copy(handle)
        with self._current() as call, ExitStack() as undo:
            call("cuIpcOpenMemHandle_v2", address, by_value, _cuda.LAZY_ENABLE_PEER_ACCESS)
            undo.callback(call, "cuIpcCloseMemHandle", address)
            return self._region(address, size, undo)

    def share(self, address: int) -> bytes:
        """Return the handle by which the server opens what allocate returned."""
        handle = _cuda.IpcHandle()
        self._run("cuIpcGetMemHandle", handle, address)
        return bytes(handle)

    def holds(self, address: int) -> bool:
        ordinal = c_int()
        self._run("cuPointerGetAttribute", byref(ordinal), _cuda.POINTER_DEVICE_ORDINAL, address)
        return ordinal.value == self.ordinal

    def synchronize(self) -> None:
        """Wait for every stream of this process."""
        self._run("cuCtxSynchronize")

    def read(self, memory: Memory, offset: int, size: int) -> pyarrow.Buffer:
        copy = pyarrow.allocate_buffer(size)
        if size:
            self._run("cuMemcpyDtoH_v2", copy.address, memory.address + offset, size)
        return copy

    def write(self, address: int, data: pyarrow.Buffer) -> None:
        self._run("cuMemcpyHtoD_v2", address, data.address, data.size)

    def expand(self, address: int, source: Expansion) -> None:
        width, fill = len(source.fill), int.from_bytes(source.fill, "little")
        arguments = source.values, source.validity, width.bit_length() - 1, source.packed, fill
        self._launch("expand", address, source.rows * width, *arguments)

    def gather(self, address: int, source: int, rows: int, stride: int, width: int) -> None:
        """Copy elements that lie stride bytes apart next to each other."""
        if stride == width:
            self._run("cuMemcpyDtoD_v2", address, source, rows * width)
        else:
            self._launch("gather", address, rows * width, source, stride, width.bit_length() - 1)

    def pack(self, address: int, source: int, rows: int, stride: int) -> None:
        """Turn bytes that lie stride apart into bits."""
        self._launch("pack", address, (rows + 7) // 8, source, stride, rows)

    @contextmanager
    def _current(self) -> Iterator[_cuda.Driver]:
        """Bind the context to this thread, and then give the thread back the one that it had."""
        self._driver("cuCtxPushCurrent_v2", self._context)
        try:
            yield self._driver
        finally:
            self._driver("cuCtxPopCurrent_v2", c_void_p())

    def _run(self, name: str, *arguments: object) -> None:
        with self._current() as call:
            call(name, *arguments)
            call("cuStreamSynchronize", None)

    def _region(self, address: c_uint64, size: int, undo: ExitStack) -> Region:
        steps = undo.pop_all()

        def free() -> None:
            with self._current() as call, steps:
                call("cuCtxSynchronize")  # An array may be dropped while a kernel that reads it is queued.

        return Region(address.value, size, free)

    @functools.cached_property
    def _module(self) -> c_void_p:
        module = c_void_p()
        self._run("cuModuleLoadData", module, resources.files("gsql").joinpath("kernels.ptx").read_bytes())
        return module

    def _launch(self, name: str, out: int, out_size: int, *arguments: int) -> None:
        function = c_void_p()
        self._run("cuModuleGetFunction", function, self._module, name.encode())
        values = [c_uint64(value) for value in (out, out_size, *arguments)]
        pointers = (c_void_p * len(values))(*map(ctypes.addressof, values))
        blocks = (out_size + _BLOCK_THREADS - 1) // _BLOCK_THREADS
        self._run("cuLaunchKernel", function, blocks, 1, 1, _BLOCK_THREADS, 1, 1, 0, None, pointers, None)
