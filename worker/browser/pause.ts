let released = Promise.resolve();
let release = () => {};

export function setHeld(isHeld: boolean): void {
  release();
  if (!isHeld) return;
  released = new Promise((resolve) => {
    release = resolve;
  });
}

/** Lets messages in. A timer would be slowed down in a tab that is not in front. */
export async function pause(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  await new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
  port1.close();
  await released;
}
