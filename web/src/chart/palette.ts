// A module or package has a hue, and each of its functions a shade of it.
import type { FunctionInfo } from "../../../worker/browser/view_types.js";
import type { ThemeName } from "../state/theme.js";

/** In an order that keeps those of the first few modules far apart. */
const HUES = [24, 205, 140, 45, 275, 175, 345, 85, 232, 8, 310, 190];
const SHADES = 5;

type Rgb = readonly [number, number, number];

export interface Palette {
  /** By shade: 0xRRGGBB. */
  plain: number[];
  /** For boxes that stand for several. */
  muted: number[];
  /** For what a search did not find, and for what it did. */
  faded: number[];
  match: number;
  background: string;
  text: string;
  softText: string;
  line: string;
  band: string;
  accent: string;
}

function fromHsl(hue: number, saturation: number, lightness: number): Rgb {
  const reach = saturation * Math.min(lightness, 1 - lightness);
  const channel = (offset: number) => {
    const sector = (offset + hue / 30 + 12) % 12;
    return 255 * (lightness - reach * Math.max(-1, Math.min(sector - 3, 9 - sector, 1)));
  };
  return [channel(0), channel(8), channel(4)];
}

function mix(color: Rgb, other: Rgb, share: number): number {
  const channel = (index: 0 | 1 | 2) =>
    Math.round(color[index] + (other[index] - color[index]) * share);
  return (channel(0) << 16) | (channel(1) << 8) | channel(2);
}

function fills(saturation: number, lightness: number, gray: Rgb) {
  const colors = HUES.flatMap((hue) => {
    // Greens look brighter than the rest, and purples louder.
    const isGreen = hue > 60 && hue < 190;
    const calm = isGreen || hue > 250 ? 0.68 : 1;
    return Array.from({ length: SHADES }, (_, shade) => {
      const step = shade - (SHADES - 1) / 2;
      return fromHsl(
        hue + step * 3,
        saturation * calm,
        lightness + step * 0.02 - (isGreen ? 0.03 : 0),
      );
    });
  });
  return {
    plain: colors.map((color) => mix(color, gray, 0)),
    muted: colors.map((color) => mix(color, gray, 0.35)),
    faded: colors.map((color) => mix(color, gray, 0.92)),
  };
}

/** The colours other than fills are those of styles/base.css. */
export const PALETTES: Record<ThemeName, Palette> = {
  light: {
    ...fills(0.78, 0.79, [234, 236, 240]),
    match: 0xffd24a,
    background: "#ffffff",
    text: "#161b26",
    softText: "#5a6272",
    line: "#dde1e8",
    band: "#f4f5f8",
    accent: "#2158d8",
  },
  dark: {
    ...fills(0.55, 0.37, [38, 43, 54]),
    match: 0x946c00,
    background: "#14171e",
    text: "#f2f4f8",
    softText: "#a0a8b8",
    line: "#2e3441",
    band: "#1c2029",
    accent: "#7fb0ff",
  },
};

/** In the order of first sight, for as long as the page is open. */
const hueOfModule = new Map<string, number>();
const shades = new WeakMap<FunctionInfo, number>();

export function shadeOf(info: FunctionInfo): number {
  let shade = shades.get(info);
  if (shade === undefined) {
    const hue = hueOfModule.get(info.module) ?? hueOfModule.size % HUES.length;
    hueOfModule.set(info.module, hue);
    let hash = 0;
    for (const letter of info.name.slice(-40)) hash = (hash * 31 + letter.charCodeAt(0)) >>> 0;
    shade = hue * SHADES + (hash % SHADES);
    shades.set(info, shade);
  }
  return shade;
}

export function cssColor(rgb = 0): string {
  return `#${rgb.toString(16).padStart(6, "0")}`;
}
