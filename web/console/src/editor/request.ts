import { statements, type Excerpt } from "./dialect";

/** Text to send, and where its parts stand in the editor. */
export interface Script {
  sql: string;
  /** The editor's position less sql's, for all but a prefix that was added or changed. */
  shift: number;
}

function withPrefix({ text, from }: Excerpt, replaced: number, prefix: string): Script {
  return { sql: prefix + text.slice(replaced), shift: from + replaced - prefix.length };
}

/** EXPLAIN with its options, in parentheses or as bare words. */
const explainHead = /^explain\b\s*(?:\((?!\s*(?:select\b|with\b|values\b|table\b|\())([^()]*)\)|((?:(?:analy[sz]e|verbose)\b\s*)*))\s*/i;

/** Asks for a plan as JSON. */
function explainPrefix(options: string[], mySQL: boolean): string {
  return mySQL ? ["EXPLAIN", ...options, "FORMAT=JSON "].join(" ") : `EXPLAIN (${[...options, "FORMAT JSON"].join(", ")}) `;
}

/** A lone EXPLAIN that names no format is sent for JSON, so that its plan can be drawn. */
export function toRun(excerpt: Excerpt, mySQL: boolean): Script {
  const asTyped = { sql: excerpt.text, shift: excerpt.from };
  const [only, second] = /explain/i.test(excerpt.text) ? statements(excerpt.text, mySQL) : [];
  const head = only && !second && explainHead.exec(only.text);
  if (!head || /\bformat\b|--/i.test(head[0])) return asTyped;
  // A comment may hide further options, and MySQL's FORMAT has no parentheses.
  if (/^(--|\/\*|format\b)/i.test(only.text.slice(head[0].length))) return asTyped;
  const options = [head[1] ?? head[2]?.match(/\w+/g) ?? []].flat();
  return withPrefix({ text: only.text, from: excerpt.from + only.from }, head[0].length, explainPrefix(options, mySQL));
}

/** ANALYZE runs a statement, so only a query gets it. */
export function toExplain(statement: Excerpt, mySQL: boolean): Script {
  if (/^explain\b/i.test(statement.text)) return toRun(statement, mySQL);
  const isQuery = /^(\(|(select|with|values|table)\b)/i.test(statement.text);
  return withPrefix(statement, 0, explainPrefix(isQuery ? ["ANALYZE"] : [], mySQL));
}

/** Turns an error's position, which counts code points from 1, into one in the editor. */
export function editorPosition({ sql, shift }: Script, position: number): number {
  let offset = 0;
  for (let i = 1; i < position && offset < sql.length; i++) offset += sql.codePointAt(offset)! > 0xffff ? 2 : 1;
  return Math.max(0, offset + shift);
}
