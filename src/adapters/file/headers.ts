// Matches a file's headers to the names in the specs.
import { LIMITS } from "../../base/limits.js";
import { fold, number } from "../../base/words.js";
import { RESERVED_PREFIX } from "../../spec/names.js";
import { Unreadable, type Wanted } from "./scan.js";

function tidy(header: string): string {
  return header
    .normalize("NFC")
    .replace(/[\s\p{Cc}\u200b]+/gu, " ")
    .trim();
}

/** `Policy ID` and `PolicyID` are `policy_id`; `Body Mass (g)` is `body_mass_g`. */
export function snakeCase(header: string): string {
  const spaced = tidy(header).replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  return fold(spaced)
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, "_")
    .replace(/^_|_$/g, "");
}

/** Headers that agree in this are the same column twice. */
function spelling(header: string): string {
  return fold(tidy(header)).replace(/[ _]+/g, " ");
}

/** From the strictest way of comparing to the loosest. */
const COMPARISONS = [spelling, (header: string): string => snakeCase(header).replaceAll("_", "") || spelling(header)];

/** For each wanted name that is there, the positions of the headers that fit it equally well. */
export function findColumns(headers: readonly string[], wanted: readonly Wanted[]): Map<Wanted, number[]> {
  const found = new Map<Wanted, number[]>();
  const taken = new Set<number>();
  const claim = (column: Wanted, positions: number[]): void => {
    if (positions.length) found.set(column, positions);
    for (const position of positions) taken.add(position);
  };
  for (const column of wanted)
    if (typeof column.header === "number" && column.header <= headers.length) claim(column, [column.header - 1]);
  // Required names choose first, so that a mere mention in a recipe takes no column from them.
  for (const required of [true, false]) {
    for (const keyOf of COMPARISONS) {
      const open = wanted.filter(
        (column) => column.required === required && !found.has(column) && typeof column.header !== "number",
      );
      if (!open.length) break;
      const positions = new Map<string, number[]>();
      for (const [position, header] of headers.entries()) {
        const key = keyOf(header);
        if (key) positions.set(key, [...(positions.get(key) ?? []), position]);
      }
      for (const column of open) {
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
  throw new Unreadable(message, "Check its separator and line ends, or split it.", row);
}

export interface NamedColumn {
  name: string;
  /** The specs know it by this name. */
  isWanted: boolean;
  hasHeader: boolean;
}

/** A name for each of the file's columns. `ignoresExtra`: only the wanted ones will be read. */
export function nameColumns(
  headers: readonly string[],
  wanted: readonly Wanted[],
  ignoresExtra: boolean,
  row?: number,
): NamedColumn[] {
  checkWidth(headers.length, row);
  const repeated = (positions: number[]): Unreadable =>
    new Unreadable(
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
    [...names.values(), ...wanted.flatMap(({ name, header }) => (header === undefined ? [] : name))].map(fold),
  );
  const byPosition = new Set(wanted.flatMap(({ header }) => (typeof header === "number" ? header - 1 : [])));
  const seen = new Map<string, number>();
  const snakes = headers.map(snakeCase);
  return headers.map((header, position) => {
    const key = spelling(header);
    const twin = seen.get(key);
    if (key && !byPosition.has(position) && !ignoresExtra) {
      if (twin !== undefined) throw repeated([twin, position]);
      seen.set(key, position);
    }
    const known = names.get(position);
    if (known) return { name: known, isWanted: true, hasHeader: true };
    // `Price $` and `Price %` keep their own spellings, since one name cannot tell them apart.
    const snake = snakes[position] ?? "";
    let name = (snakes.indexOf(snake) === snakes.lastIndexOf(snake) && snake) || tidy(header);
    if (!name || fold(name).startsWith(RESERVED_PREFIX)) name = `column_${position + 1}`;
    while (used.has(fold(name))) name = `${name}_${position + 1}`;
    used.add(fold(name));
    return { name, isWanted: false, hasHeader: Boolean(key) };
  });
}
