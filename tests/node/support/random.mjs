/** Returns a function that gives whole numbers below its argument, the same ones for each seed. */
export function seededRandom(seed) {
  let state = BigInt(seed);
  return (limit) => {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    return Number(state >> 16n) % limit;
  };
}
