// Newton's method, from a double's root.
OUTLINE Big big_sqrt(const Big& v) {
  if (v.words[0] == 0) return v;
  Big root = big_from_double(MATH(sqrt)(big_to_double(v)));
  ROLLED for (i32 i = 0; i < 3; i++) root = big_add(root, big_divide(v, root)), root.exponent--;
  return root;
}

// The sums are whole numbers that fit a Big's 320 bits, so nothing is rounded before they cancel.
OUTLINE i128 numeric_variance(Ctx ctx, i64 divisor, i64 count, i128 sum, i128 highs, i128 mixed, i128 lows, i32 limb_digits,
                              i32 scale, bool root, i32 result_scale) {
  Big limb = big_from(power_of(10, limb_digits)), unit = big_from(power_of(10, scale)), total = big_from(sum);
  Big squares = big_add(big_multiply(big_add(big_multiply(big_from(highs), limb), big_from(mixed, 1)), limb), big_from(lows));
  Big spread = big_add(big_multiply(squares, big_from(count)), big_negate(big_multiply(total, total)));
  Big variance = big_divide(spread, big_multiply(big_from((i128)count * divisor), big_multiply(unit, unit)));
  return big_to_numeric(ctx, root ? big_sqrt(variance) : variance, result_scale);
}
