// A stub of NVRTC that compiles nothing. The macros VERSION, such as 1209, and CAPABILITIES describe it.
#include <string.h>

static const int capabilities[] = {CAPABILITIES};

int nvrtcVersion(int* major, int* minor) { return *major = VERSION / 100, *minor = VERSION % 100, 0; }
int nvrtcGetNumSupportedArchs(int* count) { return *count = sizeof capabilities / sizeof(int), 0; }
int nvrtcGetSupportedArchs(int* output) { return memcpy(output, capabilities, sizeof capabilities), 0; }
int nvrtcGetCUBINSize(void* program, size_t* size) { return *size = 1, 0; }

#define SUCCEEDS(name) \
  int name() { return 0; }
SUCCEEDS(nvrtcCreateProgram)
SUCCEEDS(nvrtcCompileProgram)
SUCCEEDS(nvrtcGetProgramLogSize)
SUCCEEDS(nvrtcGetProgramLog)
SUCCEEDS(nvrtcGetCUBIN)
SUCCEEDS(nvrtcDestroyProgram)
