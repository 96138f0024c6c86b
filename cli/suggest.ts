/** The candidate that a mistyped or shortened word most likely stands for, if any is near. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const bare = (text: string) => text.replace(/^-+/, "").toLowerCase();
  const typed = bare(word);
  let best: string | undefined;
  let least = Math.ceil(typed.length / 3) + 1;
  for (const candidate of candidates) {
    const distance = editDistance(typed, bare(candidate));
    if (distance < Math.min(least, typed.length)) [best, least] = [candidate, distance];
  }
  return best ?? candidates.find((each) => typed.length > 2 && bare(each).includes(typed));
}

function editDistance(a: string, b: string): number {
  let above = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const replaced = (above[j] ?? 0) + (a[i] === b[j] ? 0 : 1);
      row.push(Math.min(replaced, (above[j + 1] ?? 0) + 1, (row[j] ?? 0) + 1));
    }
    above = row;
  }
  return above[b.length] ?? 0;
}
