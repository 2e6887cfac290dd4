import type { ComponentChildren, RefObject, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Message } from "../api/types";
import { sentence } from "./format";
import { Icon, IconButton, type IconName } from "./icon";

/** An error or a notice of the server's. */
export function Callout({ message, children }: { message: Message; children?: ComponentChildren }): VNode {
  const isError = message.severity === "ERROR";
  return (
    <div class={`callout ${message.severity.toLowerCase()}`} role={isError ? "alert" : "status"}>
      <p>
        <strong>{sentence(message.message)}</strong>
        <span class="badge">{isError ? message.sqlstate : message.severity}</span>
        {children}
      </p>
      {message.where && <p>In {message.where}</p>}
      {message.detail && <p>{message.detail}</p>}
      {message.hint && <p>Hint: {message.hint}</p>}
    </div>
  );
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

/** A bar that is filled to a share of 1, or that sweeps if the share is unknown. */
export function Bar({ share, label, role = "meter" }: { share?: number; label: string; role?: "meter" | "progressbar" }): VNode {
  const percent = share === undefined ? undefined : 100 * Math.min(1, share || 0);
  return (
    <div class={percent === undefined ? "bar sweeping" : "bar"} role={role} aria-label={label} aria-valuenow={percent && Math.round(percent)}>
      <div style={{ width: `${percent ?? 30}%` }} />
    </div>
  );
}

export function Dialog(props: { title: string; kind: string; onClose: () => void; children: ComponentChildren }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    return () => element.close(); // which gives the focus back
  }, []);
  return (
    <dialog ref={dialog} class={props.kind} aria-label={props.title} onCancel={props.onClose}>
      <header>
        <h2>{props.title}</h2>
        <IconButton icon="close" label="Close" onClick={props.onClose} />
      </header>
      {props.children}
    </dialog>
  );
}

export interface Choice<T> {
  value: T;
  label: string;
  icon?: IconName;
}

/** Buttons of which one is pressed. */
export function Switch<T>(props: { label: string; choices: Choice<T>[]; value: T; onChange: (value: T) => void }): VNode {
  return (
    <div class="switch" role="group" aria-label={props.label}>
      {props.choices.map(({ value, label, icon }) => (
        <button key={label} type="button" aria-pressed={value === props.value} onClick={() => props.onChange(value)}>
          {icon && <Icon name={icon} />}
          {label}
        </button>
      ))}
    </div>
  );
}

export function Select<T>(props: { label: string; title?: string; choices: Choice<T>[]; value: T; onChange: (value: T) => void }): VNode {
  const { choices } = props;
  return (
    <label class="field" title={props.title}>
      <span>{props.label}</span>
      <select
        aria-label={props.label}
        value={choices.findIndex((choice) => choice.value === props.value)}
        onChange={(event) => props.onChange(choices[event.currentTarget.selectedIndex]!.value)}
      >
        {choices.map((choice, i) => (
          <option key={i} value={i}>{choice.label}</option>
        ))}
      </select>
    </label>
  );
}

/** Follows the inner size of an element. */
export function useSize(ref: RefObject<HTMLElement | null>): { width: number; height: number } {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current!;
    const measure = (): void => setSize({ width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    measure();
    observer.observe(element);
    return () => observer.disconnect();
  }, [ref]);
  return size;
}

/** Reports how far the pointer has moved since it went down, until it goes up. */
export function drag(down: PointerEvent, onMove: (right: number, below: number) => void): void {
  const handle = down.currentTarget as HTMLElement;
  down.preventDefault();
  handle.setPointerCapture(down.pointerId);
  handle.onpointermove = (move) => onMove(move.clientX - down.clientX, move.clientY - down.clientY);
  handle.onlostpointercapture = () => (handle.onpointermove = null);
}

export const clamp = (n: number, least: number, most: number): number => Math.max(least, Math.min(most, n));
