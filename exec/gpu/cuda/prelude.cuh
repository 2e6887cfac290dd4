// The thread, warp and atomic primitives of the device library. hostdevice/prelude.h has the same.

#define KERNEL(Args, a) extern "C" __global__ void __launch_bounds__(BLOCK) run(const Args a)
#define SHARED __shared__
#define METHOD __device__ __forceinline__
#define UNROLL _Pragma("unroll")

typedef unsigned long long Word;

METHOD unsigned thread_index() { return threadIdx.x; }
METHOD unsigned block_index() { return blockIdx.x; }
METHOD unsigned block_count() { return gridDim.x; }

// Every thread of the block, or lane of the warp, must reach these.
METHOD void sync_block() { __syncthreads(); }
METHOD void sync_warp() { __syncwarp(); }
METHOD unsigned warp_ballot(bool vote) { return __ballot_sync(~0u, vote); }
template <class T> METHOD T warp_read(T mine, unsigned lane) { return __shfl_sync(~0u, mine, lane); }

METHOD int count_bits(unsigned v) { return __popc(v); }
METHOD int lowest_bit(unsigned v) { return __ffs(v) - 1; }
METHOD Word float_bits(double v) { return __double_as_longlong(v); }
METHOD double bits_float(Word v) { return __longlong_as_double(v); }

// Each returns the earlier value.
METHOD Word atomic_add(Word* p, Word v) { return atomicAdd(p, v); }
METHOD double atomic_add(double* p, double v) { return atomicAdd(p, v); }
METHOD Word atomic_max(Word* p, Word v) { return atomicMax(p, v); }
template <class T> METHOD T atomic_or(T* p, T v) { return atomicOr(p, v); }
METHOD Word atomic_xor(Word* p, Word v) { return atomicXor(p, v); }
METHOD unsigned atomic_exchange(unsigned* p, unsigned v) { return atomicExch(p, v); }
METHOD Word atomic_swap_if(Word* p, Word expected, Word v) { return atomicCAS(p, expected, v); }

// Adds one for each lane that arrives together, with one atomic, and returns this lane's number.
METHOD Word take_ticket(Word* counter) {
  unsigned peers = __activemask(), lane = threadIdx.x % 32, leader = lowest_bit(peers);
  Word first = lane == leader ? atomicAdd(counter, (Word)__popc(peers)) : 0;
  return __shfl_sync(peers, first, leader) + __popc(peers & ((1u << lane) - 1));
}

// What a thread wrote before publish() is visible to one that acquires a word written after it.
METHOD void publish() { __threadfence(); }
METHOD Word acquire(const Word* p) {
  Word v;
  asm volatile("ld.acquire.gpu.u64 %0, [%1];" : "=l"(v) : "l"(p) : "memory");
  return v;
}

// Tells the compiler that an address is in global memory, which makes access to it cheaper.
template <class T> METHOD T* global(Word address) {
  __builtin_assume(__isGlobal((void*)address));
  return (T*)address;
}
