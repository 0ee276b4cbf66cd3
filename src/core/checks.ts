import { UsageError } from "./errors.js";

export function checkWhole(value: number | undefined, name: string, least: number, most: number): void {
  if (value !== undefined && !(Number.isInteger(value) && value >= least && value <= most))
    throw new UsageError(`${name} must be a whole number from ${least} to ${most.toLocaleString("en")}.`);
}

export function checkShare(value: number | undefined, name: string): void {
  if (value !== undefined && !(value > 0 && value <= 1))
    throw new UsageError(`${name} must be above 0 and at most 1, such as 0.98.`);
}

export function checkSeed(seed: number | undefined): void {
  checkWhole(seed, "The seed", 0, 2 ** 31 - 1);
}

export function checkChoice<T>(value: T | undefined, name: string, choices: readonly T[]): void {
  if (value !== undefined && !choices.includes(value))
    throw new UsageError(`${name} must be one of: ${choices.join(", ")}.`);
}
