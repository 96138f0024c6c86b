import { Store, useStore } from "../lib/store.js";
import { Tabs } from "../shell/tabs.js";
import { optionsFor, settings } from "../state/settings.js";
import { workspace } from "../state/workspace.js";
import { ExportPanel } from "./export_panel.js";
import { OptionsPanel } from "./options_panel.js";
import { SummaryPanel } from "./summary_panel.js";
import { isWanting, SymbolsPanel } from "./symbols_panel.js";

type Panel = "export" | "summary" | "symbols" | "options";

export const sidebar = new Store<{ isOpen: boolean; panel: Panel }>({
  isOpen: true,
  panel: "export",
});

export function Sidebar() {
  const { isOpen, panel } = useStore(sidebar);
  const { report } = useStore(workspace);
  useStore(settings);
  if (!isOpen) return null;

  const { diagnostics = [], binaries = [] } = report ?? {};
  const hasWarning = diagnostics.some(({ severity }) => severity === "warning");
  const tabs = [
    { id: "export", title: "Export" },
    { id: "summary", title: "Summary", badge: diagnostics.length, isAlarming: hasWarning },
    { id: "symbols", title: "Symbols", badge: binaries.filter(isWanting).length, isAlarming: true },
    { id: "options", title: "Options", badge: Object.keys(optionsFor()).length },
  ] as const;
  return (
    <aside aria-label="Side panel">
      <Tabs
        label="Panels"
        panel="panel"
        tabs={tabs}
        current={panel}
        onChange={(id) => sidebar.set({ panel: id })}
      />
      <div
        key={panel}
        id="panel"
        class="panel"
        role="tabpanel"
        aria-label={`${panel} panel`}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
        tabIndex={0}
      >
        {panel === "export" && (
          <ExportPanel onShowSummary={() => sidebar.set({ panel: "summary" })} />
        )}
        {panel === "summary" && <SummaryPanel />}
        {panel === "symbols" && <SymbolsPanel />}
        {panel === "options" && <OptionsPanel />}
      </div>
    </aside>
  );
}
