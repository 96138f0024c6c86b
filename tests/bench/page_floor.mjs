// A site that does only what the page cannot avoid: it reads the dropped file once, and meanwhile
// gives the downloads as many bytes as the output has.

function inPage() {
  void navigator.serviceWorker.register("service-worker.js");
  const reader = new Worker("reader.js");
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    reader.postMessage(event.dataTransfer.files[0]);
    const frame = document.createElement("iframe");
    frame.src = `output${location.search}`;
    document.body.append(frame);
  });
  reader.onmessage = () => document.body.classList.add("read");
}

function inReader() {
  addEventListener("message", async ({ data: file }) => {
    self.reader = file.stream().getReader({ mode: "byob" });
    let result = { value: new Uint8Array(2 << 20) };
    while (!result.done) result = await self.reader.read(new Uint8Array(result.value.buffer));
    postMessage("read");
  });
}

function inServiceWorker() {
  const chunk = new Uint8Array(1 << 20).fill(1);
  addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
  addEventListener("fetch", (event) => {
    const { pathname, searchParams } = new URL(event.request.url);
    if (pathname !== "/output") return;
    let left = Number(searchParams.get("bytes"));
    const pull = (controller) => {
      controller.enqueue(chunk.subarray(0, left));
      left -= chunk.length;
      if (left <= 0) controller.close();
    };
    const headers = { "Content-Disposition": "attachment" };
    event.respondWith(new Response(new ReadableStream({ pull }), { headers }));
  });
}

/** Open it with `?bytes=N`. Its body gets the class `read` once it has read the input. */
export const FLOOR_FILES = {
  "index.html": `<body><script>(${inPage})()</script></body>`,
  "reader.js": `(${inReader})()`,
  "service-worker.js": `(${inServiceWorker})()`,
};
