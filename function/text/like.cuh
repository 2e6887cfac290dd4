// LIKE. The pattern is always a variable: a constant one only chooses the function.

INLINE u8 text_lower(u8 c) { return (u8)(c - 'A') < 26 ? c + 32 : c; }
INLINE u8 text_upper(u8 c) { return (u8)(c - 'a') < 26 ? c - 32 : c; }

// What comes before the pattern's first %.
INLINE Str like_first_piece(Str pattern) {
  for (i64 i = 0; i < pattern.len; i += 8)
    if (u64 marks = text_zeros(text_word(pattern.ptr + i, pattern.len - i) ^ text_spread('%')))
      return text_view(pattern, 0, i + text_first_mark(marks));
  return pattern;
}

// Matches a pattern that has a %, and no _ or escape.
OUTLINE bool like_pieces(Str s, Str pattern) {
  Str piece = like_first_piece(pattern);
  if (!text_starts(s, piece)) return false;
  for (i64 at = 0;;) {
    at += piece.len;
    pattern = text_view(pattern, piece.len + 1, pattern.len);
    piece = like_first_piece(pattern);
    if (piece.len == pattern.len) return text_ends(text_view(s, at, s.len), piece);
    if ((at = text_find(s, at, piece)) < 0) return false;
  }
}

// like_any looks for a cancel request after about so many steps.
constexpr i64 LIKE_STEPS = 8192;

// The pattern's first literal bytes from p on. With more, one search could take long.
INLINE Str like_literal(Str pattern, i64 p) {
  i64 end = p;
  while (end < pattern.len && end < p + 16 && pattern.ptr[end] != '%' && pattern.ptr[end] != '_' && pattern.ptr[end] != '\\') end++;
  return text_view(pattern, p, end);
}

// Skips up to LIKE_STEPS of the places where literal cannot start, and gives -1 if none is left.
INLINE i64 like_seek(Str s, i64 from, Str literal, bool fold) {
  if (!literal.len) return from;
  i64 end = from + LIKE_STEPS + literal.len, at = from;
  bool last = end >= s.len;
  if (!last) s.len = end;
  if (!fold) at = text_find(s, from, literal);
  else
    for (u8 first = text_lower(literal.ptr[0]); at < s.len && text_lower(s.ptr[at]) != first;) at++;
  return at >= 0 && at < s.len ? at : last ? -1 : from + LIKE_STEPS;
}

// Matches any pattern against s and the blanks after it.
OUTLINE bool like_any(Ctx ctx, Str s, i64 blanks, Str pattern, bool fold) {
  i64 at = 0, p = 0, retry_at = 0, retry_p = -1, steps = 0;
  Str literal = {0, 0};
  while (at < s.len + blanks) {
    u8 want = p < pattern.len ? pattern.ptr[p] : 0, have = at < s.len ? s.ptr[at] : ' ';
    if (want == '%') {
      if (++p == pattern.len) return true;
      if (!blanks) literal = like_literal(pattern, p);
      if ((at = like_seek(s, at, literal, fold)) < 0) return false;
      retry_at = at, retry_p = p;
      continue;
    }
    if (want == '_') {
      at = text_next(s, at), p++;
      continue;
    }
    if (want == '\\') {
      if (++p == pattern.len) return fail(ctx, TEXT_TRAILING_ESCAPE), false;
      want = pattern.ptr[p];
    }
    if (p < pattern.len && (fold ? text_lower(want) == text_lower(have) : want == have)) at++, p++;
    else if (retry_p < 0 || (at = like_seek(s, text_next(s, retry_at), literal, fold)) < 0) return false;
    else {
      if ((steps += p - retry_p + at - retry_at) > LIKE_STEPS && (steps = 0, canceled(ctx))) return false;
      retry_at = at, p = retry_p;
    }
  }
  while (p < pattern.len && pattern.ptr[p] == '%') p++;
  return p == pattern.len;
}
