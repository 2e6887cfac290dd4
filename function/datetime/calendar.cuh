// Dates and timestamps in UTC, as package calendar counts them. Dates take 32-bit arithmetic.
// A local time may lie some days outside the valid range.

constexpr i64 TIME_DAY = 86400000000LL;
constexpr i32 TIME_MIN_DATE = -2440588, TIME_MAX_DATE = 2145042905, TIME_LAST_DAY = 106751981;

// Counting from the March that starts a 400-year era before every date makes all divisions unsigned.
constexpr i32 TIME_BASE_YEAR = -4800, TIME_BASE_DATE = -2472632;

struct CivilDate {
  i32 year, month, day;
};

INLINE CivilDate time_civil(i32 date) {
  u32 days = (u32)date - (u32)TIME_BASE_DATE, era = days / 146097, quarters = (days - era * 146097) * 4 + 3;
  u32 century = quarters / 146097;
  quarters = (quarters - century * 146097) | 3;
  u32 year = quarters / 1461, day = (quarters - year * 1461) / 4, month = (5 * day + 2) / 153;
  return CivilDate{(i32)(era * 400 + century * 100 + year + (month >= 10)) + TIME_BASE_YEAR, (i32)(month < 10 ? month + 3 : month - 9),
               (i32)(day - (153 * month + 2) / 5 + 1)};
}

// A year far out of range gives a date that is out of range too.
INLINE i64 time_days(i32 year, i32 month, i32 day) {
  if (year <= TIME_BASE_YEAR) return TIME_BASE_DATE;
  u32 years = (u32)year - (u32)TIME_BASE_YEAR - (month < 3), months = month < 3 ? month + 9 : month - 3;
  return years * 365LL + (years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5) + day - 1 + TIME_BASE_DATE;
}

INLINE i32 time_month_length(i32 year, i32 month) {
  return month != 2 ? 30 + (month + month / 8) % 2 : 28 + (year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

INLINE i32 time_floor_div(i32 a, i32 b) { return a / b - (a % b < 0); }
INLINE i32 time_period(i32 year, i32 years) { return year > 0 ? (year + years - 1) / years : year / years - 1; }
INLINE i32 time_weekday(i32 date) { return (i32)(((u32)date - (u32)(TIME_MIN_DATE - 70)) % 7); }
INLINE i32 time_thursday(i32 date) { return date - time_weekday(date) + 3; }
INLINE i32 time_day_of_year(i32 date) { return (i32)(date - time_days(time_civil(date).year, 1, 0)); }
INLINE i32 time_date(i64 t) { return (i32)(((u64)t - (u64)(TIME_BASE_DATE * TIME_DAY)) / TIME_DAY) + TIME_BASE_DATE; }
INLINE i64 time_clock(i64 t) { return t - time_date(t) * TIME_DAY; }
INLINE double time_float_seconds(i64 n, double divisor) { return (n - n % 1000000) / divisor + n % 1000000 / divisor; }

INLINE i32 time_valid_date(Ctx ctx, i64 date) {
  return date >= TIME_MIN_DATE && date <= TIME_MAX_DATE ? (i32)date : (fail(ctx, TIME_DATE_RANGE), 0);
}

INLINE i64 time_valid(Ctx ctx, i128 t) {
  return t >= TIME_MIN_DATE * TIME_DAY && t < (TIME_LAST_DAY + 1) * TIME_DAY ? (i64)t : (fail(ctx, TIME_TIMESTAMP_RANGE), 0);
}

// The clock must be less than a day.
INLINE i64 time_join(Ctx ctx, i64 date, i64 clock) {
  return date >= TIME_MIN_DATE && date <= TIME_LAST_DAY ? date * TIME_DAY + clock : (fail(ctx, TIME_TIMESTAMP_RANGE), 0);
}

// Rounds a half to even: doubles from 2^52 up are whole.
INLINE double time_round(double x) {
  double big = x < 0 ? -0x1p52 : 0x1p52;
  return x > -0x1p52 && x < 0x1p52 ? x + big - big : x;
}

OUTLINE i32 time_make_date(Ctx ctx, i32 year, i32 month, i32 day) {
  if (year == 0 || month < 1 || month > 12 || day < 1 || day > time_month_length(year + (year < 0), month))
    return fail(ctx, TIME_FIELD_RANGE), 0;
  return time_valid_date(ctx, time_days(year + (year < 0), month, day));
}

OUTLINE i64 time_make_clock(Ctx ctx, i32 hour, i32 minute, double seconds) {
  double micros = time_round(seconds * 1e6), clock = (hour * 60.0 + minute) * 6e7 + micros;
  if (!(hour >= 0 && minute >= 0 && minute < 60 && micros >= 0 && micros <= 6e7 && clock <= TIME_DAY))
    return fail(ctx, TIME_FIELD_RANGE), 0;
  return (i64)clock;
}

OUTLINE i64 time_from_epoch(Ctx ctx, double seconds) {
  double micros = time_round((seconds - 946684800) * 1e6);
  if (micros > -0x1p63 && micros < 0x1p63) return time_valid(ctx, (i128)(i64)micros + 946684800000000LL);
  return fail(ctx, seconds == seconds && seconds - seconds != 0 ? TIME_INFINITE : TIME_TIMESTAMP_RANGE), 0;
}
