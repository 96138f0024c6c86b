import type { Interval } from "../../../worker/browser/view_types.js";
import { Store } from "../lib/store.js";

/** The time in which a glide covers about two thirds of what is left. */
const GLIDE_MS = 35;
/** In shares of the width. */
const CLOSE_ENOUGH = 0.002;

const prefersStillness = matchMedia("(prefers-reduced-motion: reduce)");

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

export function lengthOf({ begin, end }: Interval): number {
  return end - begin;
}

/** Wider on each side by a share of its length. */
export function widen(interval: Interval, share: number): Interval {
  const margin = lengthOf(interval) * share;
  return { begin: interval.begin - margin, end: interval.end + margin };
}

export function holds(outer: Interval, inner: Interval): boolean {
  return outer.begin <= inner.begin && inner.end <= outer.end;
}

/** The part of a chart's axis that is on screen. The axis runs from 0 to `extent`. */
export class Viewport extends Store<Interval> {
  extent = 1;
  minLength = 1e-12;
  /** In CSS pixels, kept for when the chart is next shown. */
  scrollTop = 0;
  #goal: Interval | undefined;
  #frame = 0;

  constructor() {
    super({ begin: 0, end: 1 });
  }

  get isWhole(): boolean {
    return holds(this.goal, { begin: 0, end: this.extent });
  }

  /** Where it is, or is gliding to. */
  get goal(): Interval {
    return this.#goal ?? this.state;
  }

  /** The place on the axis at a share of the screen's width. */
  at(share: number): number {
    return this.state.begin + share * lengthOf(this.state);
  }

  /** `shift` is how far the content has moved along the axis. */
  setExtent(extent: number, shift: number): void {
    const { begin, end } = this.goal;
    const next = this.isWhole
      ? { begin: 0, end: extent }
      : { begin: begin + shift, end: end + shift };
    this.extent = extent;
    this.show(next);
  }

  reset(): void {
    this.scrollTop = 0;
    this.show({ begin: 0, end: this.extent });
  }

  show(interval: Interval): void {
    cancelAnimationFrame(this.#frame);
    this.#goal = undefined;
    this.set(this.#fit(interval));
  }

  glideTo(interval: Interval): void {
    if (prefersStillness.matches) {
      this.show(interval);
      return;
    }
    if (!this.#goal) this.#glide(performance.now());
    this.#goal = this.#fit(interval);
  }

  /** The goal, `factor` times as long, with what is at `share` of the width staying there. */
  zoomed(factor: number, share: number): Interval {
    const length = lengthOf(this.goal);
    const next = clamp(length * factor, this.minLength, this.extent);
    const begin = this.goal.begin + share * (length - next);
    return { begin, end: begin + next };
  }

  /** The goal, moved by a share of the width. */
  panned(share: number): Interval {
    const distance = share * lengthOf(this.goal);
    return { begin: this.goal.begin + distance, end: this.goal.end + distance };
  }

  #fit(interval: Interval): Interval {
    const length = clamp(lengthOf(interval), this.minLength, this.extent);
    const begin = clamp((interval.begin + interval.end - length) / 2, 0, this.extent - length);
    return { begin, end: begin + length };
  }

  #glide(lastTime: number): void {
    this.#frame = requestAnimationFrame(() => {
      const time = performance.now();
      const { goal } = this;
      const left = Math.exp((lastTime - time) / GLIDE_MS);
      const toBegin = (this.state.begin - goal.begin) * left;
      const toEnd = (this.state.end - goal.end) * left;
      if (Math.abs(toBegin) + Math.abs(toEnd) < lengthOf(goal) * CLOSE_ENOUGH)
        return this.show(goal);
      this.set({ begin: goal.begin + toBegin, end: goal.end + toEnd });
      this.#glide(time);
    });
  }
}
