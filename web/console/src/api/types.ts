// What the HTTP API sends. See docs/http-api.md.

export interface Column {
  name: string;
  type: string;
}

/** PostgreSQL's text for a value, so that no digit is lost. */
export type Value = string | null;
export type Row = Value[];

/** An error or a notice. Position counts characters from 1. */
export interface Message {
  severity: string;
  sqlstate: string;
  message: string;
  detail?: string;
  hint?: string;
  where?: string;
  position?: number;
}

export interface Progress {
  elapsed_ms: number;
  rows_read: number;
  rows_read_on_gpu: number;
  rows_expected: number;
  bytes_read?: number;
  bytes_expected?: number;
}

/** Values by name, as for SET. */
export type Settings = Record<string, string>;

/** A line of application/x-ndjson, which has one of these. */
export interface StreamEvent {
  columns?: Column[];
  rows?: Row[];
  truncated?: true;
  tag?: string;
  notice?: Message;
  settings?: Settings;
  progress?: Progress;
  done?: Progress;
  error?: Message;
}

export interface QueryRequest {
  sql: string;
  params?: Value[];
  settings?: Settings;
  max_rows?: number;
}

export interface Session {
  role: string;
  engine: string;
  gpu_unavailable?: string;
  upload_limit_bytes: number;
}
