import type { VNode } from "preact";
import { modifier } from "./ui/format";
import { Dialog } from "./ui/parts";

const groups: Record<string, [keys: string, effect: string][]> = {
  Queries: [
    ["Mod Enter", "Run the selection, or everything"],
    ["Mod Shift Enter", "Run the statement at the cursor"],
    ["Mod E", "Draw its plan"],
    ["Mod .", "Cancel"],
    ["F6", "Go to the results, or the editor"],
  ],
  Editor: [["Ctrl Space", "Complete a name"], ["Mod /", "Comment the lines out, or in"], ["Mod F", "Find and replace"]],
  Grid: [["Shift Arrows", "Select cells"], ["Mod C", "Copy them"], ["Enter", "Show the whole value"], ["S", "Sort by the column"]],
};

export function Shortcuts({ onClose }: { onClose: () => void }): VNode {
  return (
    <Dialog title="Keyboard" kind="shortcuts" onClose={onClose}>
      {Object.entries(groups).map(([title, entries]) => (
        <section key={title}>
          <h3>{title}</h3>
          {entries.map(([keys, effect]) => (
            <p key={keys}>
              <span>{effect}</span>
              {keys.split(" ").map((key) => <kbd key={key}>{key === "Mod" ? modifier : key}</kbd>)}
            </p>
          ))}
        </section>
      ))}
      <p class="note">
        <span>The console's libraries have <a href="static/licenses.txt" target="_blank">licences</a> of their own.</span>
      </p>
    </Dialog>
  );
}
