// Charts as SVG that also stands alone.
import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import type { Estimate } from "../core/statistics.js";
import { Html, html } from "./html.js";

interface Point extends Partial<Estimate> {
  readonly x: number;
  readonly value: number;
}

export interface Series {
  readonly name: string;
  readonly points: readonly Point[];
  /** Drawn dashed. */
  readonly fitted?: readonly Point[];
}

export interface Chart {
  readonly description: string;
  readonly xLabel: string;
  readonly yLabel: string;
  readonly series: readonly Series[];
  readonly x?: Plot.ScaleOptions;
  readonly y?: Plot.ScaleOptions;
  /** A grey line for what chance would give. */
  readonly chance?: readonly Point[];
  readonly width?: number;
}

/** Okabe and Ito's, which colour-blind readers can tell apart. Each series has its own shape as well. */
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#1b1f24", "#e69f00", "#56b4e9"];
const SHAPES = ["circle", "square", "triangle", "diamond", "star", "cross", "wye"] as const;
const GREY = "#8b949e";
const WIDTH = 760;
const LINE = 20;
const LETTER = 7;
const LONGEST_NAME = 36;

const styleOf = (i: number): { fill: string; symbol: (typeof SHAPES)[number]; r: number } => ({
  fill: COLOURS[i % COLOURS.length],
  symbol: SHAPES[i % SHAPES.length],
  r: 4,
});
const short = (name: string): string => (name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name);
const marginFor = (names: readonly string[]): number =>
  34 + LETTER * Math.max(0, ...names.map((name) => short(name).length));

/** The series' names go in rows above the plot, where they hide nothing. */
function draw(
  description: string,
  names: readonly string[],
  { width = WIDTH, height = 340, marginLeft = 56, marks = [], ...rest }: Plot.PlotOptions,
): Html {
  let [dx, rows] = [0, 1];
  const places = names.map((name) => {
    if (dx > 0 && marginLeft + dx + marginFor([name]) > width) [dx, rows] = [0, rows + 1];
    dx += marginFor([name]);
    return { dx: dx - marginFor([name]), row: rows };
  });
  const marginTop = 26 + (names.length > 0 ? LINE * rows : 0);
  const key = places.flatMap(({ dx, row }, i) => {
    const at = { frameAnchor: "top-left", dy: LINE * (row - 0.5) - marginTop } as const;
    return [
      Plot.dot([0], { ...at, dx: dx + 5, ...styleOf(i) }),
      Plot.text([short(names[i])], { ...at, dx: dx + 14, lineAnchor: "middle" }),
    ];
  });
  const svg: { outerHTML: string } = Plot.plot({
    document: parseHTML("<html></html>").document,
    ariaLabel: description,
    width,
    height: height + marginTop,
    marginLeft,
    marginTop,
    marginRight: 30,
    marginBottom: 42,
    style: { background: "#fff", color: "#1b1f24", fontSize: "13px" },
    marks: [...marks, ...key],
    ...rest,
  });
  return new Html(svg.outerHTML.replace("<svg ", '<svg xmlns="http://www.w3.org/2000/svg" role="img" '));
}

const axis = (label: string): Plot.ScaleOptions => ({ label, labelAnchor: "center", labelArrow: false });

/** Bars are intervals, for points that have them. */
export function lineChart({ description, xLabel, yLabel, series, x, y, chance = [], width }: Chart): Html {
  const xy = { x: "x", y: "value", clip: true };
  const marks = series.flatMap(({ points, fitted = [] }, i) => {
    const stroke = styleOf(i).fill;
    // A dense line needs only enough shapes to be told from the others.
    const dots = points.filter((_, k) => points.length <= 12 || k % 4 === i % 4);
    return [
      Plot.ruleX(
        points.filter(({ low }) => low !== undefined),
        { x: "x", y1: "low", y2: "high", stroke, clip: true },
      ),
      Plot.line(points, { ...xy, stroke }),
      Plot.line(fitted, { ...xy, stroke, strokeDasharray: "3 4", strokeWidth: 1 }),
      Plot.dot(dots, { ...xy, clip: false, ...styleOf(i) }),
    ];
  });
  return draw(
    description,
    series.map(({ name }) => name),
    {
      width,
      marginLeft: 64,
      x: { ...axis(xLabel), inset: 10, tickFormat: "~f", ...x },
      y: { ...axis(yLabel), grid: true, ...y },
      marks: [Plot.line(chance, { ...xy, stroke: GREY, strokeDasharray: "6 4" }), ...marks],
    },
  );
}

export interface Rows {
  readonly description: string;
  readonly label: string;
  /** A value for each row, in each series. */
  readonly series: readonly { readonly name: string; readonly values: ReadonlyMap<string, Omit<Point, "x">> }[];
  readonly x?: Plot.ScaleOptions;
  readonly chance?: number;
  readonly width?: number;
  readonly height?: number;
}

/** A row for each thing, with a dot for each series. */
export function dotChart({ description, label, series, x, chance, width, height }: Rows): Html {
  const names = [...new Set(series.flatMap(({ values }) => [...values.keys()]))];
  const marks = series.flatMap(({ values }, i) => {
    const points = [...values].map(([row, value]) => ({ row, ...value }));
    const at = { y: "row", dy: (14 * (i - (series.length - 1) / 2)) / series.length };
    return [
      Plot.ruleY(
        points.filter(({ low }) => low !== undefined),
        { ...at, x1: "low", x2: "high", stroke: styleOf(i).fill },
      ),
      Plot.dot(points, { ...at, x: "value", ...styleOf(i) }),
    ];
  });
  return draw(description, series.length > 1 ? series.map(({ name }) => name) : [], {
    width,
    height: height ?? 50 + 30 * names.length,
    marginLeft: marginFor(names),
    x: { ...axis(label), grid: true, ...x },
    y: { label: null, domain: names, tickFormat: short, tickSize: 0, grid: true },
    marks: [Plot.ruleX(chance === undefined ? [] : [chance], { stroke: GREY, strokeDasharray: "6 4" }), ...marks],
  });
}

export function sideBySide(description: string, charts: readonly Html[]): Html {
  const [widths, heights] = ["width", "height"].map((side) =>
    charts.map(({ markup }) => Number(new RegExp(` ${side}="([\\d.]+)"`).exec(markup)?.[1])),
  );
  const leftOf = (i: number): number => widths.slice(0, i).reduce((sum, each) => sum + each, 0);
  const [width, height] = [leftOf(charts.length), Math.max(...heights)];
  return html`<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="${description}" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}"><rect width="100%" height="100%" fill="#fff"/>${charts.map(
    (chart, i) => html`<g transform="translate(${leftOf(i)} 0)">${chart}</g>`,
  )}</svg>`;
}
