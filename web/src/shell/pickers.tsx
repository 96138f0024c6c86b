import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { droppedFiles, pickedFiles } from "../state/dropped_files.js";
import { addFiles } from "../state/workspace.js";
import { Icon } from "./icon.js";

interface PickerProps {
  of: "file" | "folder";
  class?: string;
  children: ComponentChildren;
}

export function Picker(props: PickerProps) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" class={props.class} onClick={() => input.current?.click()}>
        <Icon name={props.of} />
        <span>{props.children}</span>
      </button>
      <input
        ref={input}
        type="file"
        hidden
        multiple
        {...(props.of === "folder" && { webkitdirectory: true })}
        onChange={({ currentTarget }) => {
          addFiles(pickedFiles(currentTarget.files ?? []));
          currentTarget.value = "";
        }}
      />
    </>
  );
}

/** Takes files that are dropped anywhere in the window. */
export function DropCatcher() {
  const [depth, setDepth] = useState(0);
  useLayoutEffect(() => {
    const listeners = new AbortController();
    const on = (
      type: "dragenter" | "dragover" | "dragleave" | "drop",
      act?: (files: DataTransfer) => void,
    ) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        act?.(event.dataTransfer);
      };
      addEventListener(type, listener, { signal: listeners.signal });
    };
    // Each element that the pointer crosses has its own enter and leave.
    on("dragenter", () => setDepth((count) => count + 1));
    on("dragleave", () => setDepth((count) => Math.max(count - 1, 0)));
    on("dragover");
    on("drop", (transfer) => {
      setDepth(0);
      void droppedFiles(transfer).then(addFiles);
    });
    return () => listeners.abort();
  }, []);
  return depth > 0 ? (
    <div class="drop-veil">Drop recordings, symbols, folders or archives</div>
  ) : null;
}
