// The primitives of window functions: runs of equal keys, binary search, and segment trees.

// Sets a bit for each sorted item whose keys differ from those of the next, and for the last.
template <class Compare> INLINE void mark_run_ends(const SortItem* items, i64 rows, Word bitmap, Compare compare) {
  for_each_row_in_whole_warps(rows, [&](i64 index) {
    u32 bits = warp_ballot(index + 1 == rows || (index + 1 < rows && compare(items[index].row, items[index + 1].row)));
    if (lane_index() == 0) global<u32>(bitmap)[index / 32] = bits;
  });
}

// Returns the first row of [start, end) for which the monotonic predicate is true, or end.
template <class Predicate> INLINE i64 partition_point(i64 start, i64 end, Predicate predicate) {
  while (start < end) {
    i64 middle = (start + end) / 2;
    if (predicate(middle)) end = middle;
    else start = middle + 1;
  }
  return end;
}

// Level 0 is the rows. Each further level has a state for each complete group of FAN_OUT entries of the
// level below. The levels are stored consecutively in nodes.
const i64 FAN_OUT = 4;

template <int WORDS, class Update, class Merge> struct SegmentTree {
  Word* nodes;
  i64 rows;
  Update update;
  Merge merge;

  // level is null for the rows.
  METHOD void accumulate(Word* state, const Word* level, i64 index) const {
    if (level) merge(state, level + index * WORDS);
    else update(state, index);
  }

  METHOD void build(i64 depth) const {
    Word *below = nullptr, *level = nodes;
    i64 size = rows / FAN_OUT;
    for (; depth > 1; depth--, size /= FAN_OUT) below = level, level += size * WORDS;
    for (i64 index = grid_thread(); index < size; index += grid_threads()) {
      Word state[WORDS] = {};
      for (i64 child = 0; child < FAN_OUT; child++) accumulate(state, below, index * FAN_OUT + child);
      UNROLL for (int w = 0; w < WORDS; w++) level[index * WORDS + w] = state[w];
    }
  }

  METHOD void query(Word* state, i64 start, i64 end) const {
    const Word *level = nullptr, *above = nodes;
    for (i64 size = rows; start < end; start /= FAN_OUT, end /= FAN_OUT) {
      while (start < end && (start | end) % FAN_OUT) accumulate(state, level, start % FAN_OUT ? start++ : --end);
      size /= FAN_OUT, level = above, above += size * WORDS;
    }
  }
};

template <int WORDS, class Update, class Merge> INLINE SegmentTree<WORDS, Update, Merge> make_segment_tree(Word nodes, i64 rows, Update update, Merge merge) {
  return {global<Word>(nodes), rows, update, merge};
}

// The words are a count, the means of x and y, and their comoment. Merging by Chan's method never
// subtracts two large sums. Only a value that is not finite makes a mean NaN.
INLINE void merge_moments(Word* state, const Word* other) {
  if (!other[0]) return;
  if (!state[0]) {
    UNROLL for (int w = 0; w < 4; w++) state[w] = other[w];
    return;
  }
  double count = state[0], weight = other[0] / (count + other[0]);
  double x = bits_float(state[1]), y = bits_float(state[2]);
  double half_dx = bits_float(other[1]) / 2 - x / 2, half_dy = bits_float(other[2]) / 2 - y / 2;
  state[0] += other[0];
  state[1] = float_bits(x + half_dx * weight + half_dx * weight);
  state[2] = float_bits(y + half_dy * weight + half_dy * weight);
  state[3] = float_bits(bits_float(state[3]) + bits_float(other[3]) + half_dx * half_dy * (4 * count * weight));
}

INLINE void add_moments(Word* state, double x, double y) {
  double zero_or_nan = (x - x) * (y - y);
  Word one[] = {1, float_bits(x + zero_or_nan), float_bits(y + zero_or_nan), float_bits(zero_or_nan)};
  merge_moments(state, one);
}

INLINE double comoment(Ctx ctx, const Word* state) { return finalize_float_sum(ctx, state[3], !is_finite_float(bits_float(state[1]))); }
