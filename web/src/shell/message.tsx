import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { printable, sentence } from "../lib/format.js";
import type { Notice } from "../state/notices.js";
import { Icon, IconButton } from "./icon.js";

const COPIED_MS = 1500;

/** What is to be typed: options, and what the core sets between backquotes. */
function withCode(text: string) {
  return printable(text)
    .replace(/`[^`]*`|(?<=\s)--\w[\w-]*/g, (found) =>
      found.startsWith("`") ? found : `\`${found}\``,
    )
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 1 ? <code key={part}>{part}</code> : part));
}

interface MessageProps {
  notice: Notice;
  tone: "note" | "warning" | "error";
  children?: ComponentChildren;
}

/** What happened, and what to do about it. */
export function Message({ notice, tone, children }: MessageProps) {
  return (
    <div class={`message ${tone}`} role={tone === "error" ? "alert" : undefined}>
      <Icon name={tone === "note" ? "info" : "warning"} />
      <div>
        <p>{withCode(sentence(notice.message))}</p>
        {notice.remedy && <p class="soft">{withCode(notice.remedy)}</p>}
      </div>
      {children}
    </div>
  );
}

export function CommandLine({ line }: { line: string }) {
  const code = useRef<HTMLElement>(null);
  const [isCopied, setCopied] = useState(false);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(line);
      setCopied(true);
      setTimeout(() => setCopied(false), COPIED_MS);
    } catch {
      // A page that came by plain HTTP has no clipboard: select the line for Ctrl+C.
      if (code.current) getSelection()?.selectAllChildren(code.current);
    }
  };
  return (
    <div class="command">
      <code ref={code}>{line}</code>
      <IconButton
        icon={isCopied ? "check" : "copy"}
        label={isCopied ? "Copied" : "Copy the command"}
        onClick={copy}
      />
    </div>
  );
}
