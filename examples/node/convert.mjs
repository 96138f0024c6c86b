// node convert.mjs RECORDING OUTPUT.pb.gz [SYMBOLS...]
import { convert, inspect, TracemillError } from "tracemill";

const [recording, output, ...symbols] = process.argv.slice(2);

try {
  const { summaries } = await inspect({ inputs: [recording], symbols });
  console.log(`${summaries[0].format}, ${summaries[0].threadCount} threads`);

  const { diagnostics } = await convert({
    inputs: [recording],
    symbols,
    format: "pprof",
    output,
    onProgress: ({ bytesRead, bytesTotal }) => console.log(`${bytesRead} of ${bytesTotal} bytes`),
    signal: AbortSignal.timeout(60_000),
  });
  for (const { message, remedy } of diagnostics) console.warn(message, remedy);
} catch (error) {
  if (!(error instanceof TracemillError)) throw error;
  console.error(error.message, error.remedy);
  process.exitCode = 1;
}
