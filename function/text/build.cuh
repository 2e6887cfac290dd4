// Making new strings, on the launch's heap.

// Room for a string of len bytes. It is empty if there is nothing to write, or nowhere to write it.
INLINE Str text_new(Ctx ctx, i64 len) {
  u8* room = len > 0 ? heap_alloc(ctx, len) : 0;
  return Str{room, room ? len : 0};
}

// Writes s at an offset of out, unless out is empty, and returns the offset after it.
OUTLINE i64 text_put(Str out, i64 at, Str s) {
  if (out.len)
    for (i64 i = 0; i < s.len; i++) ((u8*)out.ptr)[at + i] = s.ptr[i];
  return at + s.len;
}

// Fills part of out with copies of s, the last of which may be cut short.
OUTLINE void text_fill(Str out, i64 from, i64 to, Str s) {
  while (from < to) from = text_put(out, from, text_take(s, to - from, false));
}

INLINE Str text_blank() {
  alignas(8) static const u8 blank[8] = {' '};
  return Str{blank, 1};
}

OUTLINE Str text_concat(Ctx ctx, Str a, Str b) {
  if (a.len == 0 || b.len == 0) return a.len ? a : b;
  Str out = text_new(ctx, a.len + b.len);
  text_put(out, text_put(out, 0, a), b);
  return out;
}

OUTLINE Str text_recase(Ctx ctx, Str s, bool upper_first, bool upper_rest) {
  Str out = text_new(ctx, s.len);
  bool upper = upper_first;
  for (i64 i = 0; i < out.len; i++) {
    u8 c = text_lower(s.ptr[i]);
    ((u8*)out.ptr)[i] = upper ? text_upper(c) : c;
    upper = (u8)(c - 'a') < 26 || (u8)(c - '0') < 10 ? upper_rest : upper_first;
  }
  return out;
}

OUTLINE Str text_reverse(Ctx ctx, Str s) {
  Str out = text_new(ctx, s.len);
  for (i64 at = 0, next; at < out.len; at = next) {
    next = text_next(s, at);
    text_put(out, s.len - next, text_view(s, at, next));
  }
  return out;
}

OUTLINE Str text_repeat(Ctx ctx, Str s, i64 times) {
  if (s.len * times > 0x3FFFFFFB) fail(ctx, TEXT_TOO_LARGE), times = 0;
  Str out = text_new(ctx, s.len * times);
  text_fill(out, 0, out.len, s);
  return out;
}

OUTLINE Str text_pad(Ctx ctx, Str s, i64 length, Str fill, bool front) {
  if (fill.len && length > 0x3FFFFFFB / 4) fail(ctx, TEXT_TOO_LARGE), length = 0;
  s = text_take(s, length, true);
  i64 missing = length - text_chars(s), period = text_chars(fill);
  if (missing <= 0 || period == 0) return s;
  i64 filler = missing / period * fill.len + text_skip(fill, missing % period, true);
  Str out = text_new(ctx, s.len + filler);
  text_put(out, front ? filler : 0, s);
  if (out.len) text_fill(out, front ? 0 : s.len, front ? filler : out.len, fill);
  return out;
}

OUTLINE Str text_replace(Ctx ctx, Str s, Str old, Str replacement) {
  i64 count = old.len ? text_count(s, old) : 0, from = 0, size = 0;
  if (count == 0) return s;
  Str out = text_new(ctx, s.len + count * (replacement.len - old.len));
  for (i64 at; (at = text_find(s, from, old)) >= 0; from = at + old.len)
    size = text_put(out, text_put(out, size, text_view(s, from, at)), replacement);
  text_put(out, size, text_view(s, from, s.len));
  return out;
}

// The next two go round twice: to measure the result, and to write it.
OUTLINE Str text_translate(Ctx ctx, Str s, Str from, Str to) {
  for (Str out = {0, 0};;) {
    i64 size = 0;
    for (i64 at = 0; at < s.len; at = text_next(s, at)) {
      Str c = text_view(s, at, text_next(s, at));
      if (i32 position = text_position(from, c)) c = text_take(text_drop(to, position - 1, true), 1, true);
      size = text_put(out, size, c);
    }
    if (out.len || !(out = text_new(ctx, size)).len) return out;
  }
}

OUTLINE Str like_escape(Ctx ctx, Str pattern, Str escape) {
  if (text_chars(escape) > 1) fail(ctx, TEXT_LONG_ESCAPE);
  for (Str out = {0, 0};;) {
    i64 size = 0;
    bool escaped = false;
    for (i64 at = 0; at < pattern.len; at = text_next(pattern, at)) {
      Str c = text_view(pattern, at, text_next(pattern, at));
      bool escapes = !escaped && equal_strings(c, escape);
      if (escapes || (!escaped && c.ptr[0] == '\\')) {
        if (out.len) ((u8*)out.ptr)[size] = '\\';
        size++;
      }
      if (!(escaped = escapes)) size = text_put(out, size, c);
    }
    if (out.len || !(out = text_new(ctx, size)).len) return out;
  }
}

OUTLINE Str text_chr(Ctx ctx, i32 code) {
  if (code <= 0 || code > 0x10FFFF || code >> 11 == 0xD800 >> 11) fail(ctx, code < 0 ? TEXT_NEGATIVE_CODE : TEXT_INVALID_CODE);
  Str out = text_new(ctx, 1 + (code > 0x7F) + (code > 0x7FF) + (code > 0xFFFF));
  for (i64 i = out.len - 1; i > 0; i--, code >>= 6) ((u8*)out.ptr)[i] = 0x80 | (code & 0x3F);
  if (out.len) ((u8*)out.ptr)[0] = (u8)(out.len > 1 ? 0xF00 >> out.len | code : code);
  return out;
}

// Replaces some characters or bytes of s, from a position on.
OUTLINE Str text_overlay(Ctx ctx, Str s, Str part, i64 start, i64 length, bool by_chars) {
  if (start < 1 || start + length > 0x7FFFFFFF) fail(ctx, start < 1 ? TEXT_NEGATIVE_LENGTH : TEXT_INTEGER_RANGE);
  Str before = text_take(s, start - 1, by_chars), after = text_drop(s, start + length - 1, by_chars);
  Str out = text_new(ctx, before.len + part.len + after.len);
  text_put(out, text_put(out, text_put(out, 0, before), part), after);
  return out;
}
