// The primitives of cuda/prelude.cuh on the host. One block runs at a time on one OS thread, its
// threads as fibers that switch only at barriers, so plain reads and writes are atomic.

static __thread Block* block;

// Kernels that share a file each define their own ENTRY.
#define ENTRY run
#define KERNEL(Args, a)                                               \
  static void body(const Args& a);                                    \
  extern "C" void ENTRY(Block* b) { block = b, body(*(Args*)b->args); } \
  static void body(const Args& a)
#define SHARED static __thread
#define METHOD inline
#define UNROLL

typedef unsigned long long Word;

METHOD unsigned thread_index() { return block->thread; }
METHOD unsigned block_index() { return block->index; }
METHOD unsigned block_count() { return block->count; }

METHOD void sync_block() { block->barrier(block, 0, BLOCK); }
METHOD void sync_warp() { block->barrier(block, 1 + block->thread / 32, 32); }

METHOD const Word* warp_exchange(Word mine) {
  sync_warp();
  block->exchange[block->thread] = mine;
  sync_warp();
  return block->exchange + block->thread / 32 * 32;
}

METHOD unsigned warp_ballot(bool vote) {
  const Word* votes = warp_exchange(vote);
  unsigned ballot = 0;
  for (int lane = 0; lane < 32; lane++) ballot |= votes[lane] << lane;
  return ballot;
}

template <class T> METHOD T warp_read(T mine, unsigned lane) { return warp_exchange(mine)[lane % 32]; }

METHOD int count_bits(unsigned v) { return __builtin_popcount(v); }
METHOD int lowest_bit(unsigned v) { return __builtin_ctz(v); }
METHOD Word float_bits(double v) { return __builtin_bit_cast(Word, v); }
METHOD double bits_float(Word v) { return __builtin_bit_cast(double, v); }

template <class T> METHOD T atomic_exchange(T* p, T v) {
  T earlier = *p;
  *p = v;
  return earlier;
}
METHOD Word atomic_add(Word* p, Word v) { return atomic_exchange(p, *p + v); }
METHOD double atomic_add(double* p, double v) { return atomic_exchange(p, *p + v); }
METHOD Word atomic_max(Word* p, Word v) { return atomic_exchange(p, *p > v ? *p : v); }
template <class T> METHOD T atomic_or(T* p, T v) { return atomic_exchange(p, *p | v); }
METHOD Word atomic_xor(Word* p, Word v) { return atomic_exchange(p, *p ^ v); }
METHOD Word atomic_swap_if(Word* p, Word expected, Word v) { return atomic_exchange(p, *p == expected ? v : *p); }
METHOD Word take_ticket(Word* counter) { return atomic_add(counter, 1); }

METHOD void publish() {}
METHOD Word acquire(const Word* p) { return *p; }
template <class T> METHOD T* global(Word address) { return (T*)address; }
