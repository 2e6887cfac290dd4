// A stub of libcuda with two devices, which runs only the probe kernel. Macros choose its faults:
// CAPABILITY, LOAD_STATUS, EXPORT_STATUS, and STICKY_STATUS, which cuMemFree(1) returns and every
// later call repeats. cuMemFree(2) fails once.
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int sticky;

int cuCtxSetCurrent(void* context) { return sticky; }
int cuDriverGetVersion(int* version) { return *version = 13000, 0; }
int cuGetErrorString(int status, const char** text) { return *text = "stub error", 0; }
int cuDeviceGetCount(int* count) { return *count = 2, 0; }
int cuDeviceGet(int* device, int ordinal) { return *device = ordinal, ordinal < 2 ? 0 : 101; }
int cuDeviceGetName(char* name, int size, int device) { return snprintf(name, size, "Stub %d", device), 0; }
int cuDeviceGetUuid_v2(void* uuid, int device) { return memset(uuid, 0xa0 + device, 16), 0; }
int cuDeviceGetAttribute(int* value, int attribute, int device) {
  return *value = attribute == 76 ? CAPABILITY % 10 : CAPABILITY / 10, 0;
}
int cuMemFree_v2(uint64_t ptr) { return ptr == 1 ? sticky = STICKY_STATUS : ptr == 2; }
int cuMemHostAlloc(void** memory, size_t bytes, unsigned flags) { return *memory = malloc(bytes), 0; }
int cuMemFreeHost(void* memory) { return free(memory), 0; }
int cuMemExportToShareableHandle(int* descriptor, uint64_t memory, int type, uint64_t flags) {
  return EXPORT_STATUS ? EXPORT_STATUS : (*descriptor = open("/dev/null", O_RDONLY), 0);
}
int cuModuleLoadData(void** module, const void* image) { return LOAD_STATUS; }
int cuLaunchKernel(void* function, unsigned x, unsigned y, unsigned z, unsigned bx, unsigned by, unsigned bz,
                   unsigned shared, void* stream, uint64_t** parameters, void** extra) {
  return *(uint64_t*)parameters[0][0] = parameters[0][1], 0;
}

#define SUCCEEDS(name) \
  int name() { return 0; }
SUCCEEDS(cuInit)
SUCCEEDS(cuDeviceTotalMem_v2)
SUCCEEDS(cuDevicePrimaryCtxRetain)
SUCCEEDS(cuDevicePrimaryCtxRelease_v2)
SUCCEEDS(cuMemAlloc_v2)
SUCCEEDS(cuIpcGetMemHandle)
SUCCEEDS(cuIpcOpenMemHandle_v2)
SUCCEEDS(cuIpcCloseMemHandle)
SUCCEEDS(cuMemGetAddressRange_v2)
SUCCEEDS(cuMemCreate)
SUCCEEDS(cuMemRelease)
SUCCEEDS(cuMemAddressReserve)
SUCCEEDS(cuMemAddressFree)
SUCCEEDS(cuMemMap)
SUCCEEDS(cuMemUnmap)
SUCCEEDS(cuMemSetAccess)
SUCCEEDS(cuModuleGetFunction)
SUCCEEDS(cuModuleUnload)
SUCCEEDS(cuOccupancyMaxActiveBlocksPerMultiprocessor)
SUCCEEDS(cuStreamCreate)
SUCCEEDS(cuStreamSynchronize)
SUCCEEDS(cuStreamDestroy_v2)
SUCCEEDS(cuMemsetD8Async)
SUCCEEDS(cuMemcpyHtoDAsync_v2)
SUCCEEDS(cuMemcpyDtoHAsync_v2)
