import { render } from "preact";
import { compiledModule } from "./engine/module.js";
import { sweepTemporaryFiles } from "./engine/temporary_files.js";
import { prepareWorkers } from "./engine/workers.js";
import { App } from "./shell/app.js";
import { pickedFiles } from "./state/dropped_files.js";
import { warmUp } from "./state/examples.js";
import { applyTheme } from "./state/theme.js";
import { workOffline } from "./state/updates.js";
import { addFiles } from "./state/workspace.js";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/welcome.css";
import "./styles/views.css";
import "./styles/tables.css";
import "./styles/panels.css";

prepareWorkers();
applyTheme();
render(<App />, document.getElementById("app") ?? document.body);

// Files that the desktop opens with the installed app.
window.launchQueue?.setConsumer(async ({ files }) => {
  addFiles(pickedFiles(await Promise.all(files.map((handle) => handle.getFile()))));
});

// After the module, so that the service worker finds it in the browser's cache.
compiledModule().then(workOffline, workOffline);
// Whatever fails here fails again, and is reported, when the user needs it.
warmUp().catch(() => {});
void sweepTemporaryFiles();
