import { MySQL, PostgreSQL, SQLDialect } from "@codemirror/lang-sql";
import type { Settings } from "../api/types";

// CodeMirror's list has hundreds of words that are ordinary names here, such as "name" and "year".
// This one has those worth completing, and every word that cannot be a name without quotes.
const keywords = `
  add all alter analyse analyze and any array as asc asymmetric authorization begin between binary both by cascade case
  cast check collate collation column commit concurrently conflict constraint copy create cross cube current
  current_catalog current_date current_role current_schema current_time current_timestamp current_user default
  deferrable delete desc distinct do drop else end except exists explain false fetch filter first following for foreign
  freeze from full grant group grouping having if ilike in initially inner insert intersect into is isnull join key last
  lateral leading left like limit localtime localtimestamp natural not nothing notnull null nulls offset on only or
  order outer over overlaps partition placing preceding primary range recursive references rename replace reset
  returning revoke right role rollback rollup row rows savepoint schema select session_user set sets show similar some
  symmetric table tablesample temporary then to trailing true truncate unbounded union unique update user using values
  variadic verbose view when where window with within`.trim().split(/\s+/);

const types = "bigint boolean bytea char date decimal double int integer interval numeric precision real smallint text timestamp timestamptz varchar";

export const dialect = SQLDialect.define({ ...PostgreSQL.spec, keywords: keywords.join(" "), types });

/** Its quotes and comments are other ones, and so its statements end elsewhere. */
const mySQLDialect = SQLDialect.define({ ...MySQL.spec, keywords: keywords.join(" "), types, builtin: "", backslashEscapes: true });

export const isMySQL = (settings?: Settings): boolean => settings?.["gsql.dialect"] === "mysql";

/** Returns a name as SQL must spell it. */
export function quoted(name: string): string {
  return /^[a-z_][a-z0-9_]*$/.test(name) && !keywords.includes(name) ? name : `"${name.replaceAll('"', '""')}"`;
}

/** A part of the editor's text, and where it starts there. */
export interface Excerpt {
  text: string;
  from: number;
}

export function statements(text: string, mySQL: boolean): Excerpt[] {
  return (mySQL ? mySQLDialect : dialect).language.parser
    .parse(text)
    .topNode.getChildren("Statement")
    .map(({ from, to }) => ({ text: text.slice(from, to), from }))
    .filter((statement) => statement.text !== ";");
}

/** Returns the statement that holds a position, or else the nearest before it, or else the first. */
export function statementAt(text: string, position: number, mySQL: boolean): Excerpt | undefined {
  const all = statements(text, mySQL);
  return all.findLast((statement) => statement.from <= position) ?? all[0];
}

/** Whether the text may hold a password, and so must not be kept in the browser's storage. */
export function holdsPassword(text: string): boolean {
  return (/\b(role|user|group)\b/i.test(text) && /\b(create|alter)\b/i.test(text) && /\bpassword\b/i.test(text)) || /\b(set\s+password|identified\s+(by|with))\b/i.test(text);
}
