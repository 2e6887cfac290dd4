// Runs a block's threads as fibers. ucontext starts each one; they then switch with the compiler's
// own jumps, which make no system call.
#include <stdlib.h>
#include <ucontext.h>

#include "block.h"

enum { STACK_BYTES = 128 << 10, BARRIERS = 1 + BLOCK / 32 };

typedef struct {
  Block block;
  void (*kernel)(Block*);
  void* scheduler[5];
  struct {
    void* resume[5];
    enum { NEW, STARTED, DONE } state;
  } fibers[BLOCK];
  unsigned arrived[BARRIERS], passed[BARRIERS], progress;
} Launch;

static __thread Launch* starting;

__attribute__((noinline)) static void jump(void** target) { __builtin_longjmp(target, 1); }

static void barrier(Block* block, unsigned number, unsigned threads) {
  Launch* launch = (Launch*)block;
  unsigned round = launch->passed[number];
  launch->progress++;
  if (++launch->arrived[number] == threads) launch->arrived[number] = 0, launch->passed[number]++;
  while (*(volatile unsigned*)&launch->passed[number] == round)
    if (!__builtin_setjmp(launch->fibers[block->thread].resume)) jump(launch->scheduler);
}

static void fiber(void) {
  Launch* launch = starting;
  launch->kernel(&launch->block);
  launch->fibers[launch->block.thread].state = DONE;
  launch->progress++;
  jump(launch->scheduler);
}

__attribute__((noinline)) static void start(Launch* launch, char* stack) {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_sp = stack;
  context.uc_stack.ss_size = STACK_BYTES;
  makecontext(&context, fiber, 0);
  starting = launch;
  launch->fibers[launch->block.thread].state = STARTED;
  setcontext(&context);
}

__attribute__((noinline)) static void step(Launch* launch, unsigned thread, char* stacks) {
  launch->block.thread = thread;
  if (__builtin_setjmp(launch->scheduler)) return;
  if (launch->fibers[thread].state == NEW) start(launch, stacks + thread * STACK_BYTES);
  jump(launch->fibers[thread].resume);
}

// Returns 0 if some threads wait at a barrier that the others never reach.
static int run_block(Launch* launch, char* stacks) {
  for (;;) {
    unsigned waiting = 0, progress = launch->progress;
    // Backwards, so that code which relies on the order of threads fails.
    for (unsigned thread = BLOCK; thread--;) {
      if (launch->fibers[thread].state != DONE) step(launch, thread, stacks);
      waiting += launch->fibers[thread].state != DONE;
    }
    if (!waiting || launch->progress == progress) return !waiting;
  }
}

int run_blocks(void* kernel, unsigned count, const void* args) {
  char* stacks = malloc(BLOCK * STACK_BYTES);
  int finished = 1;
  for (unsigned index = count; finished && index--;) {
    Launch launch = {.block = {args, index, count, 0, barrier}, .kernel = kernel};
    finished = run_block(&launch, stacks);
  }
  free(stacks);
  return finished;
}
