// What the scheduler and a compiled kernel share.

#define BLOCK 64

typedef struct Block {
  const void* args;
  unsigned index, count, thread;
  // Returns once `threads` threads have reached the numbered barrier.
  void (*barrier)(struct Block*, unsigned number, unsigned threads);
  unsigned long long exchange[BLOCK];
} Block;

int run_blocks(void* kernel, unsigned count, const void* args);
