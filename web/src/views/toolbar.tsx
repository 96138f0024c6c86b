import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { formatShare, plural, printable } from "../lib/format.js";
import { useStore } from "../lib/store.js";
import { Icon } from "../shell/icon.js";
import { sameThread, selection } from "../state/selection.js";
import { settings } from "../state/settings.js";
import { type Scene, threadName, type ViewProps } from "./scene.js";
import { searchSteps } from "./timeline_view.js";

/** A longer list is slow to open. The options can choose any thread. */
const MAX_THREADS = 500;

export function ThreadChoice({ scene: { outline, measure, lens } }: { scene: Scene }) {
  const threads = useMemo(() => {
    const index = outline.measures.indexOf(measure);
    const weighed = outline.threads.map((thread) => ({
      thread,
      weight: thread.weights[index] ?? 0,
    }));
    const whole = weighed.reduce((sum, { weight }) => sum + weight, 0);
    return weighed
      .sort((a, b) => b.weight - a.weight)
      .slice(0, MAX_THREADS)
      .map(({ thread, weight }) => ({
        key: { pid: thread.pid, tid: thread.tid },
        label: `${printable(threadName(thread))}, ${formatShare(weight, whole)}`,
      }));
  }, [outline, measure]);
  const options = useMemo(
    () =>
      threads.map(({ key, label }, index) => (
        <option key={`${key.pid}/${key.tid}`} value={index}>
          {label}
        </option>
      )),
    [threads],
  );
  if (threads.length < 2) return null;
  return (
    <select
      class="threads"
      aria-label="Thread"
      value={threads.findIndex(({ key }) => sameThread(key, lens.thread))}
      onChange={({ currentTarget }) =>
        selection.set({ thread: threads[Number(currentTarget.value)]?.key ?? null })
      }
    >
      <option value={-1}>All {plural(outline.threads.length, "thread")}</option>
      {options}
    </select>
  );
}

export function MeasureChoice({ scene: { outline, measure } }: { scene: Scene }) {
  if (outline.measures.length < 2) return null;
  return (
    <select
      aria-label="Measure"
      value={measure.name}
      onChange={({ currentTarget }) => settings.set({ measure: currentTarget.value })}
    >
      {outline.measures.map(({ name }) => (
        <option key={name} value={name}>
          {printable(name)}
        </option>
      ))}
    </select>
  );
}

export function SearchBox({ totals }: ViewProps) {
  const { search } = useStore(selection);
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      if (event.key.toLowerCase() !== "f" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      input.current?.focus();
      input.current?.select();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter") searchSteps.set({ backward: event.shiftKey });
    if (event.key !== "Escape") return;
    selection.set({ search: "" });
    input.current?.blur();
  };
  const { matchCount, matchWeight, total } = totals;
  const share = matchWeight > 0 ? `, ${formatShare(matchWeight, total)}` : "";
  return (
    <div class="search">
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        aria-label="Search functions"
        placeholder="Search"
        spellcheck={false}
        value={search}
        onInput={({ currentTarget }) => selection.set({ search: currentTarget.value })}
        onKeyDown={onKeyDown}
      />
      <output aria-label="Matches">
        {search && plural(matchCount, "match", "matches") + share}
      </output>
    </div>
  );
}
