// A compiler process: this same executable, which is turned aside here before Go's runtime starts.
// worker.go starts it, and describes the messages.
#include <dlfcn.h>
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "worker.h"

// The calls of NVRTC that gsqld makes, declared here so that it builds without the toolkit.
typedef struct {
  int (*nvrtcVersion)(int*, int*);
  int (*nvrtcGetNumSupportedArchs)(int*);
  int (*nvrtcGetSupportedArchs)(int*);
  int (*nvrtcCreateProgram)(void**, const char*, const char*, int, const char**, const char**);
  int (*nvrtcCompileProgram)(void*, int, char**);
  int (*nvrtcGetProgramLogSize)(void*, size_t*);
  int (*nvrtcGetProgramLog)(void*, char*);
  int (*nvrtcGetCUBINSize)(void*, size_t*);
  int (*nvrtcGetCUBIN)(void*, char*);
  int (*nvrtcDestroyProgram)(void**);
} Nvrtc;

#define RESOLVE(name) (*(void**)&n->name = dlsym(library, #name))

static int resolve(Nvrtc* n, void* library) {
  return library && RESOLVE(nvrtcVersion) && RESOLVE(nvrtcCreateProgram) && RESOLVE(nvrtcCompileProgram) &&
         RESOLVE(nvrtcGetProgramLogSize) && RESOLVE(nvrtcGetProgramLog) && RESOLVE(nvrtcGetCUBINSize) &&
         RESOLVE(nvrtcGetCUBIN) && RESOLVE(nvrtcDestroyProgram) && RESOLVE(nvrtcGetNumSupportedArchs) &&
         RESOLVE(nvrtcGetSupportedArchs);
}

int nvrtc_version(void* library) {
  Nvrtc n;
  int major = 0, minor = 0;
  if (resolve(&n, library)) n.nvrtcVersion(&major, &minor);
  return 100 * major + minor;
}

int nvrtc_supports(void* library, int capability) {
  Nvrtc n;
  int count = 0;
  if (!resolve(&n, library) || n.nvrtcGetNumSupportedArchs(&count) || count <= 0) return 0;
  int capabilities[count];
  if (n.nvrtcGetSupportedArchs(capabilities)) return 0;
  while (count--)
    if (capabilities[count] == capability) return 1;
  return 0;
}

enum { MOST_OPTIONS = 16 };

// Returns whether the reply was sent.
static int answer(Nvrtc* n, char* request, size_t size, FILE* replies) {
  char* options[MOST_OPTIONS];
  int count = 0;
  for (char* at = request; (at += strlen(at) + 1) < request + size && count < MOST_OPTIONS;) options[count++] = at;
  void* program;
  if (n->nvrtcCreateProgram(&program, request, "kernel.cu", 0, NULL, NULL)) return 0;
  uint64_t status = n->nvrtcCompileProgram(program, count, options);
  (status ? n->nvrtcGetProgramLogSize : n->nvrtcGetCUBINSize)(program, &size);
  char* output = malloc(size);
  if (!output) return 0;
  (status ? n->nvrtcGetProgramLog : n->nvrtcGetCUBIN)(program, output);
  uint64_t header[] = {status, size};
  int sent = fwrite(header, sizeof header, 1, replies) && fwrite(output, 1, size, replies) == size && !fflush(replies);
  free(output);
  n->nvrtcDestroyProgram(&program);
  return sent;
}

// The arguments are NVRTC's path, and that of its built-ins.
__attribute__((constructor)) static void serve_if_worker(int count, char** arguments) {
  if (count != 3 || strcmp(arguments[0], WORKER_NAME)) return;
  Nvrtc n;
  if (!resolve(&n, dlopen(arguments[1], RTLD_NOW))) _exit(1);
  // NVRTC opens this by name, which fails outside the linker's path unless it is loaded.
  dlopen(arguments[2], RTLD_NOW);
  FILE* replies = fdopen(REPLIES, "w");
  for (uint64_t size; fread(&size, sizeof size, 1, stdin);) {
    char* request = calloc(size + 1, 1);
    if (!request || fread(request, 1, size, stdin) != size || !answer(&n, request, size, replies)) _exit(1);
    free(request);
    malloc_trim(KEPT_BYTES);
  }
  _exit(0);
}
