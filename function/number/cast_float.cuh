// Casts between floats and exact numbers.

template <class T>
INLINE T float_to_integer(Ctx ctx, double v, u32 fault) {
  double limit = (double)(1ULL << (8 * sizeof(T) - 1));
  v = MATH(rint)(v);
  if (-limit <= v && v < limit) return (T)v;
  return fail(ctx, fault), 0;
}

// Returns v/10^scale, correctly rounded: the quotient has at least 62 bits, and its lowest says
// whether anything was left over.
template <class T>
OUTLINE T long_numeric_to_float(i128 v, i32 scale) {
  u128 size = magnitude_of(v), unit = power_of(10, scale);
  i32 shift = 63 - bit_length(size) + bit_length(unit);
  Division d = shift < 0 ? divide_256({0, size}, unit << -shift) : divide_256(shift_256({0, size}, shift), unit);
  u64 bits = (u64)d.quotient | (d.remainder != 0);
  // A real this small is subnormal, and has fewer bits to round to.
  bool subnormal = sizeof(T) == 4 && bit_length(bits) - shift < -125;
  double nearest = MATH(ldexp)(subnormal ? (double)bits : (double)(T)bits, -shift);
  return (T)(v < 0 ? -nearest : nearest);
}

// Integers of fewer than exact_bits, and the unit 10^scale, are exact in T.
template <class T>
INLINE T numeric_to_float(i128 v, i32 scale, i32 exact_bits, double unit) {
  if (magnitude_of(v) >> exact_bits == 0) return (T)(i64)v / (T)unit;
  return long_numeric_to_float<T>(v, scale);
}

// Returns v times 10^shift, rounded half to even. The result must be below 2^63.
OUTLINE u64 decimal_digits(double v, i32 shift) {
  i32 exponent;
  u64 mantissa = (u64)MATH(ldexp)(MATH(frexp)(v, &exponent), 53);
  // 10^shift is 5^shift times 2^shift. One more bit is kept, to round by.
  exponent += shift - 53 + 1;
  U256 scaled = multiply_256(mantissa, power_of(5, shift)), kept = shift_256(scaled, exponent);
  Division twice = divide_256(kept, power_of(5, -shift));
  bool inexact = twice.remainder != 0 || less_256(shift_256(kept, -exponent), scaled);
  u64 digits = (u64)twice.quotient >> 1;
  return digits + ((twice.quotient & 1) && (inexact || (digits & 1)));
}

// Rounds v to `significant` digits, and those to the type's scale unless that must be lossless.
OUTLINE i128 float_to_numeric(Ctx ctx, double v, i32 significant, i32 precision, i32 scale, bool lossless, u32 overflow) {
  if (!is_finite(v)) return fail(ctx, FAULT_NOT_FINITE), 0;
  double size = float_abs(v);
  if (lossless && size > 0 && size < 1e-39) return fail(ctx, FAULT_NUMERIC_INEXACT), 0;
  if (size < 1e-39) return 0;
  if (size > 1e39) return fail(ctx, overflow), 0;
  // The logarithm is nudged down, so that this never starts with too few digits.
  i32 shift = significant - 1 - (i32)MATH(floor)(MATH(log10)(size) - 1e-9);
  i128 digits = decimal_digits(size, shift);
  if (digits >= (i128)power_of(10, significant)) digits = decimal_digits(size, --shift);
  i32 added = scale - shift;
  if (lossless && added < 0 && (added < -38 || digits % (i128)power_of(10, -added))) return fail(ctx, FAULT_NUMERIC_INEXACT), 0;
  if (added < -38) return 0;
  if (added < 0) digits = round_quotient(digits, (i128)power_of(10, -added), ROUND_HALF_AWAY), added = 0;
  if (added > precision || digits >= (i128)power_of(10, precision - added)) return fail(ctx, overflow), 0;
  return with_sign(digits * power_of(10, added), v < 0);
}

