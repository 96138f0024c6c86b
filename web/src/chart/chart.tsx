import { useLayoutEffect, useRef } from "preact/hooks";
import { ChartDriver, type ChartModel } from "./chart_driver.js";
import { type Sheet, Surface } from "./surface.js";
import type { Viewport } from "./viewport.js";

/** Rows of boxes that pan, zoom and scroll. */
export function Chart(props: { label: string; viewport: Viewport; model: ChartModel }) {
  const scroller = useRef<HTMLElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const driver = useRef<ChartDriver | undefined>(undefined);

  useLayoutEffect(() => {
    if (!scroller.current || !content.current || !canvas.current) return;
    const elements = {
      scroller: scroller.current,
      content: content.current,
      canvas: canvas.current,
    };
    driver.current ??= new ChartDriver(elements, props.viewport, props.model);
    driver.current.setModel(props.model);
  });
  useLayoutEffect(() => () => driver.current?.close(), []);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
    <section class="chart" ref={scroller} tabIndex={0} aria-label={props.label} aria-busy="true">
      <div ref={content}>
        <canvas ref={canvas} />
      </div>
    </section>
  );
}

interface StripProps {
  class: string;
  label: string;
  viewport: Viewport;
  draw(sheet: Sheet): void;
  onPress(event: PointerEvent, canvas: HTMLElement): void;
}

/** A canvas above a chart, which is drawn again whenever the viewport moves. */
export function Strip(props: StripProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const surface = useRef<Surface | undefined>(undefined);
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    if (!canvas.current) return;
    const opened = new Surface(canvas.current, (sheet) => latest.current.draw(sheet));
    const unsubscribe = props.viewport.subscribe(() => opened.invalidate());
    surface.current = opened;
    return () => {
      unsubscribe();
      opened.close();
    };
  }, [props.viewport]);
  useLayoutEffect(() => surface.current?.invalidate());

  return (
    <div class={`strip ${props.class}`} role="img" aria-label={props.label} title={props.label}>
      <canvas ref={canvas} onPointerDown={(event) => props.onPress(event, event.currentTarget)} />
    </div>
  );
}
