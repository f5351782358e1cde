// Splits the text of a nested type. Contracts and the engine use other brackets, but quote names in the same way.

/** Splits at each comma that is outside brackets and quotes. */
export function splitParts(text: string): string[] {
  const parts: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of text.matchAll(/"[^"]*"|'[^']*'|[(<>),]/g)) {
    if (token === "(" || token === "<") depth++;
    else if (token === ")" || token === ">") depth--;
    else if (token === "," && !depth) {
      parts.push(text.slice(start, index).trim());
      start = index + 1;
    }
  }
  return [...parts, text.slice(start).trim()];
}

/** The name that a struct's field begins with, and the text after it. */
export function splitName(field: string): [name: string, rest: string] {
  const [written = "", quoted, plain = ""] = /^"((?:[^"]|"")*)"|^([^\s:"'(<>),]+)/.exec(field) ?? [];
  return [quoted?.replaceAll('""', '"') ?? plain, field.slice(written.length).trim()];
}
