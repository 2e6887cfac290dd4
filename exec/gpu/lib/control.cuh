// The control block, through which a kernel reports to the host. A kernel never traps, because that
// would end CUDA for the process.

// Type Control in lib.go has the same layout.
struct Control {
  Word fault;         // the first error
  Word table_full;    // set if the group hash table overflowed
  Word appended_rows; // rows appended to a row buffer, including those beyond its capacity
  Word output_rows;   // rows that reached the sink
  Word group_rows;    // occupied slots that a scan of a group table found
  Word heap, heap_size, heap_used;
  Word cancel_flag;   // the address of a word of host memory that the host sets on cancellation
  Word canceled;      // a device copy of that word, which is cheaper to read
};

INLINE void fail(Ctx ctx, u32 fault) {
  if (!*(volatile Word*)&ctx->fault) atomic_swap_if(&ctx->fault, 0, fault);
}

INLINE bool canceled(Ctx ctx) {
  volatile Control* flags = ctx;
  if (!flags->canceled && *(volatile Word*)flags->cancel_flag) flags->canceled = 1;
  return flags->canceled;
}

INLINE u8* heap_alloc(Ctx ctx, i64 bytes) {
  Word size = (bytes + 15) & ~15LL, offset = atomic_add(&ctx->heap_used, size);
  return offset + size <= ctx->heap_size ? (u8*)ctx->heap + offset : nullptr;
}

INLINE Str copy_string_to_heap(Ctx ctx, Str s) {
  u8* copy = heap_alloc(ctx, s.len);
  if (!copy) return {};
  for (i64 i = 0; i < s.len; i += 8) *(Word*)(copy + i) = text_word(s.ptr + i, s.len - i);
  return {copy, s.len};
}

// Every loop that can run long calls should_stop, which polls the control block on every 256th call.
// Warps read the flag in host memory in rotation; those of block 0 more often, as it may be the only one.
struct CancelPoller {
  Ctx ctx;
  u32 calls_until_poll = 256;
  u8 poll_count = (block_index() * BLOCK + thread_index()) / 32;

  METHOD bool should_stop() {
    if (--calls_until_poll) return false;
    volatile Control* flags = ctx;
    if (poll_count++ % (block_index() ? 256 : 16) == 0) canceled(ctx);
    bool stop = flags->fault | flags->table_full | flags->canceled;
    calls_until_poll = stop ? 1 : 256;
    return stop;
  }
};
