import { distance } from "fastest-levenshtein";

export function number(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** `1 row`, `1,200 rows`. */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${number(amount)} ${amount === 1 ? noun : plural}`;
}

/** Formats `a, b and c`. A long list is shortened, so that the message stays readable. */
export function list(items: readonly string[], conjunction = "and", most = 12): string {
  const shown = items.length > most ? [...items.slice(0, most), `${number(items.length - most)} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} ${conjunction} ${shown.at(-1)}`;
}

/** The candidate that `word` is most likely a typo of. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let least = Math.max(2, Math.floor(word.length / 3)) + 1;
  for (const candidate of candidates) {
    const edits = distance(word.toLowerCase(), candidate.toLowerCase());
    if (edits < least && edits < Math.max(word.length, candidate.length)) [best, least] = [candidate, edits];
  }
  return best;
}

/** The remedy for a name that is not among `candidates`. */
export function suggest(word: string, candidates: readonly string[], noneLeft = "There is none."): string {
  const match = nearest(word, candidates);
  if (match) return `Did you mean ${match}?`;
  return candidates.length ? `Choose from ${list(candidates, "or", 24)}.` : noneLeft;
}

/** Names in SQL ignore case, so names are compared in this form. */
export function foldName(name: string): string {
  return name.normalize("NFC").toLowerCase();
}

export function findNamed<T extends { name: string }>(items: readonly T[], name: string): T | undefined {
  const folded = foldName(name);
  return items.find((item) => item.name === name) ?? items.find((item) => foldName(item.name) === folded);
}

export function byName<T extends { name: string }>(items: readonly T[]): Map<string, T> {
  return new Map(items.map((item) => [foldName(item.name), item]));
}

/** An argument of a command that a message suggests, quoted if a shell would change it. */
export function shellWord(text: string): string {
  return /^[\w.:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** Such as `orders@v000003`, or `orders@v000003 of prod` for another environment's. */
export function releaseName(read: { product: string; release?: string; environment?: string }): string {
  return `${read.product}@${read.release}${read.environment ? ` of ${read.environment}` : ""}`;
}

/** For lists of keywords that are written as text. */
export function wordSet(text: string): Set<string> {
  return new Set(text.trim().split(/\s+/));
}
