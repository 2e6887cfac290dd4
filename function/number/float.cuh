// Floating-point arithmetic, with PostgreSQL's errors for overflow and underflow.

#ifdef __CUDACC__
#define MATH(name) name
#else
#define MATH(name) __builtin_##name
#endif

#define RADIANS_PER_DEGREE 0.017453292519943295

INLINE float float_abs(float v) { return MATH(fabsf)(v); }
INLINE double float_abs(double v) { return MATH(fabs)(v); }
INLINE bool is_infinite(double v) { return float_abs(v) > 1.7976931348623157e308; }
INLINE bool is_finite(double v) { return float_abs(v) <= 1.7976931348623157e308; }
INLINE bool is_ordinary(double v) { return v != 0 && is_finite(v); }

// The result should have been finite and not zero if ordinary is set.
template <class T>
INLINE T representable(Ctx ctx, T result, bool ordinary) {
  if (ordinary && !is_ordinary(result)) fail(ctx, result == 0 ? FAULT_FLOAT_UNDERFLOW : FAULT_FLOAT_OVERFLOW);
  return result;
}

template <class T>
INLINE T float_sum(Ctx ctx, T a, T b, T result) {
  if (is_infinite(result) && !is_infinite(a) && !is_infinite(b)) fail(ctx, FAULT_FLOAT_OVERFLOW);
  return result;
}

template <class T>
INLINE T float_product(Ctx ctx, T a, T b) {
  return representable(ctx, a * b, is_ordinary(a) && is_ordinary(b));
}

template <class T>
INLINE T float_quotient(Ctx ctx, T a, T b) {
  if (b == 0 && a == a) fail(ctx, FAULT_ZERO_DIVISOR);
  return representable(ctx, a / b, is_ordinary(a) && is_ordinary(b));
}

INLINE double within_domain(Ctx ctx, double v, double result) {
  if (result != result && v == v) fail(ctx, FAULT_OUTSIDE_DOMAIN);
  return result;
}

template <class T>
INLINE T log_argument(Ctx ctx, T v) {
  if (!(v <= 0)) return v;
  fail(ctx, v == 0 ? FAULT_ZERO_LOG : FAULT_NEGATIVE_LOG);
  return 2;
}

INLINE double float_sqrt(Ctx ctx, double v) {
  if (v < 0) fail(ctx, FAULT_NEGATIVE_ROOT);
  return MATH(sqrt)(v);
}

OUTLINE double float_exp(Ctx ctx, double v) { return representable(ctx, MATH(exp)(v), is_finite(v)); }

OUTLINE double float_power(Ctx ctx, double base, double exponent) {
  if (base == 0 && exponent < 0) return fail(ctx, FAULT_ZERO_POWER), 0;
  if (base < 0 && MATH(floor)(exponent) < exponent) return fail(ctx, FAULT_COMPLEX_POWER), 0;
  return representable(ctx, MATH(pow)(base, exponent), is_ordinary(base) && is_finite(exponent));
}

INLINE u64 scramble(u64 v) {
  for (i32 round = 0; round < 3; round++) v = (v ^ v >> 31) * 0x9e3779b97f4a7c15ULL;
  return v ^ v >> 31;
}

// Threads keep no state, so a draw is a hash of who asks and when.
OUTLINE double random_fraction() {
#ifdef __CUDACC__
  u64 nanoseconds;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  u64 draw = scramble(scramble(nanoseconds) + (u64)blockIdx.x * blockDim.x + threadIdx.x) + clock64();
#else
  static u64 draws;
  u64 draw = scramble((u64)&draws) + __atomic_fetch_add(&draws, 1, __ATOMIC_RELAXED);
#endif
  return (scramble(draw) >> 11) / 9007199254740992.0;
}

