import { plural, printable } from "../lib/format.js";
import { useStore } from "../lib/store.js";
import { config } from "../state/config.js";
import { EXAMPLES, openExample } from "../state/examples.js";
import { symbolSources } from "../state/files.js";
import { workspace } from "../state/workspace.js";
import { Icon } from "./icon.js";
import { Picker } from "./pickers.js";
import { Progress } from "./progress.js";

const MAX_NAMES = 3;

function WaitingSymbols({ names }: { names: string[] }) {
  const list =
    names.length > MAX_NAMES ? plural(names.length, "file") : printable(names.join(", "));
  return (
    <p class="ready" role="status">
      <Icon name="check" /> Symbols are ready ({list}). Now add the recording.
    </p>
  );
}

export function Welcome() {
  const { files, loading } = useStore(workspace);
  const { symbolStore } = useStore(config);
  const symbols = [...symbolSources(files).keys()];
  return (
    <main class="welcome">
      <div class="drop-target">
        <img src="icon.svg" alt="" width={56} height={56} />
        <h2>Drop a recording here</h2>
        <p class="soft">
          perf.data from simpleperf, perf or hiperf, CoreSight ETM, hitrace, ART method traces or
          pprof. Add binaries, symbol folders or archives at any time.
        </p>
        {symbols.length > 0 && <WaitingSymbols names={symbols} />}
        <div class="row">
          <Picker of="file" class="primary">
            Choose files
          </Picker>
          <Picker of="folder">Choose a folder</Picker>
        </div>
        {loading && <Progress activity={loading} />}
      </div>
      <p class="privacy">
        <Icon name="lock" /> Your files never leave this computer.
        {symbolStore && " Only build IDs go to this site, to fetch symbols."}
      </p>
      <h2 class="caption">Or open an example</h2>
      <div class="examples">
        {EXAMPLES.map((example) => (
          <button key={example.title} type="button" onClick={() => openExample(example)}>
            <strong>{example.title}</strong>
            <span class="soft">{example.about}</span>
          </button>
        ))}
      </div>
    </main>
  );
}
