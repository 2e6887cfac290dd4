// Hashing, comparison and normalization of keys. Values that are equal in SQL hash and compare equal.

const Word SIGN = 1ULL << 63;

template <class T> INLINE i32 compare_exact(T a, T b) { return (a > b) - (a < b); }
INLINE i32 compare_intervals(i128 a, i128 b) { return compare_exact(span_length(a), span_length(b)); }

// A normalized key is an order-preserving word: a < b implies normalize(a) <= normalize(b).
INLINE Word normalize_i64(i64 v) { return v ^ SIGN; }
INLINE Word normalize_i128(i128 v) { return v == (i64)v ? normalize_i64(v) : v < 0 ? 0 : ~0ULL; }

INLINE Word normalize_float(double v) {
  if (v != v) return ~0ULL;
  Word bits = float_bits(v);
  return bits & SIGN ? ~bits : bits | SIGN;
}

INLINE double denormalize_float(Word normalized) { return bits_float(normalized & SIGN ? normalized ^ SIGN : ~normalized); }

// Unlike normalize_float, this maps -0 to 0.
INLINE Word normalize_float_key(double v) { return normalize_float(v == 0 ? 0 : v); }

// Converts to big-endian, so that words compare as their bytes in memory do.
INLINE Word swap_bytes(Word v) {
  v = (v & 0x00FF00FF00FF00FFULL) << 8 | (v >> 8 & 0x00FF00FF00FF00FFULL);
  v = (v & 0x0000FFFF0000FFFFULL) << 16 | (v >> 16 & 0x0000FFFF0000FFFFULL);
  return v << 32 | v >> 32;
}

INLINE Word normalize_string(Str s) { return s.len ? swap_bytes(text_word(s.ptr, s.len)) : 0; }

// These two read a word at a time, because keys are compared often.
INLINE i32 compare_text(Str a, Str b) {
  i64 common_length = a.len < b.len ? a.len : b.len;
  for (i64 i = 0; i < common_length; i += 8) {
    Word x = text_word(a.ptr + i, common_length - i), y = text_word(b.ptr + i, common_length - i);
    if (x != y) return compare_exact(swap_bytes(x), swap_bytes(y));
  }
  return compare_exact(a.len, b.len);
}

INLINE bool equal_text(Str a, Str b) { return a.len == b.len && (a.ptr == b.ptr || text_same(a.ptr, b.ptr, a.len)); }

INLINE Word hash_combine(Word hash, Word v) {
  hash = (hash ^ v) * 0x9E3779B97F4A7C15ULL;
  hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93ULL;
  return hash ^ hash >> 32;
}

// The hash does not depend on the width of the integer type that holds the value.
INLINE Word hash_integer(i128 v) { return v == (i64)v ? (Word)v : hash_combine(v >> 64, v); }

INLINE Word hash_string(Str s) {
  Word hash = hash_combine(0, s.len);
  for (i64 i = 0; i < s.len; i += 8) hash = hash_combine(hash, text_word(s.ptr + i, s.len - i));
  return hash;
}

// Binary search. compare(entry) orders the searched value relative to entry.
template <class T, class Compare> INLINE bool sorted_list_contains(const T* list, i64 count, Compare compare) {
  for (i64 low = 0; low < count;) {
    i64 middle = (low + count) / 2;
    i32 order = compare(list[middle]);
    if (order == 0) return true;
    if (order < 0) count = middle;
    else low = middle + 1;
  }
  return false;
}
