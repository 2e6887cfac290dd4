// Integer arithmetic. The templates also serve numerics, which are scaled integers.

template <class T>
INLINE T absolute(T v) {
  return v < 0 ? -v : v;
}

template <class Narrow, class Wide>
INLINE Narrow fit_integer(Ctx ctx, Wide v, u32 fault) {
  if ((Narrow)v != v) fail(ctx, fault);
  return (Narrow)v;
}

template <class T>
INLINE T divide_integers(Ctx ctx, T a, T b, u32 overflow) {
  if (b == -1) return fit_integer<T>(ctx, -(i128)a, overflow);
  if (b != 0) return a / b;
  fail(ctx, FAULT_ZERO_DIVISOR);
  return 0;
}

template <class T>
INLINE T remainder_of(Ctx ctx, T a, T b) {
  if (b == 0) fail(ctx, FAULT_ZERO_DIVISOR);
  return b == 0 || b == -1 ? 0 : a % b;
}

