// Renders the Jinja that needs neither a warehouse nor macros: ref, source, config and is_incremental.
import { Untranslatable } from "../../conversion/notes.js";
import type { Manifest, Node } from "./manifest.js";

const INSIDE = `(?:'[^']*'|"[^"]*"|[^'"])*?`;
/** The arguments of config may contain the braces that end any other tag. */
const TAG = new RegExp(String.raw`\{#[\s\S]*?#\}|\{([{%])(-?)(\s*config\s*\(${INSIDE}\)\s*|${INSIDE})(-?)[}%]\}`, "g");
const QUOTED = String.raw`\s*['"]([^'"]+)['"]\s*`;
const VERSION = String.raw`\s*(?:v|version)\s*=\s*['"]?([\w.]+)['"]?\s*`;
const CALL = new RegExp(String.raw`^(ref|source)\s*\(${QUOTED}(?:,${QUOTED})?(?:,${VERSION})?\)$`);
const THIS = /\{\{-?\s*this\s*-?\}\}/g;
const INCREMENTAL_BRANCH = /\{%-?\s*if\s+is_incremental\(\s*\)\s*-?%\}([\s\S]*?)\{%-?\s*endif\s*-?%\}/g;

/** The resource that a call of ref or source names, among those that `node` depends on. */
export function resolveCall(
  call: string,
  node: Node,
  manifest: Manifest,
  among = node.depends_on.nodes,
): Node | undefined {
  const [, kind, first, second, version] = CALL.exec(call.trim()) ?? [];
  const found = among
    .flatMap((id) => manifest.nodes.get(id) ?? [])
    .filter((other) => other.name === (second ?? first) && (other.resource_type === "source") === (kind === "source"))
    .filter((other) => !second || first === (other.source_name ?? other.package_name))
    .filter((other) => String(other.version) === String(version ?? other.latest_version));
  return found.find(({ package_name }) => package_name === node.package_name) ?? found[0];
}

/** How compiled SQL names a resource. An ephemeral model has no table, so dbt makes it a CTE. */
export function relationOf({ relation_name, config, alias, name, unique_id }: Node): string {
  if (config.materialized === "ephemeral") return `__dbt__cte__${alias ?? name}`;
  return relation_name ?? `__dbt__${unique_id.replace(/\W/g, "_")}`;
}

/** The SQL of a full refresh, as dbt would compile it. */
function render(code: string, node: Node, manifest: Manifest): string {
  /** For each open `if`, whether its current branch is taken. */
  const branches: boolean[] = [];
  let [sql, end, trimsNext] = ["", 0, false];
  const addText = (text: string): void => {
    if (branches.every(Boolean)) sql += trimsNext ? text.trimStart() : text;
  };
  for (const { 0: tag, 1: mark, 2: before, 3: inner = "", 4: after, index } of code.matchAll(TAG)) {
    const text = code.slice(end, index);
    addText(before ? text.trimEnd() : text);
    [end, trimsNext] = [index + tag.length, Boolean(after)];
    const [content, isTaken] = [inner.trim(), branches.every(Boolean)];
    const statement = mark === "%" ? content : "";
    const condition = /^if\s+(not\s+)?is_incremental\(\s*\)$/.exec(statement);
    const target = mark === "{" && resolveCall(content, node, manifest);
    // An elif after a skipped branch would need its condition evaluated.
    const decides = /^elif\b/.test(statement) && branches.slice(0, -1).every(Boolean);
    if (condition || (!isTaken && /^if\b/.test(statement))) branches.push(Boolean(condition?.[1]));
    else if (statement === "else") branches.push(!branches.pop());
    else if (statement === "endif") branches.pop();
    else if (target && isTaken) sql += relationOf(target);
    else if (decides || (mark && isTaken && !/^(config\s*\(|snapshot\s|endsnapshot$)/.test(content)))
      throw new Untranslatable(
        `Only dbt can render ${tag.replace(/\s+/g, " ").slice(0, 60)}. Run \`dbt compile\`, and import again.`,
      );
  }
  addText(code.slice(end));
  return sql;
}

/** The Jinja of the macros that the model calls, directly or not, except dbt's own. */
export function macroCode(node: Node, { macros, adapter }: Manifest): string {
  const called = new Set(node.depends_on.macros);
  for (const id of called) for (const inner of macros.get(id)?.depends_on.macros ?? []) called.add(inner);
  const isBuiltIn = (id: string): boolean => ["dbt", `dbt_${adapter}`].includes(id.split(".")[1] ?? "");
  return [...called].map((id) => (isBuiltIn(id) ? "" : (macros.get(id)?.macro_sql ?? ""))).join("\n");
}

export function hasIncrementalBranch(node: Node, manifest: Manifest): boolean {
  return /\bis_incremental\b/.test(`${node.raw_code} ${macroCode(node, manifest)}`);
}

/**
 * If the table existed when dbt compiled the model, the SQL selects only new rows. This removes that filter.
 * A filter that names the table itself may stay, because resolving the refs refuses it.
 */
function withoutIncrementalBranches(compiled: string, node: Node, manifest: Manifest): string {
  const refusal = new Untranslatable(
    "Its compiled SQL may select only new rows. Remove what is_incremental() adds, compile, and import again.",
  );
  let sql = compiled;
  const rest = (node.raw_code ?? "").replace(INCREMENTAL_BRANCH, (_, branch: string) => {
    const filter = branch.replace(THIS, () => relationOf(node)).trim();
    if (filter === branch.trim() && filter && (/\{[{%]/.test(filter) || sql.includes(filter))) throw refusal;
    sql = sql.replace(filter, "");
    return "";
  });
  const macros = macroCode(node, manifest);
  const isHidden = [rest, macros].some((code) => /\bis_incremental\b/.test(code) && !code.match(THIS));
  // A query at compile time leaves only its result, such as the latest date.
  const asksWarehouse = /\b(run_query|statement|get_single_value)\s*\(/.test(`${node.raw_code} ${macros}`);
  if (isHidden || (asksWarehouse && hasIncrementalBranch(node, manifest))) throw refusal;
  return sql;
}

/** dbt writes these in place of what it could not, or was told not to, compile. */
const INCOMPLETE: [RegExp, string][] = [
  [
    /\/\* no columns (were )?returned/i,
    "dbt could not list a table's columns for star(). Run `dbt run`, compile, and import again.",
  ],
  [
    / where false limit 0\)/,
    "It was compiled with --empty, so it has no rows. Compile without that, and import again.",
  ],
];

function checked(compiled: string, raw: string): string {
  const [, reason] = INCOMPLETE.find(([pattern]) => pattern.test(compiled) && !pattern.test(raw)) ?? [];
  if (reason) throw new Untranslatable(reason);
  return compiled;
}

/** The SQL that gives all the rows of a model, snapshot or singular test. */
export function fullSql(node: Node, manifest: Manifest): string {
  if (node.language === "python") throw new Untranslatable("It is a Python model. Write it in SQL.");
  const { raw_code = "", compiled_code, config } = node;
  if (compiled_code !== undefined && config.materialized !== "incremental") return checked(compiled_code, raw_code);
  try {
    if (/^\s*(--placeholder--)?\s*$/.test(raw_code))
      throw new Untranslatable("The manifest does not have its SQL. Run `dbt compile`, and import again.");
    return render(raw_code, node, manifest);
  } catch (error) {
    if (compiled_code === undefined) throw error;
    if (config.incremental_strategy === "microbatch")
      throw new Untranslatable("Its compiled SQL may read only one batch. Compile it as a table, and import again.");
    return withoutIncrementalBranches(checked(compiled_code, raw_code), node, manifest);
  }
}
