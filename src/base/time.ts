import { DateTime, FixedOffsetZone, IANAZone, type Zone } from "luxon";

// A fixed locale keeps luxon from asking the host for its own, which is slow and would vary.
const locale = "en-US";

function zoneOf(name: string): Zone {
  return name === "UTC" ? FixedOffsetZone.utcInstance : IANAZone.create(name);
}

/** Accepts only named zones, since the engine and luxon read `+01:00` and `EST` differently. */
export function isZone(name: string): boolean {
  return name === "UTC" || (/^[A-Za-z]+\/./.test(name) && IANAZone.isValidZone(name));
}

/** An ISO date or time; without an offset it is read in `zone`. */
export function timeOf(iso: string, zone = "UTC"): DateTime {
  return DateTime.fromISO(iso, { zone: zoneOf(zone), locale });
}

export function isDate(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && timeOf(text).isValid;
}

export function dateAt(instant: Date, zone: string): string {
  return DateTime.fromMillis(instant.getTime(), { zone: zoneOf(zone), locale }).toISODate() as string;
}

export function addDays(date: string, days: number): string {
  return new Date(Date.parse(date) + days * 86_400_000).toISOString().slice(0, 10);
}

/** ISO 8601 in UTC, with no fraction where there is none. */
export function instantText(instant: Date): string {
  return instant.toISOString().replace(".000Z", "Z");
}

/** The default of --wait: how long a command waits for a lock, or for a file that is being written. */
export const DEFAULT_WAIT_SECONDS = 60;
