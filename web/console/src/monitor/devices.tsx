import type { VNode } from "preact";
import type { Session, Value } from "../api/types";
import { approximate, bytes } from "../ui/format";
import { Icon } from "../ui/icon";
import type { Snapshot } from "./snapshot";

type Device = Snapshot["devices"][number];

/** One reading of a device, now and over the latest snapshots. NVML does not give each for every card. */
function Gauge(props: { label: string; values: Value[]; most: number; format: (value: number) => string; of?: string }): VNode {
  const now = props.values.at(-1) ?? null;
  const most = Math.max(props.most, ...props.values.map(Number));
  const heights = props.values.map((value) => (100 - (98 * Number(value)) / most).toFixed(1));
  if (heights.length === 1) heights.push(...heights);
  const line = heights.map((height, i) => `${i},${height}`).join(" ");
  return (
    <div class="gauge">
      <dt>{props.label}</dt>
      <dd>
        {now === null ? "unknown" : props.format(Number(now))} {props.of && <small>of {props.of}</small>}
        <svg viewBox={`0 0 ${heights.length - 1} 101`} preserveAspectRatio="none" aria-hidden="true">
          {now !== null && <polygon points={`0,101 ${line} ${heights.length - 1},101`} />}
          {now !== null && <polyline points={line} />}
        </svg>
      </dd>
    </div>
  );
}

/** Snapshots come oldest first. */
export function Devices({ session, snapshots }: { session: Session; snapshots: Snapshot[] }): VNode {
  const devices = snapshots.at(-1)?.devices ?? [];
  return (
    <>
      {(session.gpu_unavailable || devices.length === 0) && (
        <section class="card no-gpu">
          <Icon name="chip" />
          <div>
            <h2>{session.gpu_unavailable ? "No GPU is in use" : "The GPU's readings are unavailable"}</h2>
            <p>{session.gpu_unavailable ? `Every query runs on the CPU: ${session.gpu_unavailable}.` : `Queries run on ${session.engine}, but NVML could not be loaded.`}</p>
          </div>
        </section>
      )}
      {devices.map((device) => {
        const trend = (reading: keyof Device): Value[] => snapshots.map((past) => past.devices.find(({ ordinal }) => ordinal === device.ordinal)?.[reading] ?? null);
        const total = Number(device.total_bytes);
        return (
          <section key={device.ordinal} class="card" aria-label={`GPU ${device.ordinal}`}>
            <header>
              <h2>GPU {device.ordinal}: {device.name}</h2>
              <span class={device.in_use === "t" ? "badge gpu" : "badge"}>{device.in_use === "t" ? "in use" : "not used"}</span>
              <small>driver {device.driver}</small>
            </header>
            <dl class="gauges">
              <Gauge label="Utilization" values={trend("utilization")} most={100} format={(percent) => `${percent}%`} />
              <Gauge label="Memory" values={trend("used_bytes")} most={total || 1} format={bytes} of={total ? bytes(total) : undefined} />
              <Gauge label="Temperature" values={trend("temperature")} most={100} format={(degrees) => `${degrees} °C`} />
              <Gauge label="Power" values={trend("power")} most={300} format={(watts) => `${approximate(watts)} W`} />
            </dl>
          </section>
        );
      })}
    </>
  );
}
