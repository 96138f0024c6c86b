import { useLayoutEffect, useRef } from "preact/hooks";
import { isShortcut } from "../lib/keys.js";
import { IconButton } from "./icon.js";

const KEYS: [keys: string[], effect: string][] = [
  [["1", "2", "3", "4"], "Flame graph, timeline, functions, hot code"],
  [["Ctrl+F"], "Search"],
  [["Enter", "Shift+Enter"], "In the timeline's search: next and previous match"],
  [["W", "S"], "Zoom in and out"],
  [["A", "D"], "Move left and right"],
  [["↑", "↓"], "Scroll a chart, or move through the functions"],
  [["I"], "Invert the flame graph"],
  [["Esc"], "Clear the search, then the zoom, then the selection"],
  [["?"], "This help"],
];

const GESTURES = [
  ["Ctrl+wheel, pinch", "Zoom"],
  ["Drag", "Move"],
  ["Click", "Select a function, or fold a thread"],
  ["Double-click", "Zoom to a box"],
  ["Shift+drag", "Select a range of time, as does a drag on the ruler"],
];

export function Help() {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      if (event.key === "?" && isShortcut(event)) dialog.current?.showModal();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return (
    <>
      <IconButton icon="help" label="Help" onClick={() => dialog.current?.showModal()} />
      <dialog ref={dialog} aria-labelledby="help-title">
        <h2>
          <span id="help-title">Keys and gestures</span>
          <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
        </h2>
        <dl class="facts">
          {KEYS.map(([keys, effect]) => (
            <div key={effect}>
              <dt>
                {keys.map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </dt>
              <dd>{effect}</dd>
            </div>
          ))}
          {GESTURES.map(([gesture, effect]) => (
            <div key={gesture}>
              <dt>{gesture}</dt>
              <dd>{effect}</dd>
            </div>
          ))}
        </dl>
        <p class="soft">
          A colour stands for a binary or a package. An inlined call is in italics, with its corner
          cut. The page's address holds the view and the options, and nothing of your files.
        </p>
        <p>
          <a href="THIRD-PARTY-NOTICES.txt" target="_blank" rel="noopener">
            Licences of the libraries
          </a>
        </p>
      </dialog>
    </>
  );
}
