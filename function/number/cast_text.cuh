// Casts between text and booleans or exact numbers.

OUTLINE Str copy_to_heap(Ctx ctx, const char* bytes, i32 length) {
  u8* copy = heap_alloc(ctx, length);
  if (!copy) return {copy, 0};
  for (i32 i = 0; i < length; i++) copy[i] = bytes[i];
  return {copy, length};
}

INLINE Str bool_to_text(Ctx ctx, bool v) { return copy_to_heap(ctx, v ? "true" : "false", v ? 4 : 5); }

OUTLINE Str exact_to_text(Ctx ctx, i128 v, i32 scale, bool trimmed) {
  const i32 end = 42;
  char text[end];
  i32 start = end;
  u128 rest = magnitude_of(v);
  for (i32 place = -scale; rest != 0 || place <= 0; place++) {
    Division next = divide_256({0, rest}, 10);
    rest = next.quotient;
    if (place == 0 && start < end) text[--start] = '.';
    if (!trimmed || place >= 0 || start < end || next.remainder != 0) text[--start] = '0' + (char)next.remainder;
  }
  if (v < 0) text[--start] = '-';
  return copy_to_heap(ctx, text + start, end - start);
}

INLINE bool is_number_padding(u8 c) { return c == ' ' || ('\t' <= c && c <= '\r'); }

INLINE Str without_padding(Str s) {
  while (s.len > 0 && is_number_padding(s.ptr[0])) s.ptr++, s.len--;
  while (s.len > 0 && is_number_padding(s.ptr[s.len - 1])) s.len--;
  return s;
}

// Reports whether s is the first `shortest` or more letters of a word, in either case.
OUTLINE bool abbreviates(Str s, const char* word, i32 shortest) {
  for (i64 i = 0; i < s.len; i++)
    if ((s.ptr[i] | 0x20) != word[i]) return false;
  return s.len >= shortest;
}

// The take functions remove what they read from the front of s.
INLINE bool take_byte(Str& s, u8 c) { return s.len > 0 && s.ptr[0] == c && (s.ptr++, s.len--, true); }
INLINE bool take_minus(Str& s) { return !take_byte(s, '+') && take_byte(s, '-'); }

INLINE Str take_digits(Str& s) {
  Str digits = {s.ptr, 0};
  while (s.len > 0 && (u8)(s.ptr[0] - '0') <= 9) s.ptr++, s.len--, digits.len++;
  return digits;
}

// Reads all of s as a signed integer. One that outgrows 64 bits stops growing, and ends the reading.
OUTLINE bool read_integer(Str s, i128& v) {
  bool negative = take_minus(s);
  Str digits = take_digits(s);
  u128 size = 0;
  for (i64 i = 0; i < digits.len && size >> 64 == 0; i++) size = size * 10 + (digits.ptr[i] - '0');
  v = with_sign(size, negative);
  return digits.len > 0 && (s.len == 0 || size >> 64 != 0);
}

OUTLINE i128 text_to_integer(Ctx ctx, Str s) {
  i128 v;
  if (read_integer(without_padding(s), v)) return v;
  return fail(ctx, FAULT_NUMBER_SYNTAX), 0;
}

OUTLINE bool text_to_bool(Ctx ctx, Str s) {
  s = without_padding(s);
  u8 digit = s.len == 1 ? s.ptr[0] : 0;
  if (digit == '1' || abbreviates(s, "true", 1) || abbreviates(s, "yes", 1) || abbreviates(s, "on", 2)) return true;
  if (digit == '0' || abbreviates(s, "false", 1) || abbreviates(s, "no", 1) || abbreviates(s, "off", 2)) return false;
  return fail(ctx, FAULT_BOOL_SYNTAX), false;
}

OUTLINE i128 text_to_numeric(Ctx ctx, Str s, i32 precision, i32 scale, bool exact, u32 overflow) {
  s = without_padding(s);
  bool negative = take_minus(s);
  if (abbreviates(s, "nan", 3) || abbreviates(s, "inf", 3) || abbreviates(s, "infinity", 8))
    return fail(ctx, FAULT_NOT_FINITE), 0;
  Str whole = take_digits(s), fraction = take_byte(s, '.') ? take_digits(s) : Str{s.ptr, 0};
  i64 count = whole.len + fraction.len;
  i128 exponent = 0;
  bool ends_well = s.len == 0 || ((take_byte(s, 'e') || take_byte(s, 'E')) && read_integer(s, exponent));
  if (count == 0 || !ends_well || exponent != (i32)exponent) return fail(ctx, FAULT_NUMBER_SYNTAX), 0;

  // place is the power of ten that the digit in hand stands for in the result.
  i64 place = whole.len + (i32)exponent + scale;
  u128 size = 0;
  bool inexact = false;
  for (i64 i = 0; i < count; i++) {
    u32 digit = (i < whole.len ? whole.ptr[i] : fraction.ptr[i - whole.len]) - '0';
    place--;
    if (digit == 0) continue;
    if (place >= precision) return fail(ctx, overflow), 0;
    size += place >= 0 ? digit * power_of(10, (i32)place) : place == -1 && digit >= 5;
    inexact |= place < 0;
  }
  if (exact && inexact) return fail(ctx, FAULT_NUMERIC_INEXACT), 0;
  if (size >= power_of(10, precision)) return fail(ctx, overflow), 0;
  return with_sign(size, negative);
}

