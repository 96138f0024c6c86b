// In a worker, Tracemill reads a File in parts, and the page stays responsive.
import { convert } from "tracemill";

self.onmessage = async ({ data: file }) => {
  try {
    const { bytes, summaries } = await convert({
      inputs: [file],
      format: "pprof",
      onProgress: ({ bytesRead, bytesTotal }) =>
        self.postMessage({ text: `${bytesRead} of ${bytesTotal} bytes` }),
    });
    self.postMessage({ text: summaries[0].format, profile: new Blob([bytes]) });
  } catch (error) {
    self.postMessage({ text: `${error.message}. ${error.remedy ?? ""}` });
  }
};
