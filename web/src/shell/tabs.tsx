interface TabsProps<Id> {
  label: string;
  /** The id of the element that shows the current tab. */
  panel: string;
  tabs: readonly { id: Id; title: string; badge?: number; isAlarming?: boolean }[];
  current: Id;
  onChange(id: Id): void;
}

export function Tabs<Id extends string>({ label, panel, tabs, current, onChange }: TabsProps<Id>) {
  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLElement }) => {
    const step = { ArrowRight: 1, ArrowLeft: tabs.length - 1 }[event.key];
    if (!step) return;
    const index = (tabs.findIndex(({ id }) => id === current) + step) % tabs.length;
    const button = event.currentTarget.querySelectorAll("button")[index];
    button?.focus();
    button?.click();
  };
  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={onKeyDown}>
      {tabs.map(({ id, title, badge, isAlarming }) => (
        <button
          key={id}
          type="button"
          role="tab"
          aria-selected={id === current}
          aria-controls={panel}
          tabIndex={id === current ? 0 : -1}
          onClick={() => onChange(id)}
        >
          {title}
          {badge ? <span class={isAlarming ? "badge alarming" : "badge"}>{badge}</span> : null}
        </button>
      ))}
    </div>
  );
}
