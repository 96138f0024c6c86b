// Wheel, drag and keys, as moves of a viewport.
import { isShortcut } from "../lib/keys.js";
import { ROW_HEIGHT } from "./labels.js";
import { clamp, type Viewport } from "./viewport.js";

/** A press that moves less than this is a click. */
const DRAG_THRESHOLD = 4;
const ZOOM_PER_PIXEL = 0.01;
const MAX_WHEEL_STEP = 40;
const KEY_ZOOM = 1.35;
const KEY_PAN = 0.12;

export function shareAt(element: Element, { clientX }: MouseEvent): number {
  const { left, width } = element.getBoundingClientRect();
  return clamp((clientX - left) / width, 0, 1);
}

export interface Drag {
  onMove(event: PointerEvent, last: PointerEvent): void;
  onDrop?(): void;
  onClick?(): void;
}

/** Follows a press of the main button until it is let go. */
export function followDrag(element: HTMLElement, press: PointerEvent, drag: Drag): void {
  if (press.button !== 0) return;
  const listeners = new AbortController();
  const { signal } = listeners;
  let last = press;
  const onMove = (event: PointerEvent) => {
    const distance = Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY);
    if (last === press && distance < DRAG_THRESHOLD) return;
    drag.onMove(event, last);
    last = event;
  };
  const onEnd = (event: PointerEvent) => {
    listeners.abort();
    if (last !== press) drag.onDrop?.();
    else if (event.type === "pointerup") drag.onClick?.();
  };
  element.setPointerCapture(press.pointerId);
  element.addEventListener("pointermove", onMove, { signal });
  element.addEventListener("pointerup", onEnd, { signal });
  element.addEventListener("pointercancel", onEnd, { signal });
}

/** Zooms with Ctrl, as a pinch does, and pans sideways. Plain scrolling is left to the browser. */
export function followWheel(element: Element, viewport: Viewport, event: WheelEvent): void {
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : ROW_HEIGHT;
  const { deltaX, deltaY } = event;
  if (event.ctrlKey || event.metaKey) {
    const step = clamp(deltaY * unit, -MAX_WHEEL_STEP, MAX_WHEEL_STEP);
    viewport.show(viewport.zoomed(Math.exp(step * ZOOM_PER_PIXEL), shareAt(element, event)));
  } else if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) {
    viewport.show(viewport.panned(((deltaX || deltaY) * unit) / element.clientWidth));
  } else {
    return;
  }
  event.preventDefault();
}

/** By the keys' places, not their letters. `share` is where the pointer is. */
export function followKey(viewport: Viewport, event: KeyboardEvent, share: number): void {
  if (!isShortcut(event)) return;
  const goal = {
    KeyW: viewport.zoomed(1 / KEY_ZOOM, share),
    KeyS: viewport.zoomed(KEY_ZOOM, share),
    KeyA: viewport.panned(-KEY_PAN),
    KeyD: viewport.panned(KEY_PAN),
  }[event.code];
  if (!goal) return;
  viewport.glideTo(goal);
  event.preventDefault();
}
