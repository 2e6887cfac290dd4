// What every device body may use. This file and the families' files include nothing, and compile
// both under NVRTC and under g++.
//
//   boolean                 bool      real              float
//   smallint, integer, date i32       double precision  double
//   bigint, timestamps      i64       numeric           i128
//   text and bytea          Str       interval          i128, packed as column.IntervalValue packs it

typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;
typedef __int128 i128;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef unsigned __int128 u128;

// INLINE is for a few instructions; OUTLINE keeps a long body from slowing every compilation.
#ifdef __CUDACC__
#define INLINE static __device__ __forceinline__
#define OUTLINE static __device__ __noinline__
#else
#define INLINE static inline
#define OUTLINE static inline
#endif

// A string that something else owns until the query ends. Every aligned 8-byte word that holds one
// of its bytes can be read.
struct alignas(16) Str {
  const u8* ptr;
  i64 len;
};

// A launch's error flag and string heap. The engine defines it and the three functions below.
struct Control;
typedef Control* Ctx;

// Fails the statement. The caller goes on, and must return a value that is safe to use.
INLINE void fail(Ctx ctx, u32 fault);

// Returns room for a new string, or null if the heap is full. The caller then returns an empty
// string, and the engine runs the kernel again with a larger heap.
INLINE u8* heap_alloc(Ctx ctx, i64 bytes);

// Reads the statement's cancel flag, which takes microseconds. If it is set, the caller may return any
// value that is safe to use.
INLINE bool canceled(Ctx ctx);

INLINE i32 span_months(i128 v) { return (i32)(v >> 96); }
INLINE i32 span_days(i128 v) { return (i32)(v >> 64); }
INLINE i64 span_micros(i128 v) { return (i64)v; }
INLINE i128 span_pack(i32 months, i32 days, i64 micros) {
  return (i128)((u128)(u32)months << 96 | (u128)(u32)days << 64 | (u64)micros);
}
INLINE i128 span_length(i128 v) {
  return (i128)(span_months(v) * 30LL + span_days(v)) * 86400000000LL + span_micros(v);
}

// The orders of PostgreSQL, as negative, zero or positive.
INLINE i32 compare_floats(double a, double b) {
  if (a != a || b != b) return (a != a) - (b != b);
  return (a > b) - (a < b);
}

INLINE i32 compare_strings(Str a, Str b) {
  i64 shared = a.len < b.len ? a.len : b.len;
  if (a.ptr != b.ptr)
    for (i64 i = 0; i < shared; i++)
      if (a.ptr[i] != b.ptr[i]) return a.ptr[i] - b.ptr[i];
  return (a.len > b.len) - (a.len < b.len);
}

INLINE bool equal_strings(Str a, Str b) { return a.len == b.len && compare_strings(a, b) == 0; }
