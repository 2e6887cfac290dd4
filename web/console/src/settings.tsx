import type { VNode } from "preact";
import type { Sheet } from "./sheets";
import { IconButton } from "./ui/icon";

/** Lists what SET has changed in a sheet, since that bears on each later run. */
export function KeptSettings({ sheet }: { sheet: Sheet }): VNode | null {
  const entries = Object.entries(sheet.settings.value);
  if (entries.length === 0) return null;
  return (
    <ul class="settings" aria-label="Settings of this tab">
      {entries.map(([name, value]) => (
        <li key={name}>
          <code title={value}>{name} = <b>{value}</b></code>
          <IconButton icon="close" label={`Reset ${name}`} onClick={() => sheet.set(name)} />
        </li>
      ))}
    </ul>
  );
}
