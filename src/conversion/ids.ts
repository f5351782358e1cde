import { withoutAccents } from "../base/accents.js";
import { foldName } from "../base/words.js";

/** `name`, or the first of `name_2`, `name_3` and so on that is free. */
export function freeName(name: string, taken: readonly unknown[]): string {
  const folded = new Set(taken.map((other) => foldName(String(other))));
  let free = name;
  for (let suffix = 2; folded.has(foldName(free)); suffix++) free = `${name}_${suffix}`;
  return free;
}

export function idOf(name: string): string {
  if (/^[A-Za-z]\w{0,99}$/.test(name)) return name;
  const words = withoutAccents(name).match(/\w+/g) ?? [];
  return [...(/^[A-Za-z]/.test(words[0] ?? "") ? [] : ["table"]), ...words].join("_").slice(0, 90);
}
