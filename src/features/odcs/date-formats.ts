// Converts between Java date patterns, which ODCS uses, and strftime codes.

/** `yy` is omitted: Java reads 70 as 2070, and `%y` as 1970. Of two patterns for one code, the first is exported. */
const CODES: [java: string, strftime: string][] = Object.entries({
  yyyy: "%Y",
  uuuu: "%Y",
  MMMM: "%B",
  MMM: "%b",
  MM: "%m",
  M: "%-m",
  dd: "%d",
  d: "%-d",
  DDD: "%j",
  EEEE: "%A",
  EEE: "%a",
  E: "%a",
  HH: "%H",
  H: "%-H",
  hh: "%I",
  h: "%-I",
  a: "%p",
  mm: "%M",
  ss: "%S",
  SSS: "%g",
  SSSSSS: "%f",
  SSSSSSSSS: "%n",
  XXX: "%z",
  XX: "%z",
  X: "%z",
  xxx: "%z",
  xx: "%z",
  Z: "%z",
  ZZZZZ: "%z",
  z: "%Z",
});

function joined(parts: (string | undefined)[]): string | undefined {
  return parts.includes(undefined) ? undefined : parts.join("");
}

export function strftimeOf(java: string): string | undefined {
  const parts = java.match(/'(?:[^']|'')*'|([A-Za-z])\1*|./gs) ?? [];
  return joined(
    parts.map((part) => {
      if (/^([A-Za-z[\]{}#]|'$)/.test(part)) return CODES.find(([letters]) => letters === part)?.[1];
      const text = part === "''" ? "'" : part.replace(/^'|'$/g, "").replaceAll("''", "'");
      return text.replaceAll("%", "%%");
    }),
  );
}

/** Returns a pattern only if importing it would give exactly this format again. */
export function javaFormatOf(strftime: string): string | undefined {
  const parts = strftime.match(/%-?.|[A-Za-z]+|./gs) ?? [];
  const java = joined(
    parts.map((part) => {
      if (part.startsWith("%")) return CODES.find(([, code]) => code === part)?.[0];
      return /^[A-Za-z]/.test(part) ? `'${part}'` : part;
    }),
  );
  return java && strftimeOf(java) === strftime ? java : undefined;
}
