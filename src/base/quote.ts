// The only place where names, text and paths become SQL.

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function literal(text: string): string {
  const quoted = `'${text.replaceAll("'", "''")}'`;
  // A raw NUL would end the statement when it is passed to the engine.
  return text.includes("\0") ? `(${quoted.replaceAll("\0", "' || chr(0) || '")})` : quoted;
}

export function literalList(texts: readonly string[]): string {
  return `[${texts.map(literal).join(", ")}]`;
}

/** The engine reads every path as a glob. This returns a glob that matches only `path`. */
export function escapeGlob(path: string): string {
  return path.replace(/[*?[]/g, "[$&]");
}

export function readPath(path: string): string {
  return literal(escapeGlob(path));
}

/** A regular expression, in JavaScript or SQL, that matches exactly `text`. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Strings, quoted names and comments, in which `$business_date` is only text. */
const DATE_OR_TEXT = /'[^']*'|"[^"]*"|--.*|\/\*[\s\S]*?\*\/|\$(\w*)\$[\s\S]*?\$\1\$|\$business_date\b/gi;

/** Replaces `$business_date` with a literal, for a database that has no such variable. */
export function withBusinessDate(sql: string, date: string): string {
  return sql.replace(DATE_OR_TEXT, (found) =>
    /^\$business_date$/i.test(found) ? `cast(${literal(date)} as date)` : found,
  );
}
