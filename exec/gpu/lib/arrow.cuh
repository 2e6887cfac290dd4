// Writes a relation's column in Arrow's layout, and computes prefix sums. These kernels are the same for every query.

// Type ColumnArgs in column.go has the same layout.
struct ColumnArgs {
  Ctx ctx;
  i64 rows;
  Word values, nulls;
  i64 width;
  Word dictionary;
  i64 pad_to_length;  // the number of characters to which a string is padded with blanks
  i64* prefix_sums;   // for each group of 32 rows, its size and later its offset; then the total
  Word out, out_bytes;
  i64 out_width;
};

INLINE bool null_at(const ColumnArgs& args, i64 row) { return args.nulls && global<u8>(args.nulls)[row]; }

// Returns zero for a NULL, so that an export holds no stale data.
INLINE i128 integer_at(const ColumnArgs& args, i64 row) {
  if (row >= args.rows || null_at(args, row)) return 0;
  switch (args.width) {
    case 1: return global<i8>(args.values)[row];
    case 2: return global<i16>(args.values)[row];
    case 4: return global<i32>(args.values)[row];
    case 8: return global<i64>(args.values)[row];
    default: return global<i128>(args.values)[row];
  }
}

INLINE void store_integer(const ColumnArgs& args, i64 row, i128 v) {
  switch (args.out_width) {
    case 2: global<i16>(args.out)[row] = v; break;
    case 4: global<i32>(args.out)[row] = v; break;
    case 8: global<i64>(args.out)[row] = v; break;
    default: global<i128>(args.out)[row] = v;
  }
}

// Floats are copied as integers of their own width.
INLINE void write_numbers(const ColumnArgs& args) {
  // Rows that need no conversion are copied 16 bytes at a time.
  i64 vector_count = args.width == args.out_width && !args.nulls && args.values % 16 == 0 ? args.rows * args.width / 16 : 0;
  for (i64 i = grid_thread(); i < vector_count; i += grid_threads()) global<RowVector<i16>>(args.out)[i] = global<RowVector<i16>>(args.values)[i];
  for (i64 row = vector_count * 16 / args.width + grid_thread(); row < args.rows; row += grid_threads()) store_integer(args, row, integer_at(args, row));
}

INLINE void write_intervals(const ColumnArgs& args) {
  for (i64 row = grid_thread(); row < args.rows; row += grid_threads()) {
    i128 interval = integer_at(args, row), nanos = (i128)span_micros(interval) * 1000;
    if (nanos != (i64)nanos) fail(args.ctx, FAULT_INTERVAL_TOO_LONG);
    store_integer(args, row, make_i128(nanos, (Word)(u32)span_days(interval) << 32 | (u32)span_months(interval)));
  }
}

INLINE void write_times(const ColumnArgs& args) {
  for (i64 row = grid_thread(); row < args.rows; row += grid_threads()) {
    i64 micros = integer_at(args, row);
    if (micros == 24 * 3600 * 1000000LL) fail(args.ctx, FAULT_END_OF_DAY);
    store_integer(args, row, micros);
  }
}

// Calls visit(row) in every lane of a warp, for rows rounded up to a multiple of 32.
template <class Visit> INLINE void for_each_row_in_whole_warps(i64 rows, Visit visit) {
  for (i64 row = grid_thread(); row - lane_index() < rows; row += grid_threads()) visit(row);
}

// Returns this thread's contribution to the number of set bits.
template <class Bit> INLINE Word write_bitmap(const ColumnArgs& args, Bit bit) {
  Word set_count = 0;
  for_each_row_in_whole_warps(args.rows, [&](i64 row) {
    u32 bits = warp_ballot(row < args.rows && bit(row));
    if (lane_index() == 0) global<u32>(args.out)[row / 32] = bits, set_count += count_bits(bits);
  });
  return set_count;
}

INLINE void write_booleans(const ColumnArgs& args) {
  write_bitmap(args, [&](i64 row) { return integer_at(args, row) != 0; });
}

INLINE void write_validity(const ColumnArgs& args) {
  add_to_counter(args.ctx->output_rows, write_bitmap(args, [&](i64 row) { return !null_at(args, row); }));
}

// Returns the string's size with its padding.
INLINE i64 string_at(const ColumnArgs& args, i64 row, Str& s) {
  s = {};
  if (row >= args.rows || null_at(args, row)) return 0;
  s = args.dictionary ? global<Str>(args.dictionary)[integer_at(args, row)] : global<Str>(args.values)[row];
  i64 blanks = args.pad_to_length;
  for (i64 i = 0; i < s.len && blanks; i++) blanks -= (s.ptr[i] & 0xC0) != 0x80;
  return s.len + blanks;
}

INLINE void measure_strings(const ColumnArgs& args) {
  for_each_row_in_whole_warps(args.rows, [&](i64 row) {
    Str s;
    i64 bytes = warp_prefix_sum(string_at(args, row, s));
    if (lane_index() == 31) args.prefix_sums[row / 32] = bytes;
  });
}

INLINE void count_bitmap_words(const ColumnArgs& args) {
  for (i64 group = grid_thread(); group * 32 < args.rows; group += grid_threads())
    args.prefix_sums[group] = count_bits(global<u32>(args.values)[group]);
}

// The exclusive prefix sum takes two kernels, in which a warp processes one tile of groups. The tiles'
// totals are stored after the grand total.
const i64 GROUPS_PER_TILE = 4096;

template <class Visit> INLINE void for_each_tile(const ColumnArgs& args, Visit visit) {
  i64 groups = (args.rows + 31) / 32;
  for (i64 tile = grid_thread() / 32; tile * GROUPS_PER_TILE < groups; tile += grid_threads() / 32)
    visit(tile, args.prefix_sums + tile * GROUPS_PER_TILE, min_i64(GROUPS_PER_TILE, groups - tile * GROUPS_PER_TILE), args.prefix_sums + groups + 1);
}

INLINE i64 warp_total(const i64* values, i64 count) {
  i64 lane_sum = 0;
  for (i64 i = lane_index(); i < count; i += 32) lane_sum += values[i];
  return warp_read(warp_prefix_sum(lane_sum), 31);
}

INLINE void sum_tiles(const ColumnArgs& args) {
  for_each_tile(args, [](i64 tile, i64* sizes, i64 count, i64* totals) {
    i64 total = warp_total(sizes, count);
    if (lane_index() == 0) totals[tile] = total;
  });
}

INLINE void scan_tiles(const ColumnArgs& args) {
  for_each_tile(args, [](i64 tile, i64* sizes, i64 count, i64* totals) {
    i64 offset = warp_total(totals, tile);
    for (i64 i = lane_index(); i - lane_index() < count; i += 32) {
      i64 size = i < count ? sizes[i] : 0, inclusive_sum = warp_prefix_sum(size);
      if (i < count) sizes[i] = offset + inclusive_sum - size;
      offset += warp_read(inclusive_sum, 31);
    }
    if (lane_index() == 0 && sizes + count + 1 == totals) sizes[count] = offset;
  });
}

// Returns the number of set bits before row, given the prefix sums of count_bitmap_words.
INLINE i64 bitmap_rank(Word bitmap, Word prefix_sums, i64 row) {
  return global<i64>(prefix_sums)[row / 32] + count_bits(global<u32>(bitmap)[row / 32] & ((1u << row % 32) - 1));
}

INLINE void write_strings(const ColumnArgs& args) {
  for_each_row_in_whole_warps(args.rows, [&](i64 row) {
    Str s;
    i64 bytes = string_at(args, row, s), end = args.prefix_sums[row / 32] + warp_prefix_sum(bytes);
    if (row == 0) store_integer(args, 0, 0);
    if (row < args.rows) store_integer(args, row + 1, end);
    u8* out = (u8*)args.out_bytes + end - bytes;
    for (i64 i = 0; i < bytes; i++) out[i] = i < s.len ? s.ptr[i] : ' ';
  });
}
