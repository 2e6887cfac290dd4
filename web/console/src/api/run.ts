import { signal } from "@preact/signals";
import { messageOf, stream } from "./http";
import type { Column, Message, Progress, Row, Settings, StreamEvent } from "./types";

/** How much of its results' text a run keeps, so that a tab cannot run out of memory. */
const maxCharacters = 200_000_000;

/** One statement's result, so far. */
export interface Result {
  /** Undefined if the statement returns no rows. */
  columns?: Column[];
  rows: Row[];
  truncated: boolean;
  /** Undefined until the statement has ended, and empty if it was stopped before its end. */
  tag?: string;
}

/** A request whose results are shown as they arrive. */
export class Run {
  /** Replaced as a whole, about once a frame, so that a component can tell what has changed. */
  results: Result[] = [];
  readonly notices: Message[] = [];
  /** Settles when the run has ended, however it did. */
  readonly ended: Promise<void>;
  state: "running" | "done" | "failed" | "canceled" = "running";
  progress?: Progress;
  error?: Message;
  /** The session's settings at the end, if the run changed any. */
  settings?: Settings;

  /** The results as they grow in place. */
  private readonly arriving: Result[] = [];
  private readonly changes = signal(0);
  private readonly controller = new AbortController();
  private readonly started = performance.now();
  private stopped?: number;
  private characters = 0;
  private frame = 0;

  constructor(path: string, body: object) {
    this.ended = this.receive(path, body);
  }

  /** Makes the calling component follow the run. */
  watch(): number {
    return this.changes.value;
  }

  /** Milliseconds by the server's clock if it has told them, so without the page's own work. */
  get elapsed(): number {
    return this.state === "done" && this.progress ? this.progress.elapsed_ms : (this.stopped ?? performance.now()) - this.started;
  }

  /** Leaving is what cancels a request. */
  cancel(): void {
    this.controller.abort();
  }

  private async receive(path: string, body: object): Promise<void> {
    try {
      for await (const event of stream(path, body, this.controller.signal)) {
        this.take(event);
        this.frame ||= requestAnimationFrame(() => this.publish());
      }
      this.state = "done";
    } catch (error) {
      this.state = this.controller.signal.aborted ? "canceled" : "failed";
      if (this.state === "failed") this.error = messageOf(error);
    }
    this.stopped = performance.now();
    this.publish();
  }

  private publish(): void {
    cancelAnimationFrame(this.frame);
    this.frame = 0;
    this.results = this.arriving.map((result, i) => {
      const shown = this.results[i]?.rows;
      return { ...result, rows: shown?.length === result.rows.length ? shown : [...result.rows] };
    });
    this.changes.value++;
  }

  private take(event: StreamEvent): void {
    const last = this.arriving.at(-1);
    const open = last?.tag === undefined ? last : undefined;
    this.progress = event.progress ?? event.done ?? this.progress;
    this.settings ??= event.settings;
    if (event.notice) this.notices.push(event.notice);
    if (event.columns) this.arriving.push({ columns: event.columns, rows: [], truncated: false });
    if (!open) {
      if (event.tag) this.arriving.push({ rows: [], truncated: false, tag: event.tag });
      return;
    }
    for (const row of event.rows ?? []) {
      open.truncated ||= this.characters > maxCharacters;
      if (open.truncated) break;
      for (const value of row) this.characters += 1 + (value?.length ?? 0);
      open.rows.push(row);
    }
    open.truncated ||= event.truncated === true;
    open.tag = event.tag;
  }
}
