import { catalog } from "../engine/workers.js";
import { useStore } from "../lib/store.js";
import { settings } from "../state/settings.js";
import { workspace } from "../state/workspace.js";
import { isOffered, OptionField } from "./option_field.js";

/** The options that bear on every output. Those of one format are beside its button. */
export function OptionsPanel() {
  const { report } = useStore(workspace);
  const { options } = useStore(settings);
  const specs = useStore(catalog).options.filter(
    (spec) => spec.outputs.length === 0 && isOffered(spec, report),
  );
  const clear = () => settings.set({ options: {} });
  return (
    <>
      <div class="row spread">
        <p class="soft">These apply to the views and to every export.</p>
        <button type="button" disabled={Object.keys(options).length === 0} onClick={clear}>
          Clear all
        </button>
      </div>
      {[...new Set(specs.map(({ group }) => group))].map((group) => (
        <fieldset key={group}>
          <legend class="caption">{group}</legend>
          {specs
            .filter((spec) => spec.group === group)
            .map((spec) => (
              <OptionField key={spec.name} spec={spec} />
            ))}
        </fieldset>
      ))}
    </>
  );
}
