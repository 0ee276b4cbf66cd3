/** What a hospital knows of a patient. Each detail that is given is removed from that patient's notes. */
export interface Patient {
  readonly firstName?: string;
  readonly middleName?: string;
  readonly lastName?: string;
  readonly sex?: string;
  /** As YYYY-MM-DD. */
  readonly birthDate?: string;
  readonly mrn?: string;
  readonly phone?: string;
  readonly address?: string;
}

/** One spelling of a patient's id, whether a file holds it as 7, "7" or "7.0". Nothing if there is none. */
export function patientId(value: unknown): string | undefined {
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  const id = String(value).trim().normalize("NFC");
  return id === "" || isNull(id) ? undefined : id.replace(/^(-?\d+)\.0$/, "$1");
}

/** How databases, R and pandas write an empty cell. */
export function isNull(cell: string): boolean {
  return /^(?:NULL|null|N\/?A|n\/a|#N\/A|<NA>|NaN|NaT|nan|None|\\N)$/.test(cell);
}
