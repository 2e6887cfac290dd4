// Exact decimals, as integers of at most 38 digits. After a fault, each function returns 0.

INLINE u128 numeric_limit() { return make_i128(0x4b3b4ca85a86c47aULL, 0x098a224000000000ULL); }

INLINE i128 fit_within(Ctx ctx, i128 v, i128 least, i128 greatest, u32 fault) {
  if (least <= v && v <= greatest) return v;
  return fail(ctx, fault), 0;
}

INLINE i128 fit_numeric(Ctx ctx, i128 v) {
  return fit_within(ctx, v, 1 - (i128)numeric_limit(), numeric_limit() - 1, FAULT_NUMERIC_OVERFLOW);
}

OUTLINE i128 multiply_large_numerics(Ctx ctx, i128 a, i128 b) {
  U256 product = multiply_256(magnitude_of(a), magnitude_of(b));
  if (product.high != 0 || product.low >= numeric_limit()) return fail(ctx, FAULT_NUMERIC_OVERFLOW), 0;
  return with_sign(product.low, (a ^ b) < 0);
}

INLINE i128 multiply_numerics(Ctx ctx, i128 a, i128 b) {
  if (a == (i64)a && b == (i64)b) return (i128)(i64)a * (i64)b;
  return multiply_large_numerics(ctx, a, b);
}

// Returns a*b/divisor, rounded half away from zero unless it must be exact.
OUTLINE i128 multiply_divide(Ctx ctx, i128 a, i128 b, i128 divisor, bool exact) {
  U256 product = multiply_256(magnitude_of(a), magnitude_of(b));
  u128 d = magnitude_of(divisor);
  if (product.high >= d) return fail(ctx, FAULT_NUMERIC_OVERFLOW), 0;
  Division result = divide_256(product, d);
  bool up = result.remainder >= d - result.remainder;
  if (result.quotient >= numeric_limit() - up) return fail(ctx, FAULT_NUMERIC_OVERFLOW), 0;
  if (exact && result.remainder != 0) return fail(ctx, FAULT_NUMERIC_INEXACT), 0;
  return with_sign(result.quotient + up, (a ^ b ^ divisor) < 0);
}

// Returns a*first*second/b.
OUTLINE i128 divide_numerics(Ctx ctx, i128 a, i128 first, i128 second, i128 b) {
  if (b == 0) return fail(ctx, FAULT_ZERO_DIVISOR), 0;
  return multiply_divide(ctx, multiply_numerics(ctx, a, first), second, b, false);
}

enum Rounding { ROUND_HALF_AWAY, ROUND_TOWARD_ZERO, ROUND_DOWNWARD, ROUND_UPWARD };

// Divides by a positive unit, in the wider of the two types.
template <class T, class Unit>
INLINE T round_quotient(T v, Unit unit, Rounding rounding) {
  auto quotient = v / unit, rest = v - quotient * unit;
  if (rounding == ROUND_DOWNWARD) return quotient - (rest < 0);
  if (rounding == ROUND_UPWARD) return quotient + (rest > 0);
  if (rounding == ROUND_TOWARD_ZERO || absolute(rest) < unit - absolute(rest)) return quotient;
  return quotient + (v < 0 ? -1 : 1);
}

OUTLINE i128 round_to_places(Ctx ctx, i128 v, i32 scale, i32 places, i32 result_scale, Rounding rounding) {
  i32 kept = places < scale ? places : scale;
  if (kept < scale - 38) return 0;
  v = round_quotient(v, (i128)power_of(10, scale - kept), rounding);
  return multiply_numerics(ctx, v, power_of(10, result_scale - kept));
}

INLINE i128 exact_quotient(Ctx ctx, i128 v, i128 unit) { return multiply_divide(ctx, v, 1, unit, true); }

// Multiplies by a unit, or gives a value beyond every numeric if |v| exceeds the limit.
INLINE i128 scale_saturating(i128 v, i128 unit, i128 limit) {
  return absolute(v) <= limit ? v * unit : with_sign(numeric_limit(), v < 0);
}


// The decimals that v needs, of the scale that it has.
OUTLINE i32 needed_scale(i128 v, i32 scale) {
  for (; scale > 0 && v % 10 == 0; v /= 10) scale--;
  return scale;
}
