// Column access, and the assignment of rows to threads.

INLINE u32 lane_index() { return thread_index() % 32; }
INLINE i64 grid_thread() { return (i64)block_index() * BLOCK + thread_index(); }
INLINE i64 grid_threads() { return (i64)block_count() * BLOCK; }

// Returns the inclusive prefix sum of v over the lanes of the warp.
template <class T> INLINE T warp_prefix_sum(T v) {
  UNROLL for (u32 step = 1; step < 32; step *= 2) {
    T earlier = warp_read(v, lane_index() - step);
    if (lane_index() >= step) v += earlier;
  }
  return v;
}

// A resident column is an array of chunk addresses.
const i64 CHUNK_MASK = (1LL << CHUNK_BITS) - 1;

template <class T, class Row> INLINE const T* chunk_at(Word chunks, Row row) {
  return global<T>(global<Word>(chunks)[row >> CHUNK_BITS]) + (row & CHUNK_MASK);
}

// A chunk of strings starts with one offset for each row plus one, relative to the chunk's address.
template <class Offset, class Row> INLINE Str chunk_string(Word chunks, Row row) {
  Word chunk = global<Word>(chunks)[row >> CHUNK_BITS];
  const Offset* offsets = global<Offset>(chunk) + (row & CHUNK_MASK);
  return {global<u8>(chunk) + offsets[0], offsets[1] - offsets[0]};
}

// A thread reads a row vector with one vector load. Chunks are padded to a whole vector with their last row.
const int VECTOR_ROWS = 8;

template <class T> struct alignas(sizeof(T) > 1 ? 16 : 8) RowVector { T values[VECTOR_ROWS]; };

template <class T, class Row> INLINE RowVector<T> load_vector(Word chunks, Row first) {
  return *(const RowVector<T>*)chunk_at<T>(chunks, first);
}

// Iterates over the row vectors of [begin, end). The lanes of a warp get adjacent vectors, and finish together.
template <class Row> struct RowVectorIterator {
  i64 next, end;

  METHOD RowVectorIterator(i64 begin, i64 end) : next(begin + grid_thread() * VECTOR_ROWS), end(end) {}
  METHOD bool has_next(CancelPoller& poller) { return warp_ballot(next < end && !poller.should_stop()) & 1; }

  // Sets first to the next vector's first row, and returns a selection mask of its rows that are before end.
  METHOD u32 advance(Row& first) {
    i64 remaining = end - next;
    first = next;
    next += grid_threads() * VECTOR_ROWS;
    return remaining >= VECTOR_ROWS ? (1 << VECTOR_ROWS) - 1 : remaining > 0 ? (1 << remaining) - 1 : 0;
  }
};

// A warp's queue of the row indexes that passed the pushed-down predicates. They are popped once there is
// one for every lane, so that the costly part of a pipeline runs on full warps.
const int QUEUE_ROWS = 32 * VECTOR_ROWS + 32;

template <class Row> struct WarpQueue {
  Row* rows;
  u32 size = 0;

  METHOD WarpQueue(Row* block_rows) : rows(block_rows + thread_index() / 32 * QUEUE_ROWS) {}

  METHOD void push(Row first, u32 selected) {
    if (!warp_ballot(selected)) return;
    u32 count = count_bits(selected), inclusive_sum = warp_prefix_sum(count);
    for (u32 index = size + inclusive_sum - count; selected; selected &= selected - 1) rows[index++] = first + lowest_bit(selected);
    size += warp_read(inclusive_sum, 31);
    sync_warp();
  }

  METHOD bool pop(Row& row) {
    u32 pop_count = size < 32 ? size : 32;
    size -= pop_count;
    bool has_row = lane_index() < pop_count;
    if (has_row) row = rows[size + lane_index()];
    sync_warp();
    return has_row;
  }
};

INLINE void add_to_counter(Word& counter, Word lane_count) {
  Word total = warp_prefix_sum(lane_count);
  if (lane_index() == 31 && total) atomic_add(&counter, total);
}
