// A merge sort of row indexes. Each item carries a normalized key prefix, which decides most comparisons
// without accessing the row. Only the first keep_count items of a run are kept, which gives a top-N.

const u32 SORT_TILE = 1024, MERGE_STEP = 8, NO_ROW = ~0u;

struct alignas(16) SortItem {
  Word prefix;
  u32 row;
};

// compare(a, b) orders two rows with the same prefix. The sort is stable.
template <class Compare> INLINE bool item_less(SortItem a, SortItem b, Compare compare) {
  if (a.prefix != b.prefix) return a.prefix < b.prefix;
  i32 order = a.row == NO_ROW || b.row == NO_ROW ? 0 : compare(a.row, b.row);
  return order ? order < 0 : a.row < b.row;
}

INLINE i64 min_i64(i64 a, i64 b) { return a < b ? a : b; }

// Sorts each tile into a run, with a bitonic network in shared memory.
template <class Prefix, class Compare> INLINE void sort_tiles(SortItem* out, i64 rows, i64 keep_count, Prefix prefix, Compare compare) {
  SHARED SortItem tile[SORT_TILE];
  for (i64 first = (i64)block_index() * SORT_TILE; first < rows; first += (i64)block_count() * SORT_TILE) {
    u32 count = min_i64(rows - first, SORT_TILE), size = 2;
    while (size < count) size *= 2;
    for (u32 i = thread_index(); i < size; i += BLOCK)
      tile[i] = i < count ? SortItem{prefix(first + i), (u32)(first + i)} : SortItem{~0ULL, NO_ROW};
    sync_block();
    for (u32 run = 2; run <= size; run *= 2)
      for (u32 gap = run / 2; gap; gap /= 2) {
        for (u32 pair = thread_index(); pair < size / 2; pair += BLOCK) {
          u32 low = 2 * pair - (pair & (gap - 1));
          SortItem a = tile[low], b = tile[low + gap];
          if (item_less(b, a, compare) == !(low & run)) tile[low] = b, tile[low + gap] = a;
        }
        sync_block();
      }
    for (u32 i = thread_index(); i < min_i64(count, keep_count); i += BLOCK) out[first + i] = tile[i];
    sync_block();
  }
}

// Two sorted runs, which are to be merged.
struct RunPair {
  const SortItem *left, *right;
  i64 left_size, right_size;

  // Returns how many of the first count merged items come from the left run.
  template <class Compare> METHOD i64 split_merge_path(i64 count, Compare compare) const {
    i64 low = count > right_size ? count - right_size : 0;
    for (i64 high = min_i64(count, left_size); low < high;) {
      i64 middle = (low + high) / 2;
      if (item_less(left[middle], right[count - 1 - middle], compare)) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  // Writes items [start, end) of the merged run.
  template <class Compare> METHOD void merge(SortItem* out, i64 start, i64 end, Compare compare) const {
    for (i64 index = start, l = split_merge_path(start, compare); index < end; index++) {
      i64 r = index - l;
      bool from_left = r >= right_size || (l < left_size && item_less(left[l], right[r], compare));
      out[index] = from_left ? left[l++] : right[r];
    }
  }
};

// Merges adjacent runs that start width items apart. A block loads the items of one tile of the
// output into shared memory, where each thread merges a few.
template <class Compare> INLINE void merge_runs(const SortItem* in, SortItem* out, i64 rows, i64 keep_count, i64 width, Compare compare) {
  SHARED SortItem tile[SORT_TILE];
  SHARED i64 splits[2];
  i64 tiles = (min_i64(2 * width, keep_count) + SORT_TILE - 1) / SORT_TILE, pairs = (rows + 2 * width - 1) / (2 * width);
  for (i64 task = block_index(); task < tiles * pairs; task += block_count()) {
    i64 first = task / tiles * 2 * width, start = task % tiles * SORT_TILE, run = min_i64(width, keep_count);
    RunPair runs{in + first, in + first + width, min_i64(run, rows - first), rows > first + width ? min_i64(run, rows - first - width) : 0};
    i64 count = min_i64(SORT_TILE, min_i64(runs.left_size + runs.right_size, keep_count) - start);
    if (count <= 0) continue;
    if (thread_index() < 2) splits[thread_index()] = runs.split_merge_path(start + thread_index() * count, compare);
    sync_block();
    i64 skipped = splits[0], left_count = splits[1] - skipped;
    for (i64 i = thread_index(); i < count; i += BLOCK) tile[i] = i < left_count ? runs.left[skipped + i] : runs.right[start - skipped + i - left_count];
    sync_block();
    for (i64 index = thread_index() * MERGE_STEP; index < count; index += BLOCK * MERGE_STEP)
      RunPair{tile, tile + left_count, left_count, count - left_count}.merge(out + first + start, index, min_i64(index + MERGE_STEP, count), compare);
    sync_block();
  }
}
