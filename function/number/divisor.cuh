// gcd and lcm.

OUTLINE i128 greatest_divisor(i128 a, i128 b) {
  while (b != 0) {
    i128 rest = a % b;
    a = b, b = rest;
  }
  return absolute(a);
}

OUTLINE i128 least_multiple(Ctx ctx, i128 a, i128 b) {
  return a == 0 ? 0 : absolute(multiply_numerics(ctx, a / greatest_divisor(a, b), b));
}

