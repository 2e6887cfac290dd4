// The calls of the CUDA driver that a client makes, declared here so that it builds without the
// toolkit.
#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

typedef struct { char bytes[64]; } Handle;
typedef struct { int location_type, location_id, flags; } Access;
enum { LAZY_PEER_ACCESS = 1, POSIX_DESCRIPTOR = 1, LOCATION_DEVICE = 1, READ_WRITE = 3 };

#define CALLS(X)                                                  \
  X(cuInit, unsigned)                                             \
  X(cuGetErrorString, int, const char**)                          \
  X(cuDeviceGetCount, int*)                                       \
  X(cuDeviceGet, int*, int)                                       \
  X(cuDeviceGetUuid_v2, void*, int)                               \
  X(cuDevicePrimaryCtxRetain, void**, int)                        \
  X(cuCtxPushCurrent_v2, void*)                                   \
  X(cuCtxPopCurrent_v2, void**)                                   \
  X(cuCtxSynchronize, void)                                       \
  X(cuMemAlloc_v2, uint64_t*, size_t)                             \
  X(cuMemFree_v2, uint64_t)                                       \
  X(cuMemcpyDtoD_v2, uint64_t, uint64_t, size_t)                  \
  X(cuMemcpyDtoH_v2, void*, uint64_t, size_t)                     \
  X(cuIpcGetMemHandle, Handle*, uint64_t)                         \
  X(cuIpcOpenMemHandle_v2, uint64_t*, Handle, unsigned)           \
  X(cuIpcCloseMemHandle, uint64_t)                                \
  X(cuMemImportFromShareableHandle, uint64_t*, void*, int)        \
  X(cuMemRelease, uint64_t)                                       \
  X(cuMemAddressReserve, uint64_t*, size_t, size_t, uint64_t, uint64_t) \
  X(cuMemAddressFree, uint64_t, size_t)                           \
  X(cuMemMap, uint64_t, size_t, size_t, uint64_t, uint64_t)       \
  X(cuMemSetAccess, uint64_t, size_t, const Access*, size_t)      \
  X(cuMemUnmap, uint64_t, size_t)

#define DECLARE(name, ...) int (*name)(__VA_ARGS__);
typedef struct {
  void* context;
  int device;
  CALLS(DECLARE)
} Driver;

// Returns the name of what is missing, or null.
static const char* driver_load(Driver* d) {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library) return "libcuda.so.1";
#define RESOLVE(name, ...) \
  if (!(*(void**)&d->name = dlsym(library, #name))) return #name;
  CALLS(RESOLVE)
  return NULL;
}

static const char* driver_error(Driver* d, int status) {
  const char* text = NULL;
  d->cuGetErrorString(status, &text);
  return text ? text : "unknown error";
}

static int first_failure(int a, int b) { return a ? a : b; }

static int driver_count(Driver* d, int* count) {
  int status = d->cuInit(0);
  return status ? status : d->cuDeviceGetCount(count);
}

static int driver_select(Driver* d, int ordinal, void* uuid) {
  int status = d->cuDeviceGet(&d->device, ordinal);
  return status ? status : d->cuDeviceGetUuid_v2(uuid, d->device);
}

static int driver_open(Driver* d) { return d->cuDevicePrimaryCtxRetain(&d->context, d->device); }

// Goroutines move between threads, so each call binds the context. It then puts back the one that
// the program's own CUDA code left on the thread.
#define RETURN_BOUND(call)                            \
  void* popped;                                       \
  int status = d->cuCtxPushCurrent_v2(d->context);    \
  if (status) return status;                          \
  status = call;                                      \
  return first_failure(status, d->cuCtxPopCurrent_v2(&popped))

static int map_allocation(Driver* d, uint64_t* ptr, uint64_t allocation, size_t size) {
  Access access = {LOCATION_DEVICE, d->device, READ_WRITE};
  int status = d->cuMemAddressReserve(ptr, size, 0, 0, 0);
  if (status) return status;
  status = d->cuMemMap(*ptr, size, 0, allocation, 0);
  if (!status && (status = d->cuMemSetAccess(*ptr, size, &access, 1))) d->cuMemUnmap(*ptr, size);
  if (status) d->cuMemAddressFree(*ptr, size);
  return status;
}

static int map_descriptor(Driver* d, uint64_t* ptr, int descriptor, size_t size) {
  uint64_t allocation;
  int status = d->cuMemImportFromShareableHandle(&allocation, (void*)(intptr_t)descriptor, POSIX_DESCRIPTOR);
  if (status) return status;
  status = map_allocation(d, ptr, allocation, size);
  d->cuMemRelease(allocation);  // The mapping holds the memory from here on.
  return status;
}

static int unmap(Driver* d, uint64_t ptr, size_t size) {
  int status = d->cuMemUnmap(ptr, size);
  return status ? status : d->cuMemAddressFree(ptr, size);
}

static int driver_map(Driver* d, uint64_t* ptr, int fd, size_t size) { RETURN_BOUND(map_descriptor(d, ptr, fd, size)); }
static int driver_unmap(Driver* d, uint64_t ptr, size_t size) { RETURN_BOUND(unmap(d, ptr, size)); }
static int driver_open_handle(Driver* d, uint64_t* ptr, Handle* h) { RETURN_BOUND(d->cuIpcOpenMemHandle_v2(ptr, *h, LAZY_PEER_ACCESS)); }
static int driver_close_handle(Driver* d, uint64_t ptr) { RETURN_BOUND(d->cuIpcCloseMemHandle(ptr)); }
static int driver_share(Driver* d, Handle* h, uint64_t ptr) { RETURN_BOUND(d->cuIpcGetMemHandle(h, ptr)); }
static int driver_wait(Driver* d) { RETURN_BOUND(d->cuCtxSynchronize()); }
static int driver_alloc(Driver* d, uint64_t* ptr, size_t size) { RETURN_BOUND(d->cuMemAlloc_v2(ptr, size)); }
static int driver_free(Driver* d, uint64_t ptr) { RETURN_BOUND(d->cuMemFree_v2(ptr)); }
static int driver_copy(Driver* d, uint64_t dst, uint64_t src, size_t size) { RETURN_BOUND(d->cuMemcpyDtoD_v2(dst, src, size)); }
static int driver_download(Driver* d, void* dst, uint64_t src, size_t size) { RETURN_BOUND(d->cuMemcpyDtoH_v2(dst, src, size)); }
