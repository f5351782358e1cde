// Replaces each call of a macro with the macro's SQL. This happens before parsing, so the guard, the binder, lineage
// and the engines see only ordinary SQL.
import { LIMITS } from "../base/limits.js";
import { identifier } from "../base/quote.js";
import { count, foldName } from "../base/words.js";
import type { Macro, Sql } from "../spec/definitions.js";
import type { Diagnostics } from "../spec/diagnostic.js";
import type { DiagnosticCode } from "../spec/diagnostic-codes.js";
import { JoinedPlace, type Piece, SqlText, textOfPieces } from "../spec/sql-pieces.js";

/** After these, a name with parentheses is a method, a type or a table's alias. */
const BEFORE_OTHER_NAMES = [".", "::", "as", "with", "recursive"];

/** A macro whose own calls are expanded. */
export interface Body {
  sql: Sql;
  /** Text, and the position of an argument wherever one is used. */
  parts: (string | number)[];
  /** How deeply its own calls are nested. */
  depth: number;
}

/** The name that an argument or a lambda's parameter has in a macro's body, so that it cannot hide a caller's column. */
export function localName({ id }: Macro, name: string): string {
  return foldName(`${id}$${name}`);
}

/** Stops the expansion of one piece of SQL, once the reason is reported. */
class Refused extends Error {}

/** The expansion of one piece of SQL. */
class Expansion {
  readonly used = new Set<Macro>();
  depth = 0;
  #size = 0;

  constructor(
    private readonly macros: Macros,
    private readonly sql: SqlText,
    private readonly diagnostics: Diagnostics,
  ) {}

  #refuse(code: DiagnosticCode, index: number, message: string, remedy: string): never {
    const { at, start, end } = this.sql.generated("", index);
    this.diagnostics.report(code, at.within(start, end - start), message, remedy);
    throw new Refused();
  }

  /** The first and last token of each argument, in the order of the macro's `args`. */
  #arguments(macro: Macro, call: number, ends: readonly number[]): [number, number][] {
    const { sql } = this;
    const names = macro.args.map(({ name }) => name);
    const given = ends[0] === call + 2 && ends.length === 1 ? [] : ends;
    const found = new Map<number, [number, number]>();
    for (const [position, end] of given.entries()) {
      const start = (given[position - 1] ?? call + 1) + 1;
      const isNamed = [":=", "=>"].includes(sql.word(start + 1));
      const first = isNamed ? start + 2 : start;
      if (first < end)
        found.set(isNamed ? names.map(foldName).indexOf(sql.name(start) ?? "") : position, [first, end - 1]);
    }
    const ranges = names.map((_, position) => found.get(position));
    if (given.length === names.length && ranges.every((range) => range !== undefined)) return ranges;
    const message = `The macro ${macro.id} takes ${count(names.length, "argument")}.`;
    return this.#refuse("invalid-sql", call, message, `Write ${macro.id}(${names.join(", ")}).`);
  }

  #call(macro: Macro, call: number, ends: readonly number[], depth: number): Piece[] {
    const { sql } = this;
    const path = this.macros.open;
    if (path.includes(macro)) {
      const cycle = [...path.slice(path.indexOf(macro)), macro].map(({ id }) => id).join(" -> ");
      const remedy = "A macro cannot be recursive. Use a recursive query in a sql step.";
      this.#refuse("dependency-cycle", call, `These macros form a cycle: ${cycle}.`, remedy);
    }
    const tooDeep = (): never => {
      const message = `Macro calls can be nested ${LIMITS.macroDepth} deep at most.`;
      return this.#refuse("limit-exceeded", call, message, "Compute a part in an earlier step.");
    };
    if (depth + path.length >= LIMITS.macroDepth) tooDeep();
    const body = this.macros.body(macro, this.diagnostics);
    if (!body) throw new Refused();
    this.depth = Math.max(this.depth, depth + body.depth + 1);
    if (this.depth > LIMITS.macroDepth) tooDeep();
    for (const used of [macro, ...(body.sql.macros ?? [])]) this.used.add(used);
    const text = (generated: string): Piece => sql.generated(generated, call, ends.at(-1));
    const before = this.#size;
    const values = this.#arguments(macro, call, ends).map(([first, last]) => {
      const pieces = this.range(first, last, depth + 1);
      return sql.isOperand(first, last) ? pieces : [text("("), ...pieces, text(")")];
    });
    const sizes = values.map((value) => textOfPieces(value).length);
    this.#size = body.parts.reduce<number>(
      (size, part) => size + (typeof part === "string" ? part.length : (sizes[part] ?? 0)),
      before,
    );
    if (this.#size > LIMITS.sqlBytes) {
      const message = `With its macros written out, this SQL has more than ${LIMITS.sqlBytes / 1024} KiB of text.`;
      this.#refuse("limit-exceeded", call, message, "Compute a part in an earlier step.");
    }
    return body.parts.flatMap((part) => (typeof part === "string" ? text(part) : (values[part] ?? [])));
  }

  /** The tokens from `first` to `last`, with their calls expanded. */
  range(first: number, last: number, depth: number): Piece[] {
    const { sql } = this;
    const pieces: Piece[][] = [];
    let copied = sql.tokens[first]?.start ?? 0;
    for (let index = first; index <= last; index++) {
      const isCall = sql.word(index + 1) === "(" && !BEFORE_OTHER_NAMES.includes(sql.word(index - 1));
      const macro = isCall && this.macros.find(sql.name(index) ?? "");
      const ends = macro && sql.itemEnds(index + 1);
      const close = ends ? (ends.at(-1) ?? 0) : 0;
      // `name(a, b) as (` begins a common table expression.
      if (!macro || !ends || (sql.word(close + 1) === "as" && sql.word(close + 2) === "(")) continue;
      if (sql.word(close + 1) === "over" || (sql.word(close + 1) === "filter" && sql.word(close + 2) === "(")) {
        const message = `${sql.word(close + 1)} cannot follow a macro.`;
        this.#refuse("invalid-sql", close + 1, message, "Write it inside the macro, after the aggregate.");
      }
      pieces.push([sql.copy(copied, sql.tokens[index]?.start ?? 0)], this.#call(macro, index, ends, depth));
      copied = sql.tokens[close]?.end ?? 0;
      index = close;
    }
    return [...pieces.flat(), sql.copy(copied, sql.tokens[last]?.end ?? 0)];
  }
}

export class Macros {
  /** The macros whose bodies are being expanded, outermost first. */
  readonly open: Macro[] = [];
  readonly #byName: Map<string, Macro>;
  readonly #bodies = new Map<Macro, Body | undefined>();

  constructor(readonly all: readonly Macro[] = []) {
    this.#byName = new Map(all.map((macro) => [foldName(macro.id), macro]));
  }

  find(foldedName: string): Macro | undefined {
    return this.#byName.get(foldedName);
  }

  /** The macro's problem is reported where it is defined, and not again at each call. */
  markInvalid(macro: Macro): void {
    this.#bodies.set(macro, undefined);
  }

  /** Undefined if the macro is invalid. */
  body(macro: Macro, diagnostics: Diagnostics): Body | undefined {
    if (this.#bodies.has(macro)) return this.#bodies.get(macro);
    const written = new SqlText(macro.sql.text, macro.sql.at);
    const args = macro.args.map(({ name }) => foldName(name));
    const locals = [...args, ...written.lambdaParameters().map((index) => written.name(index))];
    const pieces = written.replaceNames((name, index) => {
      if (!locals.includes(name) || written.word(index - 1) === ".") return undefined;
      const local = identifier(localName(macro, name));
      // Without parentheses, the caller's column could be taken for a table.
      return [written.generated(written.word(index + 1) === "." ? `(${local})` : local, index)];
    });
    const sql: Sql = { ...macro.sql, text: textOfPieces(pieces), at: new JoinedPlace(macro.sql.at, pieces) };
    this.open.push(macro);
    const depth = this.#expand(sql, diagnostics);
    this.open.pop();
    const quoted = args.map((name) => identifier(localName(macro, name)));
    const parts = new SqlText(sql.text, sql.at)
      .compact()
      .map((text) => (quoted.includes(text) ? quoted.indexOf(text) : text));
    this.#bodies.set(macro, depth === undefined ? undefined : { sql, parts: ["(", ...parts, ")"], depth });
    return this.#bodies.get(macro);
  }

  /** Changes the SQL in place. Returns false if it cannot be used. */
  expand(sql: Sql, diagnostics: Diagnostics): boolean {
    return this.#expand(sql, diagnostics) !== undefined;
  }

  /** Returns how deeply the calls are nested. */
  #expand(sql: Sql, diagnostics: Diagnostics): number | undefined {
    if (sql.macros || sql.text.length > LIMITS.sqlBytes) return 0;
    const text = new SqlText(sql.text, sql.at);
    const expansion = new Expansion(this, text, diagnostics);
    try {
      const pieces = expansion.range(0, text.tokens.length - 1, 0);
      if (expansion.used.size)
        Object.assign(sql, {
          text: textOfPieces(pieces),
          at: new JoinedPlace(sql.at, pieces),
          macros: [...expansion.used],
        });
      return expansion.depth;
    } catch (error) {
      if (error instanceof Refused) return undefined;
      throw error;
    }
  }
}
