// Intervals, and the arithmetic that takes or gives one. Each mirrors a Go body, which explains it.

INLINE i128 interval_pack(Ctx ctx, i64 months, i64 days, i128 micros) {
  if (months != (i32)months || days != (i32)days || micros != (i64)micros) fail(ctx, TIME_INTERVAL_RANGE);
  return span_pack((i32)months, (i32)days, (i64)micros);
}

INLINE i128 interval_add(Ctx ctx, i128 a, i128 b, i64 sign) {
  return interval_pack(ctx, span_months(a) + sign * span_months(b), span_days(a) + sign * span_days(b),
                       span_micros(a) + (i128)sign * span_micros(b));
}

INLINE void interval_agree(i64& days, i64& micros) {
  i32 borrow = (days > 0 && micros < 0) - (days < 0 && micros > 0);
  days -= borrow, micros += borrow * TIME_DAY;
}

OUTLINE i128 interval_justify(Ctx ctx, i128 v, bool hours, bool whole_months) {
  i64 months = span_months(v), days = span_days(v), micros = span_micros(v);
  if (whole_months) days += months * 30;
  if (hours) days += micros / TIME_DAY, micros %= TIME_DAY, interval_agree(days, micros);
  if (whole_months) months = days / 30, days %= 30;
  return interval_pack(ctx, months, days, micros);
}

OUTLINE i128 interval_scale(Ctx ctx, i128 v, double factor, double divisor) {
  if (divisor == 0) return fail(ctx, TIME_ZERO_DIVISOR), 0;
  double months = span_months(v) * factor / divisor, days = span_days(v) * factor / divisor;
  if (!(months >= -0x1p31 && months <= 0x7FFFFFFF && days >= -0x1p31 && days <= 0x7FFFFFFF)) return fail(ctx, TIME_INTERVAL_RANGE), 0;
  double spilled = time_round((months - (i32)months) * 30 * 1e6) / 1e6;
  double seconds = time_round((days - (i32)days + spilled - (i32)spilled) * 86400 * 1e6) / 1e6;
  i32 carried = (i32)(seconds / 86400);
  double micros = time_round(span_micros(v) * factor / divisor + (seconds - carried * 86400) * 1e6);
  if (!(micros >= -0x1p63 && micros < 0x1p63)) return fail(ctx, TIME_INTERVAL_RANGE), 0;
  return interval_pack(ctx, (i64)months, (i64)days + (i32)spilled + carried, (i64)micros);
}

OUTLINE i128 interval_make(Ctx ctx, i64 months, i64 days, i64 minutes, double seconds) {
  double micros = time_round(seconds * 1e6);
  if (!(micros >= -0x1p63 && micros < 0x1p63)) return fail(ctx, TIME_INTERVAL_RANGE), 0;
  return interval_pack(ctx, months, days, (i128)minutes * 60000000 + (i64)micros);
}

INLINE i64 time_of_day(i64 clock) { return (clock % TIME_DAY + TIME_DAY) % TIME_DAY; }

INLINE i64 interval_whole_seconds(i128 v) {
  return span_months(v) / 12 * 31557600LL + span_months(v) % 12 * 2592000LL + span_days(v) * 86400LL;
}

INLINE double interval_seconds(i128 v) {
  return span_micros(v) / 1e6 + span_months(v) / 12 * 31557600.0 + span_months(v) % 12 * 2592000.0 + span_days(v) * 86400.0;
}

template <class Zone>
OUTLINE i64 time_add_months(Ctx ctx, Zone zone, i64 t, i64 months) {
  t = time_local(zone, t);
  CivilDate c = time_civil(time_date(t));
  i32 month = c.month + (i32)(months % 12), carry = (month > 12) - (month < 1), year = c.year + (i32)(months / 12) + carry;
  month -= 12 * carry;
  i32 last = time_month_length(year, month);
  return time_instant(ctx, zone, time_days(year, month, c.day < last ? c.day : last), time_clock(t));
}

INLINE i64 time_add_days(Ctx ctx, Utc, i64 t, i64 days) { return time_valid(ctx, t + (i128)days * TIME_DAY); }

INLINE i64 time_add_days(Ctx ctx, Str rules, i64 t, i64 days) {
  if (days == 0) return t;
  t = time_local(rules, t);
  return time_instant(ctx, rules, time_date(t) + days, time_clock(t));
}

template <class Zone>
INLINE i64 time_add(Ctx ctx, Zone zone, i64 t, i128 v, i64 sign) {
  if (span_months(v)) t = time_add_months(ctx, zone, t, sign * span_months(v));
  t = time_add_days(ctx, zone, t, sign * span_days(v));
  return time_valid(ctx, t + (i128)sign * span_micros(v));
}

INLINE i128 time_difference(i64 a, i64 b) {
  i64 days = time_date(a) - time_date(b), micros = time_clock(a) - time_clock(b);
  interval_agree(days, micros);
  return span_pack(0, (i32)days, micros);
}

template <class Zone>
OUTLINE i128 time_age(Zone zone, i64 a, i64 b) {
  i32 sign = a < b ? -1 : 1;
  a = time_local(zone, a), b = time_local(zone, b);
  CivilDate late = time_civil(time_date(sign < 0 ? b : a)), early = time_civil(time_date(sign < 0 ? a : b));
  i64 clock = sign * (time_clock(a) - time_clock(b));
  i32 months = (late.year - early.year) * 12 + late.month - early.month, days = late.day - early.day;
  if (clock < 0) days--, clock += TIME_DAY;
  if (days < 0) months--, days += time_month_length(early.year, early.month);
  return span_pack(sign * months, sign * days, sign * clock);
}

INLINE i64 time_bin(Ctx ctx, i128 stride, i64 t, i64 origin) {
  i128 length = span_length(stride), distance = (i128)t - origin;
  if (span_months(stride)) return fail(ctx, TIME_STRIDE_MONTHS), 0;
  if (length != (i64)length || distance != (i64)distance) return fail(ctx, TIME_INTERVAL_RANGE), 0;
  if (length <= 0) return fail(ctx, TIME_STRIDE_SIGN), 0;
  i64 excess = (i64)distance % (i64)length;
  return time_valid(ctx, (i128)t - (excess < 0 ? excess + (i64)length : excess));
}
