import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import type { Estimate } from "../core/statistics.js";
import { Html } from "./html.js";

export interface Series {
  readonly name: string;
  readonly points: readonly (Estimate & { readonly x: number })[];
  /** Drawn dashed. */
  readonly fitted?: readonly { readonly x: number; readonly value: number }[];
}

export interface Chart {
  readonly description: string;
  readonly xLabel: string;
  readonly yLabel: string;
  readonly series: readonly Series[];
  /** The foot of the y axis. */
  readonly lowest: number;
}

/** Okabe and Ito's, which colour-blind readers can tell apart. Each series has its own shape as well. */
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"];
const SHAPES = ["circle", "square", "triangle", "diamond"] as const;

/** Scores up to 1 with their intervals, as an SVG that also stands alone. */
export function lineChart({ description, xLabel, yLabel, series, lowest }: Chart): Html {
  const marks = series.flatMap(({ name, points, fitted = [] }, i) => {
    const [colour, symbol] = [COLOURS[i], SHAPES[i]];
    const shown = points.filter(({ value }) => value >= lowest);
    const key = { frameAnchor: "bottom-right", dy: -18 * (series.length - i) } as const;
    return [
      Plot.ruleX(shown, { x: "x", y1: "low", y2: "high", stroke: colour, clip: true }),
      Plot.line(shown, { x: "x", y: "value", stroke: colour }),
      Plot.line(fitted, { x: "x", y: "value", stroke: colour, strokeDasharray: "3 4", strokeWidth: 1, clip: true }),
      Plot.dot(shown, { x: "x", y: "value", fill: colour, symbol, r: 4 }),
      Plot.dot([name], { ...key, dx: -10, fill: colour, symbol, r: 4 }),
      Plot.text([name], { ...key, dx: -22, lineAnchor: "middle" }),
    ];
  });
  const svg: { outerHTML: string } = Plot.plot({
    document: parseHTML("<html></html>").document,
    ariaLabel: description,
    width: 720,
    height: 380,
    marginLeft: 50,
    marginTop: 30,
    marginBottom: 42,
    style: { background: "#fff", color: "#1b1f24", fontSize: "13px" },
    x: { label: xLabel, zero: true, inset: 10, tickFormat: "~f", labelAnchor: "center", labelArrow: false },
    y: { label: yLabel, domain: [lowest, 1], grid: true, labelArrow: false },
    marks,
  });
  return new Html(svg.outerHTML.replace("<svg ", '<svg xmlns="http://www.w3.org/2000/svg" role="img" '));
}
