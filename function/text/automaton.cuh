// Matching a regular expression by the tables that regex.Table encodes: the class of each ASCII
// character, the number of classes, the first character of each, and the transitions.

constexpr i32 AUTOMATON_MATCHED = 1, AUTOMATON_INITIAL = 2;

// Reads s and then some blanks.
OUTLINE bool automaton_matches(Str tables, Str s, i64 blanks) {
  const u8* ascii = tables.ptr;
  i32 classes = ascii[128], state = AUTOMATON_INITIAL;
  const u8 *starts = ascii + 129, *next = starts + 4 * classes;
  for (i64 at = 0; at < s.len + blanks && state >= AUTOMATON_INITIAL; at++) {
    u8 byte = at < s.len ? s.ptr[at] : ' ';
    if (text_continues(byte)) continue;
    i32 found = ascii[byte < 128 ? byte : 127];
    if (byte >= 128)
      for (u64 code = text_code(text_view(s, at, s.len)); found + 1 < classes && text_word(starts + 4 * found + 4, 4) <= code;) found++;
    state = next[state * (classes + 1) + found];
  }
  return state == AUTOMATON_MATCHED || next[state * (classes + 1) + classes] == AUTOMATON_MATCHED;
}
