// Writing bytes and numbers in hexadecimal, and MD5.

INLINE u8 text_hex_digit(u32 n) { return (u8)(n + (n < 10 ? '0' : 'a' - 10)); }

OUTLINE Str text_hex(Ctx ctx, Str s, bool prefixed) {
  i64 start = prefixed ? 2 : 0;
  Str out = text_new(ctx, start + 2 * s.len);
  for (i64 i = 0; i < out.len; i++)
    ((u8*)out.ptr)[i] = i >= start ? text_hex_digit(s.ptr[(i - start) / 2] >> (i % 2 ? 0 : 4) & 15) : i ? 'x' : '\\';
  return out;
}

OUTLINE Str text_hex_number(Ctx ctx, u64 n) {
  i32 size = 1;
  while (size < 16 && n >> 4 * size) size++;
  Str out = text_new(ctx, size);
  for (i64 i = out.len; i--; n >>= 4) ((u8*)out.ptr)[i] = text_hex_digit(n & 15);
  return out;
}

// Word i of a message that is padded to the given number of words.
INLINE u32 md5_word(Str s, i64 i, i64 words) {
  if (i >= words - 2) return (u32)((u64)s.len * 8 >> 32 * (i - words + 2));
  i64 left = s.len - 4 * i;
  return (left > 0 ? (u32)text_word(s.ptr + 4 * i, left) : 0) | (left >= 0 && left < 4 ? 0x80u << 8 * left : 0);
}

// As RFC 1321 defines it.
OUTLINE Str text_md5(Ctx ctx, Str s) {
  static const u32 sines[64] = {
      0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
      0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
      0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
      0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
      0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
      0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
      0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
      0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391};
  static const u8 turns[16] = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
  u32 state[4] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
  for (i64 block = 0, words = (s.len + 72) / 64 * 16; block < words; block += 16) {
    u32 a = state[0], b = state[1], c = state[2], d = state[3];
    for (i32 i = 0; i < 64; i++) {
      i32 round = i / 16, turn = turns[round * 4 + i % 4], pick = round == 0 ? i : round == 1 ? 5 * i + 1 : round == 2 ? 3 * i + 5 : 7 * i;
      u32 mixed = round == 0 ? (b & c) | (~b & d) : round == 1 ? (d & b) | (~d & c) : round == 2 ? b ^ c ^ d : c ^ (b | ~d);
      mixed += a + sines[i] + md5_word(s, block + pick % 16, words);
      a = d, d = c, c = b, b += mixed << turn | mixed >> (32 - turn);
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
  }
  return text_hex(ctx, Str{(const u8*)state, 16}, false);
}
