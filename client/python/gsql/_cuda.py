"""The calls of the CUDA driver that the client makes, declared here so that it needs no toolkit."""

import ctypes
import functools
import os
from ctypes import POINTER, Structure, c_char_p, c_int, c_size_t, c_ubyte, c_uint, c_uint64, c_void_p

import psycopg

LAZY_ENABLE_PEER_ACCESS = 1
POSIX_FILE_DESCRIPTOR = 1
LOCATION_DEVICE = 1
ACCESS_READ_WRITE = 3
POINTER_DEVICE_ORDINAL = 9


class CudaError(psycopg.OperationalError):
    """The CUDA driver is missing, or one of its calls failed."""


class IpcHandle(Structure):
    _fields_ = [("reserved", c_ubyte * 64)]


class AccessDescription(Structure):
    _fields_ = [("location_type", c_int), ("location_id", c_int), ("flags", c_int)]


_SIGNATURES: dict[str, list[type]] = {
    "cuInit": [c_uint],
    "cuGetErrorString": [c_int, POINTER(c_char_p)],
    "cuDeviceGetCount": [POINTER(c_int)],
    "cuDeviceGet": [POINTER(c_int), c_int],
    "cuDeviceGetUuid_v2": [c_void_p, c_int],
    "cuDevicePrimaryCtxRetain": [POINTER(c_void_p), c_int],
    "cuCtxPushCurrent_v2": [c_void_p],
    "cuCtxPopCurrent_v2": [POINTER(c_void_p)],
    "cuCtxSynchronize": [],
    "cuStreamSynchronize": [c_void_p],
    "cuPointerGetAttribute": [c_void_p, c_int, c_uint64],
    "cuMemAlloc_v2": [POINTER(c_uint64), c_size_t],
    "cuMemFree_v2": [c_uint64],
    "cuMemsetD8_v2": [c_uint64, c_ubyte, c_size_t],
    "cuMemcpyHtoD_v2": [c_uint64, c_void_p, c_size_t],
    "cuMemcpyDtoH_v2": [c_void_p, c_uint64, c_size_t],
    "cuMemcpyDtoD_v2": [c_uint64, c_uint64, c_size_t],
    "cuIpcGetMemHandle": [POINTER(IpcHandle), c_uint64],
    "cuIpcOpenMemHandle_v2": [POINTER(c_uint64), IpcHandle, c_uint],
    "cuIpcCloseMemHandle": [c_uint64],
    "cuMemImportFromShareableHandle": [POINTER(c_uint64), c_void_p, c_int],
    "cuMemRelease": [c_uint64],
    "cuMemAddressReserve": [POINTER(c_uint64), c_size_t, c_size_t, c_uint64, c_uint64],
    "cuMemAddressFree": [c_uint64, c_size_t],
    "cuMemMap": [c_uint64, c_size_t, c_size_t, c_uint64, c_uint64],
    "cuMemUnmap": [c_uint64, c_size_t],
    "cuMemSetAccess": [c_uint64, c_size_t, POINTER(AccessDescription), c_size_t],
    "cuModuleLoadData": [POINTER(c_void_p), c_char_p],
    "cuModuleGetFunction": [POINTER(c_void_p), c_void_p, c_char_p],
    "cuLaunchKernel": [c_void_p, *[c_uint] * 7, c_void_p, POINTER(c_void_p), POINTER(c_void_p)],
}


class Driver:
    """libcuda, initialised. driver("cuInit", 0) makes a call and raises if it fails."""

    def __init__(self) -> None:
        self._pid = os.getpid()
        try:
            library = ctypes.CDLL("libcuda.so.1")
            self._functions = {name: library[name] for name in _SIGNATURES}
        except (OSError, AttributeError) as error:
            raise CudaError(f"cannot load the NVIDIA driver for CUDA 11.4 or later: {error}") from None
        for name, function in self._functions.items():
            function.argtypes = _SIGNATURES[name]
        self("cuInit", 0)

    def __call__(self, name: str, *arguments: object) -> None:
        if os.getpid() != self._pid:
            raise CudaError("CUDA does not work in a forked child: start the process with 'spawn'")
        if status := self._functions[name](*arguments):
            text = c_char_p()
            self._functions["cuGetErrorString"](status, text)
            raise CudaError(f"{name}: {(text.value or b'unknown error').decode()} ({status})")


@functools.cache
def load_driver() -> Driver:
    return Driver()
