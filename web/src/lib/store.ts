import { useLayoutEffect, useReducer } from "preact/hooks";

/** A record that is replaced on each change, and tells its listeners. */
export class Store<State extends object> {
  #state: Readonly<State>;
  readonly #listeners = new Set<(before: Readonly<State>) => void>();

  constructor(state: State) {
    this.#state = state;
  }

  get state(): Readonly<State> {
    return this.#state;
  }

  set(change: Partial<State>): void {
    const before = this.#state;
    this.#state = { ...before, ...change };
    for (const listener of [...this.#listeners]) listener(before);
  }

  /** Returns what ends the subscription. */
  subscribe(listener: (before: Readonly<State>) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}

export function useStore<State extends object>(store: Store<State>): Readonly<State> {
  const [, redraw] = useReducer<number, unknown>((count) => count + 1, 0);
  useLayoutEffect(() => store.subscribe(redraw), [store]);
  return store.state;
}
