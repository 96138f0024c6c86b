const [input, status, link] = document.querySelectorAll("input, output, a");
const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });

input.onchange = () => worker.postMessage(input.files[0]);

worker.onmessage = ({ data: { text, profile } }) => {
  status.textContent = text;
  link.hidden = !profile;
  if (profile) link.href = URL.createObjectURL(profile);
};
