// Prints Markdown tables a row at a time, and keeps the list of missed targets.
export const seconds = (value) => value.toFixed(2);
export const megabytes = (bytes) => (bytes / 1e6).toFixed(bytes < 1e7 ? 1 : 0);
export const times = (ratio) => `${ratio.toFixed(1)}×`;

export const misses = [];

export function printRow(...cells) {
  console.log(`| ${cells.join(" | ")} |`);
}

export function printHead(title, ...columns) {
  console.log(`\n## ${title}\n`);
  printRow(...columns);
  printRow(...columns.map(() => "---"));
}

/** Returns `figure` for its cell, marked if it misses its target. */
export function held(figure, holds, target) {
  if (!holds) misses.push(`${target}: ${figure}`);
  return holds ? figure : `${figure} (missed)`;
}
