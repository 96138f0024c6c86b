/**
 * Runs in the page, before its scripts. After `window.mishap = {method, kind}`, the next worker to
 * get that call meets that kind of trouble in the browser's own functions.
 */
export function allowMishaps() {
  const inWorker = () => {
    const kinds = {
      hang() {
        FileReaderSync.prototype.readAsArrayBuffer = () => {
          for (;;);
        };
      },
      trap() {
        TextDecoder.prototype.decode = () => {
          throw new WebAssembly.RuntimeError("unreachable");
        };
      },
      memory() {
        WebAssembly.Memory.prototype.grow = () => {
          throw new RangeError("no memory");
        };
      },
      // The output finds no room in the storage, and its end never reaches the download.
      stall() {
        kinds.disk();
        const { postMessage } = MessagePort.prototype;
        MessagePort.prototype.postMessage = function (message, transfer) {
          if (message !== "end") postMessage.call(this, message, transfer);
        };
      },
      // As in a browser whose Blobs give no byte streams.
      plainStreams() {
        Blob.prototype.stream = () => new ReadableStream();
      },
      // As in a browser that does not notice that a file has changed.
      shortened() {
        const { slice } = Blob.prototype;
        Blob.prototype.slice = function (begin, end) {
          return slice.call(this, begin, Math.min(end ?? Infinity, 50_000));
        };
      },
      // As a private window of Firefox or Safari does.
      private() {
        navigator.storage.getDirectory = () =>
          Promise.reject(new DOMException("", "SecurityError"));
      },
      // As a private window of Chromium does when its storage is full.
      disk() {
        FileSystemSyncAccessHandle.prototype.write = () => 4294967288;
      },
      smallDisk() {
        const { write } = FileSystemSyncAccessHandle.prototype;
        FileSystemSyncAccessHandle.prototype.write = function (bytes, { at }) {
          if (at + bytes.length > 5_000_000) throw new DOMException("", "QuotaExceededError");
          return write.call(this, bytes, { at });
        };
      },
      // The recording cannot be read again.
      gone() {
        Blob.prototype.slice = () => new Blob();
      },
    };
    addEventListener("message", ({ data }) => kinds[data.mishap]?.());
  };

  const { createObjectURL } = URL;
  URL.createObjectURL = (blob) => {
    const { type } = blob;
    return createObjectURL(
      /javascript/.test(type) ? new Blob([`(${inWorker})();`, blob], { type }) : blob,
    );
  };
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (request, transfer) {
    const isDue = window.mishap && request.method === window.mishap.method;
    postMessage.call(this, isDue ? { ...request, mishap: window.mishap.kind } : request, transfer);
    if (isDue) window.mishap = undefined;
  };
}

export function planMishap({ page }, method, kind) {
  return page.evaluate((mishap) => Object.assign(window, { mishap }) && undefined, {
    method,
    kind,
  });
}

/** Waits until the planned mishap has been handed to a worker. */
export async function mishapBegun({ page }) {
  while (await page.evaluate(() => window.mishap));
}
