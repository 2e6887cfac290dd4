// width_bucket.

// The number of whole buckets between start and v, which lies in the range.
INLINE i32 buckets_passed(double v, double start, double end, i32 count) {
  double passed = count * (v - start) / (end - start);
  if (!is_finite(passed) || is_infinite(end - start)) passed = count * ((v / 2 - start / 2) / (end / 2 - start / 2));
  return passed < count ? (i32)passed : count - 1;
}

INLINE i32 buckets_passed(i128 v, i128 start, i128 end, i32 count) {
  u128 passed = (u128)v - (u128)start, length = (u128)end - (u128)start;
  if (end < start) passed = -passed, length = -length;
  return (i32)divide_256(multiply_256(passed, count), length).quotient;
}

template <class T>
OUTLINE i32 bucket_of(Ctx ctx, T v, T start, T end, i32 count) {
  if (count <= 0) return fail(ctx, FAULT_BUCKET_COUNT), 0;
  if (start == end) return fail(ctx, FAULT_BUCKET_EQUAL), 0;
  if (start < end ? v < start : v > start) return 0;
  if (start < end ? v < end : v > end) return buckets_passed(v, start, end, count) + 1;
  return fit_integer<i32>(ctx, count + 1LL, FAULT_INTEGER_RANGE);
}

INLINE i32 float_bucket(Ctx ctx, double v, double start, double end, i32 count) {
  if (v != v || !is_finite(start) || !is_finite(end)) return fail(ctx, FAULT_BUCKET_NOT_FINITE), 0;
  return bucket_of(ctx, v, start, end, count);
}

