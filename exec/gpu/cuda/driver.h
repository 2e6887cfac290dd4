// The few calls of the CUDA driver that gsqld makes, declared here so that it builds without the
// toolkit. Goroutines move between threads, so each wrapper binds the context itself.
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

// CUipcMemHandle, CUmemLocation, CUmemAllocationProp and CUmemAccessDesc.
typedef struct { unsigned char bytes[64]; } Handle;
typedef struct { int type, id; } Location;
typedef struct {
  int type, handle_types;
  Location location;
  void* windows_only;
  unsigned char flags[8];
} Allocation;
typedef struct {
  Location location;
  int flags;
} Access;
_Static_assert(sizeof(Allocation) == 32 && sizeof(Access) == 12, "the driver's layouts");

typedef struct {
  void* context;
  int device;
  int (*cuInit)(unsigned);
  int (*cuGetErrorString)(int, const char**);
  int (*cuDeviceGetCount)(int*);
  int (*cuDeviceGet)(int*, int);
  int (*cuDeviceGetName)(char*, int, int);
  int (*cuDeviceGetUuid_v2)(void*, int);
  int (*cuDeviceGetAttribute)(int*, int, int);
  int (*cuDeviceTotalMem_v2)(size_t*, int);
  int (*cuDevicePrimaryCtxRetain)(void**, int);
  int (*cuDevicePrimaryCtxRelease_v2)(int);
  int (*cuCtxSetCurrent)(void*);
  int (*cuMemAlloc_v2)(uint64_t*, size_t);
  int (*cuMemFree_v2)(uint64_t);
  int (*cuMemHostAlloc)(void**, size_t, unsigned);
  int (*cuMemFreeHost)(void*);
  int (*cuIpcGetMemHandle)(void*, uint64_t);
  int (*cuIpcOpenMemHandle_v2)(uint64_t*, Handle, unsigned);
  int (*cuIpcCloseMemHandle)(uint64_t);
  int (*cuMemGetAddressRange_v2)(uint64_t*, size_t*, uint64_t);
  int (*cuMemCreate)(uint64_t*, size_t, const Allocation*, uint64_t);
  int (*cuMemRelease)(uint64_t);
  int (*cuMemAddressReserve)(uint64_t*, size_t, size_t, uint64_t, uint64_t);
  int (*cuMemAddressFree)(uint64_t, size_t);
  int (*cuMemMap)(uint64_t, size_t, size_t, uint64_t, uint64_t);
  int (*cuMemUnmap)(uint64_t, size_t);
  int (*cuMemSetAccess)(uint64_t, size_t, const Access*, size_t);
  int (*cuMemExportToShareableHandle)(void*, uint64_t, int, uint64_t);
  int (*cuModuleLoadData)(void**, const void*);
  int (*cuModuleGetFunction)(void**, void*, const char*);
  int (*cuModuleUnload)(void*);
  int (*cuOccupancyMaxActiveBlocksPerMultiprocessor)(int*, void*, int, size_t);
  int (*cuStreamCreate)(void**, unsigned);
  int (*cuStreamSynchronize)(void*);
  int (*cuStreamDestroy_v2)(void*);
  int (*cuMemsetD8Async)(uint64_t, unsigned char, size_t, void*);
  int (*cuMemcpyHtoDAsync_v2)(uint64_t, const void*, size_t, void*);
  int (*cuMemcpyDtoHAsync_v2)(void*, uint64_t, size_t, void*);
  int (*cuLaunchKernel)(void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*,
                        void**, void**);
} Driver;

#define RESOLVE(name) \
  if (!(*(void**)&d->name = dlsym(library, #name))) return #name

// Returns the name of a missing symbol, or null.
static const char* driver_resolve(Driver* d, void* library) {
  RESOLVE(cuInit);
  RESOLVE(cuGetErrorString);
  RESOLVE(cuDeviceGetCount);
  RESOLVE(cuDeviceGet);
  RESOLVE(cuDeviceGetName);
  RESOLVE(cuDeviceGetUuid_v2);
  RESOLVE(cuDeviceGetAttribute);
  RESOLVE(cuDeviceTotalMem_v2);
  RESOLVE(cuDevicePrimaryCtxRetain);
  RESOLVE(cuDevicePrimaryCtxRelease_v2);
  RESOLVE(cuCtxSetCurrent);
  RESOLVE(cuMemAlloc_v2);
  RESOLVE(cuMemFree_v2);
  RESOLVE(cuMemHostAlloc);
  RESOLVE(cuMemFreeHost);
  RESOLVE(cuIpcGetMemHandle);
  RESOLVE(cuIpcOpenMemHandle_v2);
  RESOLVE(cuIpcCloseMemHandle);
  RESOLVE(cuMemGetAddressRange_v2);
  RESOLVE(cuMemCreate);
  RESOLVE(cuMemRelease);
  RESOLVE(cuMemAddressReserve);
  RESOLVE(cuMemAddressFree);
  RESOLVE(cuMemMap);
  RESOLVE(cuMemUnmap);
  RESOLVE(cuMemSetAccess);
  RESOLVE(cuMemExportToShareableHandle);
  RESOLVE(cuModuleLoadData);
  RESOLVE(cuModuleGetFunction);
  RESOLVE(cuModuleUnload);
  RESOLVE(cuOccupancyMaxActiveBlocksPerMultiprocessor);
  RESOLVE(cuStreamCreate);
  RESOLVE(cuStreamSynchronize);
  RESOLVE(cuStreamDestroy_v2);
  RESOLVE(cuMemsetD8Async);
  RESOLVE(cuMemcpyHtoDAsync_v2);
  RESOLVE(cuMemcpyDtoHAsync_v2);
  RESOLVE(cuLaunchKernel);
  return NULL;
}

#define TRY(call)              \
  do {                         \
    int status = d->call;      \
    if (status) return status; \
  } while (0)
#define BIND TRY(cuCtxSetCurrent(d->context))

enum { OUT_OF_MEMORY = 2 };
enum { PROCESSOR_COUNT = 16, MAJOR_VERSION = 75, MINOR_VERSION = 76 };
enum { NON_BLOCKING = 1, DEVICE_MAPPED = 2, LAZY_PEER_ACCESS = 1, PINNED = 1, POSIX_DESCRIPTOR = 1, ON_DEVICE = 1, READ_WRITE = 3 };

typedef struct {
  char name[256];
  unsigned char uuid[16];
  size_t memory;
  int processors, major, minor;
} Properties;

static const char* driver_error(Driver* d, int status) {
  const char* text = NULL;
  d->cuGetErrorString(status, &text);
  return text ? text : "unknown error";
}

static int driver_count_devices(Driver* d, int* count) {
  TRY(cuInit(0));
  return d->cuDeviceGetCount(count);
}

static int driver_describe(Driver* d, int ordinal, Properties* p) {
  TRY(cuInit(0));
  TRY(cuDeviceGet(&d->device, ordinal));
  TRY(cuDeviceGetName(p->name, sizeof p->name, d->device));
  TRY(cuDeviceGetUuid_v2(p->uuid, d->device));
  TRY(cuDeviceTotalMem_v2(&p->memory, d->device));
  TRY(cuDeviceGetAttribute(&p->processors, PROCESSOR_COUNT, d->device));
  TRY(cuDeviceGetAttribute(&p->major, MAJOR_VERSION, d->device));
  return d->cuDeviceGetAttribute(&p->minor, MINOR_VERSION, d->device);
}

static int driver_open(Driver* d) { return d->cuDevicePrimaryCtxRetain(&d->context, d->device); }
static int driver_close(Driver* d) { return d->cuDevicePrimaryCtxRelease_v2(d->device); }

static int driver_alloc(Driver* d, uint64_t* ptr, size_t bytes) { BIND; return d->cuMemAlloc_v2(ptr, bytes); }
static int driver_free(Driver* d, uint64_t ptr) { BIND; return d->cuMemFree_v2(ptr); }
static int driver_share(Driver* d, void* handle, uint64_t ptr) { BIND; return d->cuIpcGetMemHandle(handle, ptr); }

// Gives the bytes from the pointer to the end of the allocation.
static int driver_open_ipc_handle(Driver* d, uint64_t* ptr, size_t* bytes, const void* handle) {
  BIND;
  TRY(cuIpcOpenMemHandle_v2(ptr, *(const Handle*)handle, LAZY_PEER_ACCESS));
  uint64_t base = 0;
  int status = d->cuMemGetAddressRange_v2(&base, bytes, *ptr);
  if (status) d->cuIpcCloseMemHandle(*ptr);
  else *bytes -= *ptr - base;
  return status;
}

static int driver_close_ipc_handle(Driver* d, uint64_t ptr) { BIND; return d->cuIpcCloseMemHandle(ptr); }

static int map_and_export(Driver* d, uint64_t ptr, int* descriptor, uint64_t memory, size_t bytes) {
  Access access = {{ON_DEVICE, d->device}, READ_WRITE};
  TRY(cuMemMap(ptr, bytes, 0, memory, 0));
  int status = d->cuMemSetAccess(ptr, bytes, &access, 1);
  if (!status) status = d->cuMemExportToShareableHandle(descriptor, memory, POSIX_DESCRIPTOR, 0);
  if (status) d->cuMemUnmap(ptr, bytes);
  return status;
}

// The mapping and the descriptor each keep the memory alive, so its handle is released at once.
static int driver_alloc_mapping(Driver* d, uint64_t* ptr, int* descriptor, size_t bytes) {
  BIND;
  Allocation allocation = {PINNED, POSIX_DESCRIPTOR, {ON_DEVICE, d->device}, NULL, {0}};
  uint64_t memory;
  TRY(cuMemCreate(&memory, bytes, &allocation, 0));
  int status = d->cuMemAddressReserve(ptr, bytes, 0, 0, 0);
  if (!status && (status = map_and_export(d, *ptr, descriptor, memory, bytes))) d->cuMemAddressFree(*ptr, bytes);
  d->cuMemRelease(memory);
  return status;
}

static int driver_free_mapping(Driver* d, uint64_t ptr, size_t bytes) {
  BIND;
  TRY(cuMemUnmap(ptr, bytes));
  return d->cuMemAddressFree(ptr, bytes);
}

typedef struct {
  void *module, *function;
  int blocks_per_processor;
} Module;

static int driver_load(Driver* d, Module* m, const void* image, int threads) {
  BIND;
  TRY(cuModuleLoadData(&m->module, image));
  int status = d->cuModuleGetFunction(&m->function, m->module, "run");
  if (!status) status = d->cuOccupancyMaxActiveBlocksPerMultiprocessor(&m->blocks_per_processor, m->function, threads, 0);
  if (status) d->cuModuleUnload(m->module);
  return status;
}

static int driver_unload(Driver* d, Module m) { BIND; return d->cuModuleUnload(m.module); }

// With unified addressing, kernels reach mapped host memory by its own address.
static int host_alloc(Driver* d, void** memory, size_t bytes) { BIND; return d->cuMemHostAlloc(memory, bytes, DEVICE_MAPPED); }
static int host_free(Driver* d, void* memory) { BIND; return d->cuMemFreeHost(memory); }

static int stream_open(Driver* d, void** s) { BIND; return d->cuStreamCreate(s, NON_BLOCKING); }
static int stream_close(Driver* d, void* s) { BIND; return d->cuStreamDestroy_v2(s); }
static int stream_wait(Driver* d, void* s) { BIND; return d->cuStreamSynchronize(s); }

static int stream_zero(Driver* d, void* s, uint64_t dst, size_t bytes) {
  BIND;
  return d->cuMemsetD8Async(dst, 0, bytes, s);
}

// The driver stages pageable memory before it returns, so Go keeps its buffer.
static int stream_upload(Driver* d, void* s, uint64_t dst, const void* src, size_t bytes) {
  BIND;
  return d->cuMemcpyHtoDAsync_v2(dst, src, bytes, s);
}

static int stream_download(Driver* d, void* s, void* dst, uint64_t src, size_t bytes) {
  BIND;
  TRY(cuMemcpyDtoHAsync_v2(dst, src, bytes, s));
  return d->cuStreamSynchronize(s);
}

static int stream_launch(Driver* d, void* s, Module m, unsigned blocks, unsigned threads, void* args) {
  BIND;
  return d->cuLaunchKernel(m.function, blocks, 1, 1, threads, 1, 1, 0, s, &args, NULL);
}
