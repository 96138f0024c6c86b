import { formatBytes, printable } from "../lib/format.js";
import { useStore } from "../lib/store.js";
import { Icon } from "../shell/icon.js";
import { Message } from "../shell/message.js";
import { Progress } from "../shell/progress.js";
import { exporting, type Outcome, openIn, saveAgain } from "../state/exports.js";
import { workspace } from "../state/workspace.js";
import { Diagnostics } from "./summary_panel.js";

function Result({ outcome }: { outcome: Outcome }) {
  const { name, deed, size = 0, blob, problem, heldBackFrom } = outcome;
  const known = new Set(workspace.state.report?.diagnostics.map(({ message }) => message));
  const news = outcome.diagnostics.filter(({ message }) => !known.has(message));
  return (
    <>
      {problem ? (
        <Message notice={problem} tone="error" />
      ) : (
        <p class="ready">
          <Icon name="check" /> {deed} {printable(name)}, {formatBytes(size)}
        </p>
      )}
      {blob && (
        <p class="row">
          <button type="button" class="link" onClick={() => saveAgain(blob, name)}>
            {deed === "Saved" ? "Save it again" : "Download it"}
          </button>
          {heldBackFrom && (
            <button type="button" class="link" onClick={() => openIn(heldBackFrom, outcome)}>
              Open it anyway
            </button>
          )}
        </p>
      )}
      {news.length > 0 && <Diagnostics list={news} />}
    </>
  );
}

/** The export that is running, and what became of the last. */
export function Outcomes() {
  const { running, outcomes } = useStore(exporting);
  return (
    <div class="outcomes">
      <div aria-live="polite">
        {outcomes.map((outcome, index) => (
          <Result key={index} outcome={outcome} />
        ))}
      </div>
      {running && <Progress activity={running} />}
    </div>
  );
}
