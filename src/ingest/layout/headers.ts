// Matches a file's headers to the names in the specs.
import { LIMITS } from "../../base/limits.js";
import { foldName, number } from "../../base/words.js";
import { RESERVED_PREFIX } from "../../spec/names.js";
import { UnreadableFile, type WantedColumn } from "./scan.js";

function cleanHeader(header: string): string {
  return header
    .normalize("NFC")
    .replace(/[\s\p{Cc}\u200b]+/gu, " ")
    .trim();
}

/** `Policy ID` and `PolicyID` are `policy_id`; `Body Mass (g)` is `body_mass_g`. */
export function snakeCase(header: string): string {
  const spaced = cleanHeader(header).replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  return foldName(spaced)
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, "_")
    .replace(/^_|_$/g, "");
}

/** Two headers with the same key are duplicates. */
function headerKey(header: string): string {
  return foldName(cleanHeader(header)).replace(/[ _]+/g, " ");
}

/** The ways to compare names, from the strictest to the loosest. */
const COMPARISONS = [headerKey, (header: string): string => snakeCase(header).replaceAll("_", "") || headerKey(header)];

/** For each wanted column that is found, the positions of the headers that match it equally well. */
export function findColumns(headers: readonly string[], wanted: readonly WantedColumn[]): Map<WantedColumn, number[]> {
  const found = new Map<WantedColumn, number[]>();
  const taken = new Set<number>();
  const claim = (column: WantedColumn, positions: number[]): void => {
    if (positions.length) found.set(column, positions);
    for (const position of positions) taken.add(position);
  };
  for (const column of wanted)
    if (typeof column.header === "number" && column.header <= headers.length) claim(column, [column.header - 1]);
  // Required names are matched first, so that a name that is only mentioned in a recipe cannot take their column.
  for (const required of [true, false]) {
    for (const keyOf of COMPARISONS) {
      const unmatched = wanted.filter(
        (column) =>
          column.required === required && !column.from && !found.has(column) && typeof column.header !== "number",
      );
      if (!unmatched.length) break;
      const positions = new Map<string, number[]>();
      for (const [position, header] of headers.entries()) {
        const key = keyOf(header);
        if (key) positions.set(key, [...(positions.get(key) ?? []), position]);
      }
      for (const column of unmatched) {
        claim(
          column,
          (positions.get(keyOf(String(column.header ?? column.name))) ?? []).filter((position) => !taken.has(position)),
        );
      }
    }
  }
  return found;
}

export function checkWidth(columns: number, row?: number): void {
  if (columns <= LIMITS.columns) return;
  const message = `has ${number(columns)} columns, and the limit is ${number(LIMITS.columns)}`;
  throw new UnreadableFile(message, "Check its separator and line ends, or split it.", row);
}

export interface NamedColumn {
  name: string;
  /** The specs refer to the column by this name. */
  isWanted: boolean;
  hasHeader: boolean;
}

/** Names each of the file's columns. With `ignoresExtra`, only the wanted columns will be read. */
export function nameColumns(
  headers: readonly string[],
  wanted: readonly WantedColumn[],
  ignoresExtra: boolean,
  row?: number,
): NamedColumn[] {
  checkWidth(headers.length, row);
  const repeated = (positions: number[]): UnreadableFile =>
    new UnreadableFile(
      `has the same name over columns ${positions.map((position) => position + 1).join(" and ")}`,
      "Rename one of them, or pick each by its position with header under the input's columns.",
      row,
    );
  const names = new Map<number, string>();
  for (const [{ name }, positions] of findColumns(headers, wanted)) {
    if (positions.length > 1) throw repeated(positions);
    names.set(positions[0] ?? 0, name);
  }
  const used = new Set(
    [...names.values(), ...wanted.flatMap(({ name, header, from }) => (header === undefined && !from ? [] : name))].map(
      foldName,
    ),
  );
  const byPosition = new Set(wanted.flatMap(({ header }) => (typeof header === "number" ? header - 1 : [])));
  const seen = new Map<string, number>();
  const snakes = headers.map(snakeCase);
  return headers.map((header, position) => {
    const key = headerKey(header);
    const duplicate = seen.get(key);
    if (key && !byPosition.has(position) && !ignoresExtra) {
      if (duplicate !== undefined) throw repeated([duplicate, position]);
      seen.set(key, position);
    }
    const known = names.get(position);
    if (known) return { name: known, isWanted: true, hasHeader: true };
    // `Price $` and `Price %` keep their own spellings, since one name cannot tell them apart.
    const snake = snakes[position] ?? "";
    let name = (snakes.indexOf(snake) === snakes.lastIndexOf(snake) && snake) || cleanHeader(header);
    if (!name || foldName(name).startsWith(RESERVED_PREFIX)) name = `column_${position + 1}`;
    while (used.has(foldName(name))) name = `${name}_${position + 1}`;
    used.add(foldName(name));
    return { name, isWanted: false, hasHeader: Boolean(key) };
  });
}
