import { Store } from "../lib/store.js";

export type ThemeName = "light" | "dark";

/** Holds {"v": 1, "theme": "dark"}. Every later release must read that. */
const STORAGE_KEY = "tracemill.preferences";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = (): ThemeName => (systemIsDark.matches ? "dark" : "light");

function savedTheme(): ThemeName | undefined {
  try {
    const saved: unknown = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}").theme;
    return saved === "light" || saved === "dark" ? saved : undefined;
  } catch {
    return undefined;
  }
}

export const theme = new Store({ name: savedTheme() ?? systemTheme() });

/** Going back to the system's theme means following it again. */
export function toggleTheme(): void {
  const name = theme.state.name === "dark" ? "light" : "dark";
  theme.set({ name });
  try {
    const preferences = { v: 1, theme: name === systemTheme() ? undefined : name };
    localStorage.setItem(STORAGE_KEY, JSON.stringify(preferences));
  } catch {
    // With storage turned off, the choice lasts for this visit.
  }
}

export function applyTheme(): void {
  const apply = () => {
    document.documentElement.dataset.theme = theme.state.name;
  };
  apply();
  theme.subscribe(apply);
  systemIsDark.onchange = () => theme.set({ name: savedTheme() ?? systemTheme() });
}
