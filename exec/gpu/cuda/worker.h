#define WORKER_NAME "gsqld-nvrtc"

// REPLIES is the worker's descriptor for them, and KEPT_BYTES how much free memory it holds on to.
enum { REPLIES = 3, KEPT_BYTES = 32 << 20 };

// Returns the version as 100 * major + minor, or 0 if library is not NVRTC.
int nvrtc_version(void* library);
// Returns whether the library compiles for a compute capability such as 90.
int nvrtc_supports(void* library, int capability);
