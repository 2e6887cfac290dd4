// Join tables. The build rows of a bucket are chained from its head; a link is a row index plus one.

// Returns the offset of key in [minimum, minimum + domain_size), or domain_size if it lies outside.
template <class T> INLINE Word key_offset(T key, i64 minimum, Word domain_size) {
  if constexpr (sizeof(T) > 8)
    if (key != (i64)key) return domain_size;
  Word offset = (Word)(i64)key - (Word)minimum;
  return offset < domain_size ? offset : domain_size;
}

INLINE bool has_bit(Word bitmap, Word index) { return global<u32>(bitmap)[index / 32] >> index % 32 & 1; }

INLINE void set_bit(Word bitmap, Word index) {
  if (!has_bit(bitmap, index)) atomic_or(global<u32>(bitmap) + index / 32, 1u << index % 32);
}

// A coarse bitmap that is tested before a large one. It is disabled if bitmap is null.
struct SummaryBitmap {
  Word bitmap;
  u32 shift;

  METHOD void add(Word index) const {
    if (bitmap) set_bit(bitmap, index >> shift);
  }
  METHOD bool may_contain(Word index) const { return !bitmap || has_bit(bitmap, (u32)(index >> shift)); }
};

// Numbers the set bits from 0, without gaps. Adjacent bits get adjacent ranks, so keys that are probed in
// order access the table in order. Each warp reserves its range of ranks, in no order, from a counter
// that follows the bitmap.
INLINE void rank_bits(Word bitmap, Word ranks, i64 vector_count) {
  RowVector<u32>* words = global<RowVector<u32>>(bitmap);
  for (i64 index = grid_thread(); index - lane_index() < vector_count; index += grid_threads()) {
    RowVector<u32> vector = index < vector_count ? words[index] : RowVector<u32>{};
    u32 count = 0;
    UNROLL for (int i = 0; i < VECTOR_ROWS; i++) count += count_bits(vector.values[i]);
    u32 inclusive_sum = warp_prefix_sum(count), rank = 0;
    if (lane_index() == 31 && inclusive_sum) rank = atomic_add((Word*)(words + vector_count), inclusive_sum);
    rank = warp_read(rank, 31) + inclusive_sum - count;
    UNROLL for (int i = 0; i < VECTOR_ROWS; i++) {
      u32 word = vector.values[i];
      vector.values[i] = rank;
      rank += count_bits(word);
    }
    if (count) global<RowVector<u32>>(ranks)[index] = vector;
  }
}

INLINE u32 rank_of_bit(Word bitmap, Word ranks, Word index) {
  return global<u32>(ranks)[index / 32] + count_bits(global<u32>(bitmap)[index / 32] & ((1u << index % 32) - 1));
}

// links[0] is set if any chain has a second row. Otherwise probes skip the links.
INLINE void insert_into_chain(Word heads, Word links, Word slot, u32 row) {
  u32 previous_head = atomic_exchange(global<u32>(heads) + slot, row + 1);
  global<u32>(links)[row + 1] = previous_head;
  if (previous_head && !*global<u32>(links)) *global<u32>(links) = 1;
}

INLINE u32 next_link(Word links, u32 link) { return *global<u32>(links) ? global<u32>(links)[link] : 0; }
