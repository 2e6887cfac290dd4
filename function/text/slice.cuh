// Measuring, searching and slicing strings. Results are views of the arguments.

INLINE Str text_view(Str s, i64 from, i64 to) { return Str{s.ptr + from, to - from}; }
INLINE bool text_continues(u8 byte) { return (byte & 0xC0) == 0x80; }
INLINE u64 text_spread(u8 byte) { return byte * 0x0101010101010101ULL; }

// Marks each zero byte with its top bit. A byte above a marked one may be marked falsely.
INLINE u64 text_zeros(u64 word) { return (word - text_spread(1)) & ~word & text_spread(0x80); }
INLINE i32 text_first_mark(u64 marks) { return (i32)(((marks & (0 - marks)) >> 7) * 0x0001020304050607ULL >> 56); }

// The eight bytes that start some bytes into low and go on into high.
INLINE u64 text_window(u64 low, u64 high, i32 bytes) { return low >> 8 * bytes | high << 1 << (63 - 8 * bytes); }
INLINE u64 text_mask(i64 bytes) { return bytes < 8 ? (1ULL << 8 * bytes) - 1 : ~0ULL; }

// The first eight of n > 0 bytes, from aligned loads, with zeros after them.
INLINE u64 text_word(const u8* p, i64 n) {
  i32 skew = (i32)((u64)p & 7);
  const u64* words = (const u64*)(p - skew);
  return text_window(words[0], skew + n > 8 ? words[1] : 0, skew) & text_mask(n);
}

INLINE bool text_same(const u8* a, const u8* b, i64 n) {
  for (; n > 0; a += 8, b += 8, n -= 8)
    if (text_word(a, n) != text_word(b, n)) return false;
  return true;
}

INLINE bool text_starts(Str s, Str prefix) { return s.len >= prefix.len && text_same(s.ptr, prefix.ptr, prefix.len); }
INLINE bool text_ends(Str s, Str suffix) {
  return s.len >= suffix.len && text_same(s.ptr + s.len - suffix.len, suffix.ptr, suffix.len);
}

// The first offset of needle from `from` on, or -1. Each step tries the needle's first three bytes
// at the eight offsets of an aligned word, so that threads seldom part ways to check a candidate.
OUTLINE i64 text_find(Str s, i64 from, Str needle) {
  i64 last = s.len - needle.len;
  if (from > last) return -1;
  if (needle.len == 0) return from;
  u64 head = text_word(needle.ptr, needle.len), mask = text_mask(needle.len);
  u64 first = text_spread((u8)head), second = text_spread((u8)(head >> 8)), third = text_spread((u8)(head >> 16));
  u64 has_second = needle.len > 1 ? ~0ULL : 0, has_third = needle.len > 2 ? ~0ULL : 0;
  i64 base = from - (i64)((u64)(s.ptr + from) & 7), found = -1;
  // A return from the inner loop would keep the threads that enter it apart from the others for good.
  for (u64 word = *(const u64*)(s.ptr + base), next; base <= last; base += 8, word = next) {
    next = base + 8 < s.len ? *(const u64*)(s.ptr + base + 8) : 0;
    u64 marks = text_zeros((word ^ first) | ((text_window(word, next, 1) ^ second) & has_second) |
                           ((text_window(word, next, 2) ^ third) & has_third));
    for (; marks; marks &= marks - 1) {
      i32 skew = text_first_mark(marks);
      i64 at = base + skew;
      if (at >= from && at <= last && (text_window(word, next, skew) & mask) == head &&
          text_same(s.ptr + at + 8, needle.ptr + 8, needle.len - 8))
        found = last = at;
    }
  }
  return found;
}

// How many times a needle that is not empty occurs, without overlaps.
OUTLINE i64 text_count(Str s, Str needle) {
  i64 n = 0;
  for (i64 at = 0; (at = text_find(s, at, needle)) >= 0; at += needle.len) n++;
  return n;
}

OUTLINE i64 text_chars(Str s) {
  i64 n = s.len;
  for (i64 i = 0; i < s.len; i += 8) {
    u64 word = text_word(s.ptr + i, s.len - i);
    n -= (word >> 7 & ~word >> 6 & text_spread(1)) * text_spread(1) >> 56;
  }
  return n;
}

// The offset of the character after the one at `at`.
INLINE i64 text_next(Str s, i64 at) {
  while (++at < s.len && text_continues(s.ptr[at])) {}
  return at;
}

// The offset that lies n characters or bytes into s, or the nearest end.
INLINE i64 text_skip(Str s, i64 n, bool by_chars) {
  if (n >= s.len) return s.len;
  if (!by_chars) return n < 0 ? 0 : n;
  i64 at = 0;
  for (; n > 0 && at < s.len; n--) at = text_next(s, at);
  return at;
}

INLINE Str text_take(Str s, i64 n, bool by_chars) { return text_view(s, 0, text_skip(s, n, by_chars)); }
INLINE Str text_drop(Str s, i64 n, bool by_chars) { return text_view(s, text_skip(s, n, by_chars), s.len); }
INLINE Str text_left(Str s, i64 n) { return text_take(s, n < 0 ? text_chars(s) + n : n, true); }
INLINE Str text_right(Str s, i64 n) { return text_drop(s, n < 0 ? -n : text_chars(s) - n, true); }

INLINE Str text_substring(Ctx ctx, Str s, i64 start, i64 length, bool by_chars) {
  if (length < 0) fail(ctx, TEXT_NEGATIVE_LENGTH);
  return text_take(text_drop(s, start - 1, by_chars), start < 1 ? length + start - 1 : length, by_chars);
}

INLINE i32 text_position(Str s, Str needle) {
  i64 at = text_find(s, 0, needle);
  return at < 0 ? 0 : (i32)text_chars(text_view(s, 0, at)) + 1;
}

// The blanks that a char(width) has after s.
INLINE i64 text_padding(Str s, i64 width) {
  i64 missing = width ? width - text_chars(s) : 0;
  return missing > 0 ? missing : 0;
}

OUTLINE i32 text_code(Str s) {
  if (s.len == 0) return 0;
  i32 size = (i32)text_next(s, 0), code = s.ptr[0] & 0xFF >> size;
  for (i32 i = 1; i < size; i++) code = code << 6 | (s.ptr[i] & 0x3F);
  return code;
}

OUTLINE Str text_trim_blanks(Str s, bool front, bool back) {
  while (front && s.len && s.ptr[0] == ' ') s.ptr++, s.len--;
  while (back && s.len && s.ptr[s.len - 1] == ' ') s.len--;
  return s;
}

OUTLINE Str text_trim(Str s, Str set, bool front, bool back) {
  while (front && s.len && text_find(set, 0, text_take(s, 1, true)) >= 0) s = text_drop(s, 1, true);
  while (back && s.len) {
    i64 at = s.len - 1;
    while (at > 0 && text_continues(s.ptr[at])) at--;
    if (text_find(set, 0, text_view(s, at, s.len)) < 0) break;
    s.len = at;
  }
  return s;
}

OUTLINE Str text_split_part(Ctx ctx, Str s, Str delimiter, i64 field) {
  if (field == 0) fail(ctx, TEXT_FIELD_ZERO);
  if (delimiter.len == 0) return text_view(s, 0, field == 1 || field == -1 ? s.len : 0);
  if (field < 0) field += text_count(s, delimiter) + 2;
  for (i64 from = 0; field > 0; field--) {
    i64 at = text_find(s, from, delimiter);
    if (field == 1) return text_view(s, from, at < 0 ? s.len : at);
    if (at < 0) break;
    from = at + delimiter.len;
  }
  return text_view(s, 0, 0);
}

// Cuts s to a declared length. Unless asked to truncate, it may lose only blanks.
OUTLINE Str text_fit(Ctx ctx, Str s, i64 length, bool truncate) {
  Str kept = text_take(s, length, true);
  if (!truncate && text_trim_blanks(s, false, true).len > kept.len) fail(ctx, TEXT_TOO_LONG_FOR_TYPE);
  return kept;
}
