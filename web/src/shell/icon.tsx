/** Strokes on a grid of 16. */
const PATHS = {
  check: "M3 8.5l3.2 3.2L13 4.8",
  close: "M4 4l8 8M12 4l-8 8",
  copy: "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
  down: "M4 6l4 4 4-4",
  download: "M8 2.5v8M4.7 7.4L8 10.7l3.3-3.3M3 13.5h10",
  external: "M9.5 2.5h4v4M13.5 2.5L7.5 8.5M12 9.5v4H2.5V4h4",
  file: "M3.5 1.5h6l3 3v10h-9zM8 6.5v5M5.5 9h5",
  fold: "M2.5 8h11M5.5 2.5L8 5l2.5-2.5M5.5 13.5L8 11l2.5 2.5",
  folder: "M1.5 3.5h4.5l1.5 1.7h7v7.8h-13z",
  help: "M8 1.5a6.5 6.5 0 100 13 6.5 6.5 0 000-13M6.2 6.3A1.8 1.8 0 118 8.2v.9M8 11.3v.1",
  image: "M2 3h12v10H2zM2 11l3.5-3.5 3 3 2-2L14 12M10.5 5.8v.1",
  info: "M8 1.5a6.5 6.5 0 100 13 6.5 6.5 0 000-13M8 7.5V11M8 5v.1",
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 015 0v2",
  moon: "M13.5 9.6A6 6 0 016.4 2.5a6 6 0 107.1 7.1",
  panel: "M2 3h12v10H2zM10 3v10",
  search: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9M10.3 10.3L14 14",
  sun: "M8 5.2a2.8 2.8 0 100 5.6 2.8 2.8 0 000-5.6M8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7",
  unfold: "M2.5 8h11M5.5 4.5L8 2l2.5 2.5M5.5 11.5L8 14l2.5-2.5",
  up: "M4 10l4-4 4 4",
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
};

type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface IconButtonProps {
  icon: IconName;
  label: string;
  /** For a button that shows and hides something. */
  isExpanded?: boolean;
  onClick(): void;
}

export function IconButton({ icon, label, isExpanded, onClick }: IconButtonProps) {
  return (
    <button
      type="button"
      class="icon-button"
      aria-label={label}
      aria-expanded={isExpanded}
      title={label}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}
