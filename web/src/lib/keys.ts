/** Whether a key press is free for the page's one-key shortcuts. */
export function isShortcut(event: KeyboardEvent): boolean {
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return false;
  const takers = "input:not([type=checkbox]), select, dialog";
  return !(event.target instanceof Element && event.target.closest(takers));
}
