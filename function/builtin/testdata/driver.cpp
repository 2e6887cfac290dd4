// Runs device bodies on the host. Each request on standard input is a body's number, a count and
// that many slots. Each reply is a fault and a slot.
#include <stdio.h>
#include <string.h>

struct Control {
  u8 fault;
  i64 used;
};

alignas(8) static u8 heap[1 << 22];

INLINE void fail(Ctx ctx, u32 fault) {
  if (!ctx->fault) ctx->fault = fault;
}

INLINE bool canceled(Ctx) { return false; }

INLINE u8* heap_alloc(Ctx ctx, i64 bytes) {
  if (bytes > (i64)sizeof heap - ctx->used - 8) return nullptr;
  u8* room = heap + ctx->used;
  ctx->used += (bytes + 7) & ~7;
  return room;
}

// A value of any type. A float is held as a double's bits.
struct Slot {
  i128 bits = 0;
  Str text = {heap, 0};

  Slot() {}
  Slot(Str v) : text(v) {}
  Slot(double v) { memcpy(&bits, &v, sizeof v); }
  Slot(float v) : Slot((double)v) {}
  template <class T>
  Slot(T v) : bits(v) {}

  template <class T>
  T get() { return (T)bits; }
};

template <>
Str Slot::get() { return text; }

template <>
double Slot::get() {
  double v;
  memcpy(&v, &bits, sizeof v);
  return v;
}

template <>
float Slot::get() { return get<double>(); }

typedef Slot (*Body)(Ctx ctx, Slot* args);
extern const Body bodies[];

int main() {
  for (u32 body; fread(&body, sizeof body, 1, stdin);) {
    Control control = {};
    Slot args[8];
    for (Slot *arg = args, *end = args + getchar(); arg < end; arg++) {
      fread(&arg->bits, 16, 1, stdin);
      fread(&arg->text.len, 8, 1, stdin);
      u8* bytes = heap_alloc(&control, arg->text.len);
      fread(bytes, 1, arg->text.len, stdin);
      arg->text.ptr = bytes;
    }
    Slot result = bodies[body](&control, args);
    putchar(control.fault);
    fwrite(&result.bits, 16, 1, stdout);
    fwrite(&result.text.len, 8, 1, stdout);
    if (result.text.len) fwrite(result.text.ptr, 1, result.text.len, stdout);
  }
}
