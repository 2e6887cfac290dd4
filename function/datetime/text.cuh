// Dates and times as text: their casts, and to_char.

// Writes a separator, unless it is 0, and n in at least width digits. Returns the end.
OUTLINE u8* time_digits(u8* out, u8 separator, u32 n, i32 width) {
  if (separator) *out++ = separator;
  i32 size = 0;
  for (u32 rest = n; rest || size < width; rest /= 10) size++;
  for (i32 i = size; i--; n /= 10) out[i] = '0' + n % 10;
  return out + size;
}

// The text of a date, if clock is negative, or of a timestamp. The offset counts only if zoned.
OUTLINE Str time_text(Ctx ctx, i32 date, i64 clock, bool zoned, i64 offset) {
  u8* start = heap_alloc(ctx, clock < 0 ? 13 : zoned ? 40 : 32);
  if (!start) return Str{start, 0};
  CivilDate c = time_civil(date);
  u8* out = time_digits(time_digits(time_digits(start, 0, c.year > 0 ? c.year : 1 - c.year, 4), '-', c.month, 2), '-', c.day, 2);
  if (clock >= 0) {
    u32 seconds = (u32)(clock / 1000000);
    out = time_digits(time_digits(time_digits(out, ' ', seconds / 3600, 2), ':', seconds / 60 % 60, 2), ':', seconds % 60, 2);
    if (u32 micros = (u32)(clock % 1000000))
      for (out = time_digits(out, '.', micros, 6); out[-1] == '0';) out--;
  }
  if (zoned) {
    u32 seconds = (u32)((offset < 0 ? -offset : offset) / 1000000);
    out = time_digits(out, offset < 0 ? '-' : '+', seconds / 3600, 2);
    if (seconds % 3600) out = time_digits(out, ':', seconds / 60 % 60, 2);
    if (seconds % 60) out = time_digits(out, ':', seconds % 60, 2);
  }
  if (c.year <= 0) *out++ = ' ', *out++ = 'B', *out++ = 'C';
  return Str{start, out - start};
}

INLINE Str time_zoned_text(Ctx ctx, i64 t, i64 offset) { return time_text(ctx, time_date(t + offset), time_clock(t + offset), true, offset); }

// A program is a zone's rules and then pieces, as to_char.go encodes them. These take from its front.
INLINE i64 program_word(Str& program) {
  program = text_view(program, 8, program.len);
  return (i64)text_word(program.ptr - 8, 8);
}

INLINE Str program_bytes(Str& program) {
  i64 size = program_word(program);
  program = text_view(program, size, program.len);
  return Str{program.ptr - size, size};
}

// Writes a program's next piece at an offset of out, unless out is empty. Returns the offset after it.
OUTLINE i64 time_put_piece(Str out, i64 at, Str& program, const i32* reading) {
  i32 n = reading[program_word(program)];
  n += (i32)program_word(program);
  n /= (i32)program_word(program);
  if (i32 modulus = (i32)program_word(program)) n %= modulus;
  i32 width = (i32)program_word(program), words = (i32)program_word(program);
  for (i32 i = 0; i < words; i++) {
    Str word = program_bytes(program);
    if (i == n) at = text_put(out, at, word);
  }
  if (words) return at;
  u8 digits[12];
  u32 size = n < 0 ? -n : n;
  at = text_put(out, at, Str{digits, time_digits(digits, n < 0 ? '-' : 0, size, width ? width : 1) - digits});
  Str suffixes = program_bytes(program);
  u32 last = size % 10 > 3 || size % 100 / 10 == 1 ? 0 : size % 10;
  return suffixes.len ? text_put(out, at, text_view(suffixes, 2 * last, 2 * last + 2)) : at;
}

OUTLINE Str time_format(Ctx ctx, i64 t, Str program) {
  i64 offset = time_offset(program_bytes(program), t), clock = time_clock(t + offset);
  i32 date = time_date(t + offset), weekday = time_weekday(date), seconds = (i32)(clock / 1000000);
  CivilDate c = time_civil(date);
  i32 iso_year = time_civil(time_thursday(date)).year, iso_week = (time_day_of_year(time_thursday(date)) + 6) / 7;
  i32 zone_minutes = (i32)((offset < 0 ? -offset : offset) / 60000000);
  // In the order of template.go's templateField constants.
  const i32 reading[] = {0, c.year > 0 ? c.year : 1 - c.year, iso_year > 0 ? iso_year : 1 - iso_year, time_period(c.year, 100), c.year <= 0,
                         c.month, iso_week, time_day_of_year(date), 7 * iso_week - 6 + weekday, c.day, (weekday + 1) % 7, weekday + 1,
                         date - TIME_MIN_DATE, seconds / 3600, (seconds / 3600 + 11) % 12 + 1, seconds / 60 % 60, seconds % 60, seconds,
                         (i32)(clock % 1000000), offset < 0, zone_minutes / 60, zone_minutes % 60};
  for (Str out = {0, 0};;) {  // once to measure, and once to write
    i64 size = 0;
    for (Str rest = program; rest.len;) size = time_put_piece(out, size, rest, reading);
    if (out.len || !(out = text_new(ctx, size)).len) return out;
  }
}
