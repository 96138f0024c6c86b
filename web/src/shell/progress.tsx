import { formatBytes, formatCount, printable } from "../lib/format.js";
import { useStore } from "../lib/store.js";
import type { Activity } from "../state/activity.js";

function timeLeft(seconds: number): string {
  return seconds < 90 ? `${Math.ceil(seconds)} s left` : `${Math.round(seconds / 60)} min left`;
}

export function Progress({ activity }: { activity: Activity }) {
  const { title, counts, done, total, bytesWritten, secondsLeft, heldSince } = useStore(activity);
  const amount = counts === "bytes" ? formatBytes : formatCount;
  const figures = [
    total > 0 && `${amount(done)} of ${amount(total)}`,
    bytesWritten > 0 && `${formatBytes(bytesWritten)} written`,
    heldSince ? "waiting for the export" : secondsLeft !== undefined && timeLeft(secondsLeft),
  ];
  return (
    <div class="progress">
      <p role="status">{printable(title)}</p>
      <progress aria-label={printable(title)} max={total || 1} value={done} />
      <p class="soft">{figures.filter(Boolean).join(" · ")}</p>
      <button type="button" onClick={() => activity.cancel()}>
        Cancel
      </button>
    </div>
  );
}

/** Over a view that stays usable meanwhile. */
export function FloatingProgress({ activity }: { activity: Activity }) {
  return (
    <div class="floating">
      <Progress activity={activity} />
    </div>
  );
}
