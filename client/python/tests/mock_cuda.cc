// A libcuda and an NVRTC for tests on hosts without a GPU, loaded by the server and by its clients.
// Device memory is shared host memory, and the server's kernels run as hostdevice runs them. It
// checks contexts and frees, and shows nothing about streams, races or the real driver's behaviour.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <string>
#include <vector>

extern "C" int run_blocks(void* kernel, unsigned count, const void* args);

namespace {

enum { INVALID_VALUE = 1, NOT_INITIALIZED = 3, INVALID_CONTEXT = 201, NOT_FOUND = 500, LAUNCH_FAILED = 719 };
constexpr size_t CARD_BYTES = 320 << 20;

using Word = uint64_t;
using Byte = unsigned char;

struct Handle {
  int pid, descriptor;
  size_t size;
  char unused[48];
};

struct Range {
  enum Kind { ALLOCATED, OPENED, RESERVED, MAPPED } kind;
  size_t size;
  int descriptor;
};

pid_t initialized;
thread_local std::vector<void*> contexts;
std::mutex mutex;
auto& ranges = *new std::map<Word, Range>;  // Never destroyed: threads may outlive exit.

#define NEED_CONTEXT                                   \
  if (initialized != getpid()) return NOT_INITIALIZED; \
  if (contexts.empty() || !contexts.back()) return INVALID_CONTEXT

int add(Word* address, Range range) {
  bool backed = range.kind != Range::RESERVED;
  void* at = mmap(nullptr, range.size, backed ? PROT_READ | PROT_WRITE : PROT_NONE,
                  backed ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, range.descriptor, 0);
  if (at == MAP_FAILED) return INVALID_VALUE;
  std::lock_guard lock(mutex);
  ranges[*address = Word(at)] = range;
  return 0;
}

// Callers may ignore what a free returns, so a wrong one ends the process.
Range& expect(Word address, Range::Kind kind) {
  std::lock_guard lock(mutex);
  auto found = ranges.find(address);
  if (found != ranges.end() && found->second.kind == kind) return found->second;
  fprintf(stderr, "mock libcuda: %#lx is not a range of kind %d\n", address, kind);
  abort();
}

int drop(Word address, Range::Kind kind) {
  NEED_CONTEXT;
  Range range = expect(address, kind);
  std::lock_guard lock(mutex);
  ranges.erase(address);
  if (range.descriptor >= 0) close(range.descriptor);
  return munmap((void*)address, range.size);
}

// Like the real thing, new memory holds anything.
int dirty_file(size_t size) {
  int file = memfd_create("mock GPU", MFD_CLOEXEC);
  std::string dirt(std::min(size, size_t(2) << 20), '\xA5');
  return ftruncate(file, size) || write(file, dirt.data(), dirt.size()) < 0 ? -1 : file;
}

// The kernels of gsql/kernels.ptx. Each returns byte j of its output.
Byte bit_at(Word bits, Word i) { return ((Byte*)bits)[i / 8] >> i % 8 & 1; }

Byte expand(Word j, Word** a) {
  Word values = *a[2], validity = *a[3], shift = *a[4], packed = *a[5], fill = *a[6], i = j >> shift;
  if (validity && !bit_at(validity, i)) return fill >> 8 * (j - (i << shift));
  return packed ? bit_at(values, i) : ((Byte*)values)[j];
}

Byte gather(Word j, Word** a) {
  Word values = *a[2], stride = *a[3], shift = *a[4], i = j >> shift;
  return *(Byte*)(values + i * stride + j - (i << shift));
}

Byte pack(Word j, Word** a) {
  Word values = *a[2], stride = *a[3], rows = *a[4], byte = 0;
  for (Word i = j * 8; i < std::min(j * 8 + 8, rows); i++) byte |= (*(Byte*)(values + i * stride) != 0) << i % 8;
  return byte;
}

const std::map<std::string, Byte (*)(Word, Word**)> client_kernels = {
    {"expand", expand}, {"gather", gather}, {"pack", pack}};

struct Program {
  std::string source, image;
};

}  // namespace

extern "C" {

int cuInit(unsigned) { return initialized = getpid(), 0; }
int cuGetErrorString(int, const char** text) { return *text = "refused by the mock driver", 0; }
int cuDeviceGetCount(int* count) {
  const char* visible = getenv("CUDA_VISIBLE_DEVICES");
  return *count = !visible || *visible, 0;
}
int cuDriverGetVersion(int* version) { return *version = 13000, 0; }
int cuDeviceGet(int* device, int ordinal) { return *device = 0, ordinal ? INVALID_VALUE : 0; }
int cuDeviceGetName(char* name, int size, int) { return strncpy(name, "mock GPU", size), 0; }
int cuDeviceGetUuid_v2(void* uuid, int) { return memcpy(uuid, "a mock GPU's id.", 16), 0; }
int cuDeviceGetAttribute(int* value, int attribute, int) { return *value = attribute == 75 ? 9 : 3, 0; }
int cuDeviceTotalMem_v2(size_t* bytes, int) { return *bytes = CARD_BYTES, 0; }

int cuDevicePrimaryCtxRetain(void** context, int) { return *context = &initialized, 0; }
int cuDevicePrimaryCtxRelease_v2(int) { return 0; }
int cuCtxSetCurrent(void* context) { return contexts = {context}, 0; }
int cuCtxPushCurrent_v2(void* context) { return contexts.push_back(context), 0; }
int cuCtxPopCurrent_v2(void** context) {
  NEED_CONTEXT;
  return *context = contexts.back(), contexts.pop_back(), 0;
}
int cuCtxSynchronize() { NEED_CONTEXT; return 0; }
int cuStreamCreate(void** stream, unsigned) { NEED_CONTEXT; return *stream = &initialized, 0; }
int cuStreamSynchronize(void*) { return cuCtxSynchronize(); }
int cuStreamDestroy_v2(void*) { return cuCtxSynchronize(); }

int cuMemHostAlloc(void** memory, size_t size, unsigned) { NEED_CONTEXT; return *memory = malloc(size), 0; }
int cuMemFreeHost(void* memory) { NEED_CONTEXT; return free(memory), 0; }

int cuMemAlloc_v2(Word* address, size_t size) {
  NEED_CONTEXT;
  return add(address, {Range::ALLOCATED, size, dirty_file(size)});
}
int cuMemFree_v2(Word address) { return drop(address, Range::ALLOCATED); }

int cuMemGetAddressRange_v2(Word* base, size_t* size, Word address) {
  NEED_CONTEXT;
  std::lock_guard lock(mutex);
  auto found = ranges.upper_bound(address);
  if (found == ranges.begin() || (--found, address >= found->first + found->second.size)) return NOT_FOUND;
  return *base = found->first, *size = found->second.size, 0;
}

int cuPointerGetAttribute(int* ordinal, int attribute, Word address) {
  Word base, size;
  return *ordinal = 0, attribute != 9 || cuMemGetAddressRange_v2(&base, &size, address) ? INVALID_VALUE : 0;
}

int cuIpcGetMemHandle(Handle* handle, Word address) {
  NEED_CONTEXT;
  Range range = expect(address, Range::ALLOCATED);
  return *handle = {getpid(), range.descriptor, range.size}, 0;
}

int cuIpcOpenMemHandle_v2(Word* address, Handle handle, unsigned flags) {
  NEED_CONTEXT;
  if (handle.pid == getpid() || flags != 1) return INVALID_VALUE;
  auto path = "/proc/" + std::to_string(handle.pid) + "/fd/" + std::to_string(handle.descriptor);
  return add(address, {Range::OPENED, handle.size, open(path.c_str(), O_RDWR | O_CLOEXEC)});
}
int cuIpcCloseMemHandle(Word address) { return drop(address, Range::OPENED); }

int cuMemCreate(Word* memory, size_t size, const void*, Word) { NEED_CONTEXT; return *memory = dirty_file(size), 0; }
int cuMemRelease(Word memory) { return close(memory) ? abort(), 0 : 0; }
int cuMemExportToShareableHandle(int* descriptor, Word memory, int, Word) {
  return *descriptor = fcntl(memory, F_DUPFD_CLOEXEC, 0), 0;
}
int cuMemImportFromShareableHandle(Word* memory, void* descriptor, int type) {
  NEED_CONTEXT;
  int copy = fcntl(intptr_t(descriptor), F_DUPFD_CLOEXEC, 0);
  return *memory = copy, type != 1 || copy < 0 ? INVALID_VALUE : 0;
}

int cuMemAddressReserve(Word* address, size_t size, size_t, Word, Word) {
  return size % (2 << 20) ? INVALID_VALUE : add(address, {Range::RESERVED, size, -1});
}
int cuMemAddressFree(Word address, size_t) { return drop(address, Range::RESERVED); }
int cuMemMap(Word address, size_t size, size_t offset, Word memory, Word) {
  expect(address, Range::RESERVED).kind = Range::MAPPED;
  return mmap((void*)address, size, PROT_NONE, MAP_SHARED | MAP_FIXED, memory, offset) == MAP_FAILED;
}
int cuMemUnmap(Word address, size_t size) {
  expect(address, Range::MAPPED).kind = Range::RESERVED;
  return mmap((void*)address, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED;
}
int cuMemSetAccess(Word address, size_t size, const int* access, size_t count) {
  if (count != 1 || access[0] != 1 || access[1] != 0 || access[2] != 3) return INVALID_VALUE;
  return mprotect((void*)address, size, PROT_READ | PROT_WRITE);
}

int cuMemsetD8_v2(void* to, Byte value, size_t size) { NEED_CONTEXT; return memset(to, value, size), 0; }
int cuMemsetD8Async(void* to, Byte value, size_t size, void*) { return cuMemsetD8_v2(to, value, size); }
int cuMemcpyDtoD_v2(void* to, void* from, size_t size) { NEED_CONTEXT; return memcpy(to, from, size), 0; }
int cuMemcpyHtoD_v2(void*, void*, size_t) __attribute__((alias("cuMemcpyDtoD_v2")));
int cuMemcpyDtoH_v2(void*, void*, size_t) __attribute__((alias("cuMemcpyDtoD_v2")));
int cuMemcpyHtoDAsync_v2(void* to, void* from, size_t size, void*) { return cuMemcpyDtoD_v2(to, from, size); }
int cuMemcpyDtoHAsync_v2(void* to, void* from, size_t size, void*) { return cuMemcpyDtoD_v2(to, from, size); }

// An image is the client's PTX, or the path of a library that nvrtcCompileProgram built.
int cuModuleLoadData(const void** module, const char* image) {
  NEED_CONTEXT;
  *module = strstr(image, ".version") ? (const void*)&client_kernels : dlopen(image, RTLD_NOW);
  return *module ? 0 : INVALID_VALUE;
}
int cuModuleGetFunction(void** function, void* module, const char* name) {
  *function = module == &client_kernels ? (void*)client_kernels.at(name) : dlsym(module, name);
  return *function ? 0 : NOT_FOUND;
}
int cuModuleUnload(void* module) { return dlclose(module); }
int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, void*, int, size_t) { return *blocks = 1, 0; }

int cuLaunchKernel(void* function, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned, unsigned,
                   unsigned, void*, Word** arguments, void**) {
  NEED_CONTEXT;
  for (auto& [name, kernel] : client_kernels) {
    if (function != kernel) continue;
    for (Word j = 0; j < std::min(Word(blocks) * threads, *arguments[1]); j++)
      ((Byte*)*arguments[0])[j] = kernel(j, arguments);
    return 0;
  }
  return run_blocks(function, blocks, arguments[0]) ? 0 : LAUNCH_FAILED;
}

int nvrtcVersion(int* major, int* minor) { return *major = 13, *minor = 0, 0; }
int nvrtcGetNumSupportedArchs(int* count) { return *count = 1, 0; }
int nvrtcGetSupportedArchs(int* capabilities) { return *capabilities = 93, 0; }
int nvrtcCreateProgram(Program** program, const char* source, const char*, int, const char**, const char**) {
  return *program = new Program{source}, 0;
}
int nvrtcDestroyProgram(Program** program) { return delete *program, 0; }
int nvrtcGetCUBINSize(Program* program, size_t* size) { return *size = program->image.size() + 1, 0; }
int nvrtcGetCUBIN(Program* program, char* image) { return strcpy(image, program->image.c_str()), 0; }
int nvrtcGetProgramLogSize(Program*, size_t* size) { return *size = 1, 0; }  // g++ writes to stderr.
int nvrtcGetProgramLog(Program*, char* log) { return *log = 0; }

// Puts the host's prelude in place of the GPU's, which follows the first line.
int nvrtcCompileProgram(Program* program, int, char**) {
  static std::mutex compiling;
  std::lock_guard lock(compiling);
  auto stem = FOLDER "/" + std::to_string(getpid()) + "-" + std::to_string(std::hash<std::string>()(program->source));
  program->image = stem + ".so";
  if (std::filesystem::exists(program->image)) return 0;
  std::ofstream(stem + ".cc") << "#include \"block.h\"\n#include \"prelude.h\"\n"
                              << program->source.substr(program->source.find('\n') + 1 + GPU_PRELUDE_BYTES);
  return system(("g++ -std=c++17 -w -shared -fPIC -fwrapv -fno-exceptions -fno-gnu-unique -nostdlib '" + stem +
                 ".cc' -lgcc -lm -o '" + program->image + "'").c_str()) != 0;
}
}
