// Time zones. A zone is Utc, which costs nothing, or a Str of the rules that zone.go lists.

struct Utc {};

constexpr i32 ZONE_OFFSET_BITS = 21;
constexpr i64 ZONE_CYCLE_START = 4102444800LL, ZONE_CYCLE = 146097 * 86400LL;  // 2100, and 400 years

INLINE i64 time_offset(Utc, i64) { return 0; }

OUTLINE i64 time_offset(Str rules, i64 t) {
  i64 second = t / 1000000 - (t % 1000000 < 0);
  if (second >= ZONE_CYCLE_START + ZONE_CYCLE) second = ZONE_CYCLE_START + (second - ZONE_CYCLE_START) % ZONE_CYCLE;
  i32 low = 0;
  for (i32 high = (i32)(rules.len / 8); high - low > 1;) {
    i32 middle = (low + high) / 2;
    ((i64)text_word(rules.ptr + 8 * middle, 8) >> ZONE_OFFSET_BITS <= second ? low : high) = middle;
  }
  return ((i64)(text_word(rules.ptr + 8 * low, 8) << (64 - ZONE_OFFSET_BITS)) >> (64 - ZONE_OFFSET_BITS)) * 1000000;
}

template <class Zone>
INLINE i64 time_local(Zone zone, i64 t) { return t + time_offset(zone, t); }

// A time that the clocks skip takes the offset from before the change, and one that they repeat
// takes the offset from after it.
OUTLINE i128 time_from_local(Str rules, i64 local) {
  i64 after = time_offset(rules, local + TIME_DAY);
  return (i128)local - (time_offset(rules, (i64)((u64)local - after)) == after ? after : time_offset(rules, local - TIME_DAY));
}

// Converts an instant whose local time occurs twice with the offset of the second occurrence.
INLINE i128 time_local_with_later_offset(Str rules, i64 t) {
  i64 local = time_local(rules, t);
  return t + (local - time_from_local(rules, local));
}

// The instant at which a zone's clocks show a date and a time, which must be less than a day.
INLINE i64 time_instant(Ctx ctx, Utc, i64 date, i64 clock) { return time_join(ctx, date, clock); }

INLINE i64 time_instant(Ctx ctx, Str rules, i64 date, i64 clock) {
  if (date < TIME_MIN_DATE - 7 || date > TIME_LAST_DAY + 7) return fail(ctx, TIME_TIMESTAMP_RANGE), 0;
  return time_valid(ctx, time_from_local(rules, date * TIME_DAY + clock));
}

INLINE i32 time_local_date(Ctx, Utc, i64 t) { return time_date(t); }
INLINE i32 time_local_date(Ctx ctx, Str rules, i64 t) { return time_valid_date(ctx, time_date(time_local(rules, t))); }

INLINE i64 time_shift(Ctx ctx, i64 t, i128 offset, i64 sign) {
  if (span_months(offset) || span_days(offset)) return fail(ctx, TIME_ZONE_INTERVAL), 0;
  return time_valid(ctx, t + (i128)sign * (span_micros(offset) / 1000000 * 1000000));
}

INLINE i64 time_truncate_clock(Ctx, Utc, i64 t, i64 unit) { return t - time_clock(t) % unit; }
INLINE i64 time_truncate_clock(Ctx ctx, Str rules, i64 t, i64 unit) { return time_valid(ctx, t - time_clock(time_local(rules, t)) % unit); }

template <class Zone>
INLINE i64 time_truncate_months(Ctx ctx, Zone zone, i64 t, i32 step, i32 origin) {
  CivilDate c = time_civil(time_date(time_local(zone, t)));
  i32 months = time_floor_div(c.year * 12 + c.month - 1 - origin, step) * step + origin, year = time_floor_div(months, 12);
  return time_instant(ctx, zone, time_days(year, months - year * 12 + 1, 1), 0);
}

template <class Zone>
OUTLINE i64 time_make_timestamp(Ctx ctx, Zone zone, i32 date, i32 hour, i32 minute, double seconds) {
  i64 clock = time_make_clock(ctx, hour, minute, seconds);
  return time_instant(ctx, zone, date + clock / TIME_DAY, clock % TIME_DAY);
}
