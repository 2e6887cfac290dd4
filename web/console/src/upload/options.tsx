import type { VNode } from "preact";
import { withEntry } from "../ui/entries";
import { Select } from "../ui/parts";

/** How to read a file: its format, and options of read_csv. What is absent is inferred. */
export interface Reading {
  format?: string;
  options: Record<string, string>;
}

/** The labels are read_csv's names, since those are what an error's hint asks for. */
const lists: [name: string, about: string, choices: Record<string, string>][] = [
  ["delim", "What separates the fields", { ",": "comma", ";": "semicolon", "\t": "tab", "|": "bar" }],
  ["header", "Whether the first row has names", { true: "true", false: "false" }],
  ["date_order", "The order of day and month", { dmy: "dmy", mdy: "mdy" }],
  ["decimal_separator", "The decimal mark", { ".": "point", ",": "comma" }],
  ["quote", "What encloses a field", { '"': "double", "'": "single", "": "none" }],
  ["all_varchar", "Read every column as text", { true: "true" }],
];

const texts: [name: string, about: string][] = [
  ["skip", "How many lines to skip at the top"],
  ["skip_footer", "How many rows to drop at the end"],
  ["nullstr", "The text that stands for NULL"],
];

/** Suggestions only: the server accepts any IANA name. */
const commonEncodings = [
  "windows-1252", "windows-1250", "windows-1251", "ISO-8859-1", "ISO-8859-2", "ISO-8859-15", "macintosh",
  "Shift_JIS", "GB18030", "Big5", "EUC-KR", "UTF-16LE", "UTF-16BE",
];

const formats = [{ value: undefined, label: "auto" }, ...["csv", "parquet", "json", "arrow"].map((value) => ({ value, label: value }))];

export function ReadingOptions({ name, reading, onChange }: { name: string; reading: Reading; onChange: (reading: Reading) => void }): VNode {
  const isCSV = reading.format ? reading.format === "csv" : !/\.(parquet|parq|pq|arrows?|feather|ipc|jsonl?|ndjson)(\.gz|\.zst)?$/i.test(name);
  const isJSON = reading.format ? reading.format === "json" : /\.(jsonl?|ndjson)(\.gz|\.zst)?$/i.test(name);
  const set = (option: string, value?: string): void => onChange({ ...reading, options: withEntry(reading.options, option, value) });
  return (
    <div class="reading">
      <Select label="format" choices={formats} value={reading.format} onChange={(format) => onChange({ format, options: {} })} />
      {(isCSV || isJSON) && (
        <label key={reading.format} class="field" title="The IANA name of the file's encoding">
          <span>encoding</span>
          <input list="common-encodings" spellcheck={false} defaultValue={reading.options.encoding} placeholder="UTF-8"
            onChange={(event) => set("encoding", event.currentTarget.value.trim() || undefined)} />
          <datalist id="common-encodings">{commonEncodings.map((encoding) => <option key={encoding} value={encoding} />)}</datalist>
        </label>
      )}
      {isCSV && lists.map(([option, about, choices]) => (
        <Select key={option} label={option} title={about} value={reading.options[option]} onChange={(value) => set(option, value)}
          choices={[{ value: undefined, label: "auto" }, ...Object.entries(choices).map(([value, label]) => ({ value, label }))]} />
      ))}
      {isCSV && texts.map(([option, about]) => (
        <label key={option} class="field" title={about}>
          <span>{option}</span>
          <input defaultValue={reading.options[option]} placeholder="auto" onChange={(event) => set(option, event.currentTarget.value || undefined)} />
        </label>
      ))}
    </div>
  );
}
