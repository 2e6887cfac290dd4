import { connect, report } from "../api/http";
import type { Value } from "../api/types";

type List<Columns extends string> = Record<Columns, Value>[];

/** What the server is doing at one moment: the results of web/reports/monitor.sql. */
export interface Snapshot {
  devices: List<"ordinal" | "name" | "in_use" | "driver" | "total_bytes" | "used_bytes" | "utilization" | "temperature" | "power">;
  resident: List<"schema" | "name" | "columns" | "bytes">;
  sessions: List<"pid" | "role" | "application" | "state" | "waiting_for" | "seconds" | "query">;
  leases: List<"id" | "role" | "on_gpu" | "bytes" | "row_count" | "delivery" | "seconds" | "seconds_left">;
  recent: List<"id" | "role" | "started" | "milliseconds" | "engine" | "reason" | "row_count" | "sqlstate" | "error" | "query">;
}

export async function takeSnapshot(): Promise<Snapshot> {
  await connect();
  const [devices, resident, sessions, leases, recent] = await report<
    [Snapshot["devices"], Snapshot["resident"], Snapshot["sessions"], Snapshot["leases"], Snapshot["recent"]]
  >("monitor");
  return { devices, resident, sessions, leases, recent };
}
