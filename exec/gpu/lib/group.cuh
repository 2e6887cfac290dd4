// Aggregation. An aggregate state is zero-initialised 64-bit words, each updated by one operation.
// Partial states merge by the same operations.

enum Op { ADD, ADD_FLOAT, MAX, OR, XOR, IN_PLACE };

template <Op op> INLINE Word combine(Word a, Word b) {
  if (op == OR || op == XOR) return op == OR ? a | b : a ^ b;
  return op == ADD ? a + b : op == MAX ? (a > b ? a : b) : float_bits(bits_float(a) + bits_float(b));
}

template <Op op> INLINE void update_aggregate(Word& word, Word v) { word = combine<op>(word, v); }

template <Op op> INLINE void update_aggregate_atomic(Word& word, Word v) {
  if (!v) return;
  if (op == ADD) atomic_add(&word, v);
  if (op == ADD_FLOAT) atomic_add((double*)&word, bits_float(v));
  if (op == MAX) atomic_max(&word, v);
  if (op == OR) atomic_or(&word, v);
  if (op == XOR) atomic_xor(&word, v);
}

template <Op op> INLINE void update_aggregate_from_warp(Word& word, Word v) {
  UNROLL for (u32 step = 16; step; step /= 2) v = combine<op>(v, warp_read(v, lane_index() ^ step));
  if (lane_index() == 0) update_aggregate_atomic<op>(word, v);
}

INLINE void clear_shared(Word* words, u32 count) {
  for (u32 i = thread_index(); i < count; i += BLOCK) words[i] = 0;
  sync_block();
}

// Merges a partial state into a group's state, and zeroes it.
template <Op... ops> INLINE void flush_state(Word* group, Word* partial) {
  int w = 0;
  ((update_aggregate_atomic<ops>(group[w], partial[w]), partial[w++] = 0), ...);
}

// Atomics on one address serialise, so a frequent key would stall the whole table. Each block
// pre-aggregates the first groups that it sees in shared memory, and frequent keys are seen early.
template <u32 ENTRIES, Op... ops> struct GroupCache {
  static const u32 WORDS = sizeof...(ops);
  Word* table;
  // An entry is a slot index plus one, followed by its partial state.
  Word* entries;

  METHOD void add(Word slot, Word* partial) const {
    Word* entry = entries + ((u32)slot * 0x9E3779B9u >> 16) % ENTRIES * (WORDS + 1);
    Word owner = *(volatile Word*)entry;
    if (!owner) owner = atomic_swap_if(entry, 0, slot + 1);
    if (!owner || owner == slot + 1) flush_state<ops...>(entry + 1, partial);
    else flush_state<ops...>(table + slot * WORDS, partial);
  }

  // Every thread of the block must call this.
  METHOD void finish() const {
    sync_block();
    for (u32 i = thread_index(); i < ENTRIES; i += BLOCK)
      if (Word* entry = entries + i * (WORDS + 1); *entry) flush_state<ops...>(table + (*entry - 1) * WORDS, entry + 1);
  }
};

// For a minimum or maximum that is wider than a word: the word points to the best value so far.
template <class T, class Retain, class Better> INLINE void update_boxed_extremum(Ctx ctx, Word& word, T v, Retain retain, Better better) {
  T* box = nullptr;
  for (Word best; !(best = acquire(&word)) || better(v, *(T*)best);) {
    if (!box) {
      if (!(box = (T*)heap_alloc(ctx, sizeof(T)))) return;
      *box = retain(v);
      publish();
    }
    if (atomic_swap_if(&word, best, (Word)box) == best) return;
  }
}

template <class T> INLINE T unbox(Word word) { return word ? *(T*)word : T{}; }

// An exact sum is kept as sums of limbs that are too narrow to overflow, so it needs no carry. This
// adds them, least significant first, and raises fault unless the total lies in [low, high].
template <int count>
INLINE i128 add_limbs(Ctx ctx, u32 fault, const Word (&limbs)[count], int bits, i128 low, i128 high) {
  u128 total = 0;
  i128 top = (i64)limbs[0];
  UNROLL for (int i = 1; i < count; i++) {
    total |= (u128)(top & ((1ULL << bits) - 1)) << (i - 1) * bits;
    top = (top >> bits) + (i64)limbs[i];
  }
  int shift = (count - 1) * bits;
  i128 sum = total | (u128)top << shift;
  if (sum >> shift != top || sum < low || sum > high) fail(ctx, fault);
  return sum;
}

INLINE bool is_finite_float(double v) { return v - v == 0; }

INLINE double finalize_float_sum(Ctx ctx, Word total, bool saw_non_finite) {
  if (!saw_non_finite && !is_finite_float(bits_float(total))) fail(ctx, FAULT_SUM_OUT_OF_RANGE);
  return bits_float(total);
}

// Hash tables use linear probing, and keep a slot's key or status in its first word. After this many
// steps they report overflow, and the host retries with a larger table.
const u32 MAX_PROBE_LENGTH = 256;
const Word NO_SLOT = ~0ULL;

INLINE Word report_full(Ctx ctx) {
  ctx->table_full = 1;
  return NO_SLOT;
}

// For keys that pack into a word, which is never zero.
INLINE Word find_packed_slot(Ctx ctx, Word* table, Word slots, u32 words, Word hash, Word key) {
  for (u32 step = 0; step < MAX_PROBE_LENGTH; step++) {
    Word slot = (hash + step) & (slots - 1), *first = table + slot * words, found = *(volatile Word*)first;
    if (!found) found = atomic_swap_if(first, 0, key);
    if (!found || found == key) return slot;
  }
  return report_full(ctx);
}

// For any keys. The thread that claims a slot stores them, and threads with the same hash spin until it has.
template <class Store, class Equal>
INLINE Word find_slot(Ctx ctx, Word* table, Word slots, u32 words, Word hash, Store store, Equal equal) {
  Word claimed = hash << 2 | 2, ready = claimed | 1;
  for (u32 step = 0; step < MAX_PROBE_LENGTH;) {
    Word slot = (hash + step) & (slots - 1), *first = table + slot * words, found = acquire(first);
    if (!found && !atomic_swap_if(first, 0, claimed)) {
      store(slot);
      publish();
      *(volatile Word*)first = ready;
      return slot;
    }
    if (found == ready && equal(slot)) return slot;
    if (found && found != claimed) step++;
  }
  return report_full(ctx);
}
