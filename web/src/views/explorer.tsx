// The views of an analysis, with their toolbar and their keys.
import { useLayoutEffect, useState } from "preact/hooks";
import type { Outline } from "../../../worker/browser/view_types.js";
import type { Viewport } from "../chart/viewport.js";
import { isShortcut } from "../lib/keys.js";
import { useStore } from "../lib/store.js";
import { IconButton } from "../shell/icon.js";
import { FloatingProgress } from "../shell/progress.js";
import { Tabs } from "../shell/tabs.js";
import { detail } from "../state/detail.js";
import { VIEWS, type ViewName } from "../state/link.js";
import { flameViewport, selection, selectRange, timeViewport } from "../state/selection.js";
import { settings } from "../state/settings.js";
import { type Analysis, workspace } from "../state/workspace.js";
import { saveFlameSvg } from "./flame_svg.js";
import { FlameView } from "./flame_view.js";
import { FunctionsView } from "./functions_view.js";
import { HotCodeView } from "./hot_code_view.js";
import { useScene, type ViewProps } from "./scene.js";
import { StatusBar } from "./status_bar.js";
import { TimelineTools, TimelineView } from "./timeline_view.js";
import { MeasureChoice, SearchBox, ThreadChoice } from "./toolbar.js";
import { Tooltip } from "./tooltip.js";

const TITLES: Record<ViewName, string> = {
  flame: "Flame graph",
  timeline: "Timeline",
  functions: "Functions",
  "hot-code": "Hot code",
};
const VIEWPORTS: Partial<Record<ViewName, Viewport>> = {
  flame: flameViewport,
  timeline: timeViewport,
};

export function viewsOf({ threads, tracks, hasBranches }: Outline): ViewName[] {
  const hasStacks = threads.length > 0;
  const has = {
    flame: hasStacks,
    timeline: tracks.length > 0,
    functions: hasStacks,
    "hot-code": hasBranches,
  };
  return VIEWS.filter((view) => has[view]);
}

/** Undoes one thing, the most passing first. */
function stepBack(view: ViewName): void {
  const { search, picked, focus, range } = selection.state;
  const viewport = VIEWPORTS[view];
  if (search) selection.set({ search: "" });
  else if (viewport && !viewport.isWhole) viewport.glideTo({ begin: 0, end: viewport.extent });
  else if (picked) selection.set({ picked: null });
  else if (focus) selection.set({ focus: null });
  else if (range) void selectRange(null);
}

function useKeys(view: ViewName, views: readonly ViewName[]): void {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      if (!isShortcut(event)) return;
      const wanted = VIEWS[Number(event.key) - 1];
      if (wanted && views.includes(wanted)) settings.set({ view: wanted });
      if (event.key === "Escape") stepBack(view);
      if (event.key === "i" && view === "flame")
        settings.set({ inverted: !settings.state.inverted });
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
}

function FlameTools(props: ViewProps) {
  const { inverted } = useStore(settings);
  return (
    <>
      <button
        type="button"
        aria-pressed={inverted}
        title="Start from where the weight is, with callers below (I)"
        onClick={() => settings.set({ inverted: !inverted })}
      >
        Inverted
      </button>
      <IconButton icon="image" label="Save as SVG" onClick={() => saveFlameSvg(props)} />
    </>
  );
}

export function Explorer({ analysis }: { analysis: Analysis }) {
  const { narrowing } = useStore(selection);
  const { reading } = useStore(detail);
  const [byPasses, setByPasses] = useState(false);
  const views = viewsOf(analysis.outline);
  const wanted = useStore(settings).view;
  const view = views.includes(wanted) ? wanted : (views[0] ?? "flame");
  const props = useScene(analysis, view);
  useKeys(view, views);

  const activity = workspace.state.loading ?? narrowing ?? reading;
  const isEmpty = props.totals.total === 0 && (view === "flame" || view === "functions");
  return (
    <>
      <div class="toolbar">
        <Tabs
          label="Views"
          panel="view"
          tabs={views.map((id) => ({ id, title: TITLES[id] }))}
          current={view}
          onChange={(id) => settings.set({ view: id })}
        />
        <div class="tools">
          {view === "hot-code" ? (
            <button
              type="button"
              aria-pressed={byPasses}
              title="Rank by how often code was entered, not by instructions"
              onClick={() => setByPasses(!byPasses)}
            >
              By passes
            </button>
          ) : (
            <>
              <ThreadChoice scene={props.scene} />
              <MeasureChoice scene={props.scene} />
            </>
          )}
          {view === "flame" && <FlameTools {...props} />}
          {view === "timeline" && <TimelineTools {...props} />}
          <SearchBox {...props} />
        </div>
      </div>
      <div
        id="view"
        class={narrowing && view !== "timeline" ? "view outdated" : "view"}
        role="tabpanel"
        aria-label={`${TITLES[view]} view`}
      >
        {view === "flame" && <FlameView {...props} />}
        {view === "timeline" && <TimelineView {...props} />}
        {view === "functions" && <FunctionsView {...props} />}
        {view === "hot-code" && <HotCodeView {...props} byPasses={byPasses} />}
        {isEmpty && <p class="nothing">This selection has nothing of this measure.</p>}
      </div>
      {activity && <FloatingProgress activity={activity} />}
      <StatusBar {...props} />
      <Tooltip {...props} />
    </>
  );
}
