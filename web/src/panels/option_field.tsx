import { useId, useLayoutEffect, useRef } from "preact/hooks";
import type { OptionSpec, Report } from "../../../worker/types.js";
import { printable } from "../lib/format.js";
import { useStore } from "../lib/store.js";
import { IconButton } from "../shell/icon.js";
import { setOption, settings } from "../state/settings.js";

/** An option that is set always shows, so that it can be cleared. */
export function isOffered(spec: OptionSpec, report: Report | undefined): boolean {
  const streams = report?.summaries.flatMap((summary) => summary.streams) ?? [];
  return spec.name in settings.state.options || spec.inputs.some((kind) => streams.includes(kind));
}

interface WordProps {
  spec: OptionSpec;
  word: string;
  helpId: string;
  onChange(word: string): void;
}

function Word({ spec, word, helpId, onChange }: WordProps) {
  const input = useRef<HTMLInputElement>(null);
  // Not by `value`: any redraw would wipe out what is being typed.
  useLayoutEffect(() => {
    if (input.current) input.current.value = word;
  }, [word]);
  const shared = {
    "aria-label": `--${spec.name}`,
    "aria-describedby": helpId,
    onChange: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  };
  if (spec.choices.length === 0) {
    const placeholder = spec.placeholder.toLowerCase();
    return <input ref={input} type="text" spellcheck={false} {...{ placeholder, ...shared }} />;
  }
  return (
    <select value={word} {...shared}>
      <option value="">{spec.kind === "words" ? "none" : "default"}</option>
      {spec.choices.map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </select>
  );
}

/** An option that takes several words has a box for each, and an empty one for the next. */
function Words({ spec, helpId }: { spec: OptionSpec; helpId: string }) {
  const value = settings.state.options[spec.name];
  const given: string[] = Array.isArray(value) ? value : [];
  const words = spec.kind === "words" || given.length === 0 ? [...given, ""] : given;
  return words.map((word, index) => (
    <Word
      // A box keeps the focus as its word changes.
      key={index}
      {...{ spec, word, helpId }}
      onChange={(next) => setOption(spec.name, words.with(index, next).filter(Boolean))}
    />
  ));
}

function FileChoice({ spec }: { spec: OptionSpec }) {
  const value = settings.state.options[spec.name];
  if (value instanceof File) {
    return (
      <span class="row">
        {printable(value.name)}
        <IconButton
          icon="close"
          label={`Clear --${spec.name}`}
          onClick={() => setOption(spec.name, false)}
        />
      </span>
    );
  }
  return (
    <input
      type="file"
      aria-label={`--${spec.name}`}
      onChange={({ currentTarget }) => setOption(spec.name, currentTarget.files?.[0])}
    />
  );
}

export function OptionField({ spec }: { spec: OptionSpec }) {
  const { options } = useStore(settings);
  const helpId = useId();
  const name = <code>--{spec.name}</code>;
  return (
    <div class="option">
      {spec.kind === "flag" ? (
        <label>
          <input
            type="checkbox"
            aria-describedby={helpId}
            checked={options[spec.name] === true}
            onChange={({ currentTarget }) => setOption(spec.name, currentTarget.checked)}
          />
          {name}
        </label>
      ) : (
        name
      )}
      <p id={helpId} class="soft">
        {spec.help}
      </p>
      {spec.kind === "file" && <FileChoice spec={spec} />}
      {spec.kind !== "file" && spec.kind !== "flag" && <Words spec={spec} helpId={helpId} />}
    </div>
  );
}
