import { printable } from "../lib/format.js";
import { useStore } from "../lib/store.js";
import { sidebar } from "../panels/sidebar.js";
import { exporting } from "../state/exports.js";
import { type OpenRecording, recordingsIn } from "../state/files.js";
import { theme, toggleTheme } from "../state/theme.js";
import { updates } from "../state/updates.js";
import { choose, closeAll, workspace } from "../state/workspace.js";
import { CutText } from "../views/cells.js";
import { Help } from "./help.js";
import { IconButton } from "./icon.js";
import { Picker } from "./pickers.js";

const ALL = "all";
const SOME = "some";

function RecordingChoice({ recordings }: { recordings: OpenRecording[] }) {
  const { chosen } = useStore(workspace);
  const [first] = recordings;
  if (!first) return null;
  if (recordings.length === 1) return <CutText text={first.name} />;
  const merged = chosen.length === recordings.length ? ALL : SOME;
  return (
    <select
      aria-label="Recording"
      value={chosen.length > 1 ? merged : chosen[0]}
      onChange={({ currentTarget: { value } }) =>
        choose(value === ALL ? recordings.map(({ key }) => key) : [value])
      }
    >
      {recordings.map(({ key, name }) => (
        <option key={key} value={key}>
          {printable(name)}
        </option>
      ))}
      {chosen.length > 1 && merged === SOME && <option value={SOME}>{chosen.length} merged</option>}
      <option value={ALL}>All {recordings.length} merged</option>
    </select>
  );
}

function UpdateButton() {
  const { apply } = useStore(updates);
  const { loading, files } = useStore(workspace);
  const { running } = useStore(exporting);
  if (!apply || loading || running) return null;
  return (
    <button
      type="button"
      class="primary"
      title={`A new version is ready.${files.length > 0 ? " Reloading closes your files." : ""}`}
      onClick={apply}
    >
      Reload to update
    </button>
  );
}

export function Header() {
  const { files, chosen } = useStore(workspace);
  const { isOpen } = useStore(sidebar);
  const isDark = useStore(theme).name === "dark";
  return (
    <header>
      <h1>
        <img src="icon.svg" alt="" width={22} height={22} /> Tracemill
      </h1>
      <div class="open-files">
        <RecordingChoice recordings={recordingsIn(files)} />
        {files.length > 0 && <IconButton icon="close" label="Close all files" onClick={closeAll} />}
      </div>
      <UpdateButton />
      {chosen.length > 0 && (
        <>
          <Picker of="file">Add files</Picker>
          <Picker of="folder">Add a folder</Picker>
        </>
      )}
      <IconButton
        icon={isDark ? "sun" : "moon"}
        label={isDark ? "Use the light theme" : "Use the dark theme"}
        onClick={toggleTheme}
      />
      <Help />
      {chosen.length > 0 && (
        <IconButton
          icon="panel"
          label="Side panel"
          isExpanded={isOpen}
          onClick={() => sidebar.set({ isOpen: !isOpen })}
        />
      )}
    </header>
  );
}
