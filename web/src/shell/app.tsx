import { useLayoutEffect } from "preact/hooks";
import type { Diagnostic, Report } from "../../../worker/types.js";
import { printable } from "../lib/format.js";
import { useStore } from "../lib/store.js";
import { Sidebar } from "../panels/sidebar.js";
import { dismiss, notices } from "../state/notices.js";
import { chosenRecordings, reload, titleOf, workspace } from "../state/workspace.js";
import { Explorer, viewsOf } from "../views/explorer.js";
import { Header } from "./header.js";
import { IconButton } from "./icon.js";
import { Message } from "./message.js";
import { DropCatcher } from "./pickers.js";
import { Progress } from "./progress.js";
import { Welcome } from "./welcome.js";

const STALE = { message: "what is shown lacks your latest files or options", remedy: "" };
const CANCELLED = { message: "the recording was not read to its end", remedy: "" };
const NO_STACKS = {
  message: "there are no stacks to show",
  remedy: "The summary says what the recording holds, and the export panel what it converts to.",
};

/** Why the command would have written nothing, such as that ETM has none of its binaries. */
function emptinessOf(report: Report | undefined): Diagnostic | undefined {
  return report?.diagnostics.find(({ id }) => id === "empty");
}

function ReadAgain() {
  return (
    <button type="button" onClick={reload}>
      Read again
    </button>
  );
}

function Notices() {
  const { list } = useStore(notices);
  const { isStale, analysis, loading, report } = useStore(workspace);
  const lack = analysis && viewsOf(analysis.outline).length > 0 && emptinessOf(report);
  return (
    <section class="notices" aria-label="Notices">
      {list.map((notice) => (
        <Message key={notice.message} notice={notice} tone="error">
          <IconButton icon="close" label="Dismiss" onClick={() => dismiss(notice)} />
        </Message>
      ))}
      {lack && <Message notice={lack} tone="warning" />}
      {isStale && analysis && !loading && (
        <Message notice={STALE} tone="warning">
          <ReadAgain />
        </Message>
      )}
    </section>
  );
}

/** In place of the views, while there are none. */
function Placeholder() {
  const { analysis, problem, loading, report } = useStore(workspace);
  if (loading) return <Progress activity={loading} />;
  if (analysis) return <Message notice={emptinessOf(report) ?? NO_STACKS} tone="warning" />;
  const isLasting = problem && ["input", "empty", "usage"].includes(problem.kind);
  return (
    <Message notice={problem ?? CANCELLED} tone={problem ? "error" : "note"}>
      {!isLasting && <ReadAgain />}
    </Message>
  );
}

function Workbench() {
  const { analysis } = useStore(workspace);
  return (
    <div class="workbench">
      <main>
        {analysis && viewsOf(analysis.outline).length > 0 ? (
          <Explorer analysis={analysis} />
        ) : (
          <div class="placeholder">
            <Placeholder />
          </div>
        )}
      </main>
      <Sidebar />
    </div>
  );
}

export function App() {
  const { chosen } = useStore(workspace);
  useLayoutEffect(() => {
    const subject = chosen.length > 0 ? `${printable(titleOf(chosenRecordings()))} – ` : "";
    document.title = `${subject}Tracemill`;
  }, [chosen]);
  return (
    <>
      <Header />
      <Notices />
      {chosen.length > 0 ? <Workbench /> : <Welcome />}
      <DropCatcher />
    </>
  );
}
