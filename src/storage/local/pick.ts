// Chooses one file among those that were sent for the same delivery.
import type { Match } from "./glob.js";

/** Numbers are compared by value, and the extension last: `a.csv` comes before `a-9.csv`, and that before `a-10.csv`. */
function nameKey(path: string): string {
  return path.replace(/(?=(\.[a-z]\w*)+$)/i, "\0").replace(/\d+/g, (digits) => digits.padStart(32, "0"));
}

/** Sorts the files so that the one to read is the last. Files of the same age are sorted by name. */
export function inPickOrder(found: readonly Match[], pick: "last" | "newest"): Match[] {
  const keyed = found.map((match) => ({
    match,
    name: nameKey(match[0]),
    time: pick === "newest" ? match[1].mtimeNs : 0n,
  }));
  keyed.sort((a, b) => Number(a.time - b.time) || Number(a.name > b.name) - Number(a.name < b.name));
  return keyed.map(({ match }) => match);
}
