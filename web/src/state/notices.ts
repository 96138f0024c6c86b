import { Store } from "../lib/store.js";

export interface Notice {
  message: string;
  remedy: string;
}

/** Trouble beside the recording that is shown. It stays until it is dismissed, or files come. */
export const notices = new Store<{ list: readonly Notice[] }>({ list: [] });

export function notify({ message, remedy }: Notice): void {
  const others = notices.state.list.filter((notice) => notice.message !== message);
  notices.set({ list: [...others, { message, remedy }] });
}

export function dismiss(notice: Notice): void {
  notices.set({ list: notices.state.list.filter((other) => other !== notice) });
}
