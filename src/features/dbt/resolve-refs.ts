// Replaces the warehouse's table names in compiled SQL with the ids of products. All other text is kept.
import { identifier } from "../../base/quote.js";
import { freeName } from "../../conversion/ids.js";
import { Untranslatable } from "../../conversion/notes.js";
import type { SqlText } from "../../spec/sql-pieces.js";
import { inDuckDbDialect } from "./dialects.js";
import type { Draft, Import } from "./draft.js";
import { relationOf } from "./jinja.js";
import { type Node, tableOf } from "./manifest.js";
import { closing, codeOf, type Edit, edited, replacing } from "./sql-edits.js";

/** Each CTE, with the positions of its name and of its last token. */
function ctesIn(code: SqlText): { name: string; first: number; last: number }[] {
  return code.tokens.flatMap((_, first) => {
    if (!["with", "recursive", ","].includes(code.word(first - 1))) return [];
    let at = code.word(first + 1) === "(" ? closing(code, first + 1) + 1 : first + 1;
    if (code.word(at) !== "as") return [];
    while (["as", "not", "materialized"].includes(code.word(at))) at++;
    return code.word(at) === "(" ? { name: code.name(first) ?? "", first, last: closing(code, at) } : [];
  });
}

/** An ephemeral model is a product here, so the copy that dbt put into each query is removed. */
function withoutEphemeralCtes(sql: string): string {
  const code = codeOf(sql);
  const copies = ctesIn(code).filter(({ name }) => name.startsWith("__dbt__cte__"));
  const [first, last] = [copies[0]?.first, copies.at(-1)?.last];
  if (first === undefined || last === undefined) return sql;
  const hasOwnCtes = code.word(last + 1) === ",";
  const [from, to] = hasOwnCtes ? [first, last + 1] : [first - 1, last];
  return sql.slice(0, code.tokens[from]?.start) + sql.slice(code.tokens[to]?.end).replace(/^ +/, "");
}

/** The first and last token of each place that names the resource, and the name that it has there without an alias. */
function mentionsOf(target: Node, code: SqlText): { first: number; last: number; implied: string }[] {
  const isEphemeral = target.config.materialized === "ephemeral";
  const table = tableOf(target);
  // A single name could as well be a column.
  const spellings = isEphemeral ? [[`__dbt__cte__${target.name.toLowerCase()}`]] : table.length > 1 ? [table] : [];
  if (isEphemeral || !target.relation_name) spellings.push([relationOf(target).toLowerCase()]);
  else if (table.length === 1) spellings.push(table);
  return code.tokens.flatMap((_, first) => {
    const matches = (part: string, index: number): boolean =>
      code.name(first + index * 2) === part && (!index || code.word(first + index * 2 - 1) === ".");
    const parts = code.word(first - 1) !== "." && spellings.find((spelling) => spelling.every(matches));
    if (!parts) return [];
    // SQL without `compiled_code` still qualifies columns by the name of the table in the warehouse.
    return { first, last: first + (parts.length - 1) * 2, implied: (isEphemeral ? parts : table).at(-1) ?? "" };
  });
}

/** Whether the compiled SQL reads any table that it depends on. */
export function readsTables(compiled: string, { depends_on }: Node, { manifest }: Import): boolean {
  const code = codeOf(inDuckDbDialect(compiled, manifest.adapter));
  return depends_on.nodes.flatMap((id) => manifest.nodes.get(id) ?? []).some((one) => mentionsOf(one, code).length);
}

function withCtes(sql: string, ctes: readonly string[]): string {
  if (!ctes.length) return sql;
  const [first, second] = codeOf(sql).tokens;
  if (first?.text !== "with") return `with ${ctes.join(",\n")}\n${sql}`;
  const { end } = second?.text === "recursive" ? second : first;
  return edited(sql, [[end, end, ` ${ctes.join(",\n")},\n`]]);
}

function tableName(id: string, { keywords }: Import): string {
  return keywords.has(id.toLowerCase()) ? identifier(id) : id;
}

/** Words that can follow a table, and are not its alias. */
const AFTER_TABLE = [
  ...", ) ; where group order having qualify window limit offset union except intersect select".split(" "),
  ..."on using join inner left right full cross natural asof semi anti positional".split(" "),
];

/** In a rule, the product that has it is `host`, and is called data. */
export function resolveRefs(compiled: string, node: Node, context: Import, host?: Draft): string {
  const sql = withoutEphemeralCtes(inDuckDbDialect(compiled, context.manifest.adapter)).trim();
  const code = codeOf(sql);
  const names = code.tokens.map((_, at) => code.name(at));
  const ctes = ctesIn(code);
  const isRecursive = code.tokens.some(({ text }) => text === "recursive");
  const added = new Map<string, string>();
  const edits: Edit[] = [];
  for (const id of new Set([...node.depends_on.nodes, node.unique_id])) {
    const [target, draft] = [context.manifest.nodes.get(id), context.drafts.get(id)];
    if (!target || !draft) continue;
    const name = draft === host ? "data" : draft.id;
    for (const { first: at, last, implied } of mentionsOf(target, code)) {
      if (edits.some(([start]) => start === code.tokens[at]?.start)) continue;
      if (target === node)
        throw new Untranslatable(
          "It reads its own table. If only new rows do, run `dbt compile --full-refresh`, and import again.",
        );
      let table = tableName(name, context);
      // A CTE with the product's name would hide the product, so the product is read before that CTE is defined.
      const isHidden = ctes.some((cte) => cte.name === name.toLowerCase() && at > (isRecursive ? 0 : cte.last));
      const isSnapshot = draft.node.resource_type === "snapshot" && draft !== host;
      if (isHidden || isSnapshot) {
        const cte = freeName(`ref_${name}`, [...names, ...[...context.drafts.values()].map(({ id }) => id)]);
        const columns = isSnapshot ? snapshotColumns(draft.node, context) : "*";
        if (isHidden && isRecursive)
          throw new Untranslatable(`A recursive CTE hides the table ${name}. Rename the CTE.`);
        added.set(cte, `${cte} as (select ${columns} from ${table})`);
        table = cte;
      }
      const isQualifier = names.some(
        (other, index) => other === implied && code.word(index + 1) === "." && code.word(index - 1) !== ".",
      );
      const needsAlias =
        isQualifier && table.toLowerCase() !== implied && AFTER_TABLE.includes(code.word(last + 1) || ";");
      edits.push(replacing(code, at, last, needsAlias ? `${table} as ${identifier(implied)}` : table));
    }
  }
  return withCtes(edited(sql, edits), [...added.values()]);
}

/** Gives the columns of `incremental: history` the names and the open end that dbt's SQL expects. */
function snapshotColumns({ config }: Node, { manifest }: Import): string {
  const names = (config.snapshot_meta_column_names ?? {}) as Record<string, string>;
  const end = config.dbt_valid_to_current && inDuckDbDialect(String(config.dbt_valid_to_current), manifest.adapter);
  const from = names.dbt_valid_from ?? "dbt_valid_from";
  const to = `${end ? `coalesce(valid_to, ${end})` : "valid_to"} as ${names.dbt_valid_to ?? "dbt_valid_to"}`;
  return `* exclude (valid_from, valid_to), valid_from as ${from}, ${to}`;
}
