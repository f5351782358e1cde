// Replaces the warehouse's table names in compiled SQL with the ids of products. All other text is kept.
import { identifier } from "../../base/quote.js";
import { freeName } from "../../conversion/ids.js";
import { Untranslatable } from "../../conversion/notes.js";
import { type Token, tokensOf } from "../../sql/tokens.js";
import type { Draft, Import } from "./draft.js";
import { relationOf } from "./jinja.js";
import type { Node } from "./manifest.js";

type Edit = [start: number, end: number, text: string];

function codeTokens(sql: string): Token[] {
  return tokensOf(sql).filter(({ kind }) => kind !== "comment");
}

function unquoted(token: Token | undefined): string {
  return token?.text.replace(/^"(.*)"$/, "$1") ?? "";
}

function edited(sql: string, edits: Edit[]): string {
  const lastFirst = edits.toSorted(([a], [b]) => b - a);
  return lastFirst.reduce((text, [start, end, inserted]) => text.slice(0, start) + inserted + text.slice(end), sql);
}

/** The position of the parenthesis that closes the one at `open`. */
function closing(tokens: readonly Token[], open: number): number {
  let depth = 0;
  for (let at = open; at < tokens.length; at++) {
    depth += Number(tokens[at]?.text === "(") - Number(tokens[at]?.text === ")");
    if (!depth) return at;
  }
  return tokens.length;
}

/** Each CTE, with the positions of its name and of its last token. */
function ctesIn(tokens: readonly Token[]): { name: string; first: number; last: number }[] {
  return tokens.flatMap((token, first) => {
    if (!["with", "recursive", ","].includes(tokens[first - 1]?.text ?? "")) return [];
    let at = tokens[first + 1]?.text === "(" ? closing(tokens, first + 1) + 1 : first + 1;
    if (tokens[at]?.text !== "as") return [];
    while (["as", "not", "materialized"].includes(tokens[at]?.text ?? "")) at++;
    return tokens[at]?.text === "(" ? { name: unquoted(token), first, last: closing(tokens, at) } : [];
  });
}

/** An ephemeral model is a product here, so the copy that dbt put into each query is removed. */
function withoutEphemeralCtes(sql: string): string {
  const tokens = codeTokens(sql);
  const copies = ctesIn(tokens).filter(({ name }) => name.startsWith("__dbt__cte__"));
  const [first, last] = [copies[0]?.first, copies.at(-1)?.last];
  if (first === undefined || last === undefined) return sql;
  const hasOwnCtes = tokens[last + 1]?.text === ",";
  const [from, to] = hasOwnCtes ? [first, last + 1] : [first - 1, last];
  return sql.slice(0, tokens[from]?.start) + sql.slice(tokens[to]?.end).replace(/^ +/, "");
}

function withCtes(sql: string, ctes: readonly string[]): string {
  if (!ctes.length) return sql;
  const [first, second] = codeTokens(sql);
  if (first?.text !== "with") return `with ${ctes.join(",\n")}\n${sql}`;
  const { end } = second?.text === "recursive" ? second : first;
  return edited(sql, [[end, end, ` ${ctes.join(",\n")},\n`]]);
}

export function tableName(id: string, { keywords }: Import): string {
  return keywords.has(id.toLowerCase()) ? identifier(id) : id;
}

/** Words that can follow a table, and are not its alias. */
const AFTER_TABLE = [
  ...", ) ; where group order having qualify window limit offset union except intersect select".split(" "),
  ..."on using join inner left right full cross natural asof semi anti positional".split(" "),
];

/** In a rule, the product that has it is `host`, and is called data. */
export function resolveRefs(compiled: string, node: Node, context: Import, host?: Draft): string {
  const sql = withoutEphemeralCtes(compiled).trim();
  const tokens = codeTokens(sql);
  const ctes = ctesIn(tokens);
  const isRecursive = tokens.some(({ text }) => text === "recursive");
  const added = new Map<string, string>();
  const edits: Edit[] = [];
  for (const id of new Set([...node.depends_on.nodes, node.unique_id])) {
    const [target, draft] = [context.manifest.nodes.get(id), context.drafts.get(id)];
    if (!target || !draft) continue;
    const spelling = codeTokens(relationOf(target));
    const name = draft === host ? "data" : draft.id;
    const implied = unquoted(spelling.findLast(({ kind }) => kind !== "symbol"));
    const isQualifier = tokens.some(
      (token, at) => unquoted(token) === implied && tokens[at + 1]?.text === "." && tokens[at - 1]?.text !== ".",
    );
    for (const [at, { start }] of tokens.entries()) {
      if (!spelling.length || !spelling.every(({ text }, offset) => tokens[at + offset]?.text === text)) continue;
      if (target === node)
        throw new Untranslatable(
          "It reads its own table. If only new rows do, run `dbt compile --full-refresh`, and import again.",
        );
      let table = tableName(name, context);
      // A CTE with the product's name would hide the product, so the product is read before that CTE is defined.
      const isHidden = ctes.some((cte) => cte.name === name.toLowerCase() && at > (isRecursive ? 0 : cte.last));
      const isSnapshot = draft.node.resource_type === "snapshot" && draft !== host;
      if (isHidden || isSnapshot) {
        const cte = freeName(`ref_${name}`, [
          ...tokens.map(unquoted),
          ...[...context.drafts.values()].map(({ id }) => id),
        ]);
        const renames = isSnapshot ? ` rename (${snapshotColumns(draft.node)})` : "";
        if (isHidden && isRecursive)
          throw new Untranslatable(`A recursive CTE hides the table ${name}. Rename the CTE.`);
        added.set(cte, `${cte} as (select *${renames} from ${table})`);
        table = cte;
      }
      const next = tokens[at + spelling.length]?.text ?? ";";
      const needsAlias = isQualifier && table.toLowerCase() !== implied && AFTER_TABLE.includes(next);
      const end = tokens[at + spelling.length - 1]?.end ?? start;
      if (!edits.some(([other]) => other === start))
        edits.push([start, end, needsAlias ? `${table} as ${identifier(implied)}` : table]);
    }
  }
  return withCtes(edited(sql, edits), [...added.values()]);
}

/** Gives the columns of `incremental: history` the names that dbt's SQL expects. */
function snapshotColumns({ config }: Node): string {
  const names = (config.snapshot_meta_column_names ?? {}) as Record<string, string>;
  return ["valid_from", "valid_to"].map((name) => `${name} as ${names[`dbt_${name}`] ?? `dbt_${name}`}`).join(", ");
}

/** A product may not read the clock, and the business date is today unless a command names another. */
export function withoutCurrentDate(sql: string): string {
  const tokens = codeTokens(sql);
  const edits = tokens.flatMap(({ text, start, end }, at): Edit[] => {
    if (text !== "current_date" || [".", "as"].includes(tokens[at - 1]?.text ?? "")) return [];
    return [[start, tokens[at + 1]?.text === "(" ? (tokens[at + 2]?.end ?? end) : end, "$business_date"]];
  });
  return edited(sql, edits);
}
