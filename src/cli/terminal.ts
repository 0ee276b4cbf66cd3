import { counted } from "../core/words.js";
import type { Progress } from "../index.js";

export enum Exit {
  Done = 0,
  Failed = 1,
  WrongCall = 2,
}

export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const BAR_WIDTH = 24;
const REDRAW_MS = 200;
const ERASE_LINE = "\r\x1b[K";

let barIsShown = false;

export function clearProgress(): void {
  if (barIsShown) process.stderr.write(ERASE_LINE);
  barIsShown = false;
}

/** One line on standard error. A file's name may hold control characters, which must not reach a terminal. */
export function say(line: string): void {
  clearProgress();
  process.stderr.write(`${line.replace(/\p{Cc}/gu, "?")}\n`);
}

export function warn(message: string): void {
  say(`warning: ${message}`);
}

export function duration(seconds: number): string {
  if (seconds < 100) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function describeProgress({ notes, bytesRead, totalBytes }: Progress, seconds: number): string {
  const done = `${counted(notes, "note")}, ${Math.round(notes / seconds).toLocaleString("en")}/s`;
  if (!totalBytes || !bytesRead) return done;
  const share = Math.min(1, bytesRead / totalBytes);
  const bar = "█".repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
  return `${bar} ${Math.floor(100 * share)}%  ${done}, ${duration((seconds * (1 - share)) / share)} left`;
}

/** Draws progress on a terminal, once a run has lasted long enough to need it. */
export function progressBar(): (progress: Progress) => void {
  const started = performance.now();
  let drawn = started + 1000;
  return (progress) => {
    const now = performance.now();
    if (!process.stderr.isTTY || now - drawn < REDRAW_MS) return;
    drawn = now;
    barIsShown = true;
    process.stderr.write(
      ERASE_LINE + describeProgress(progress, (now - started) / 1000).slice(0, (process.stderr.columns || 80) - 1),
    );
  };
}
