// A running page has all of its code in memory, so a new version can never mix into it.
import { Store } from "../lib/store.js";

/** `apply` is there once a new version is stored whole. It reloads the page. */
export const updates = new Store<{ apply: (() => void) | undefined }>({ apply: undefined });

export async function workOffline(): Promise<void> {
  // There is none on plain HTTP, nor in some private windows.
  const registration = await navigator.serviceWorker
    ?.register("service-worker.js", { updateViaCache: "none" })
    .catch(() => undefined);
  if (!registration) return;

  const apply = () => {
    const { waiting } = registration;
    // Another tab may have switched already.
    if (!waiting) return location.reload();
    waiting.onstatechange = () => waiting.state === "activated" && location.reload();
    waiting.postMessage("activate");
  };
  const check = () => {
    if (registration.waiting && registration.active) updates.set({ apply });
    registration.installing?.addEventListener("statechange", check, { once: true });
  };
  registration.onupdatefound = check;
  check();
  // An installed app can stay open for weeks.
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) registration.update().catch(() => {});
  });
}
