// Refuses syntax that only DuckDB has. This works on tokens, because the syntax tree does not show most of it.

import { wordSet } from "../../../base/words.js";
import { type Token, tokensOf } from "../../../sql/tokens.js";
import { mapByNames } from "./calls.js";
import type { Refusal } from "./scope.js";

const PORTABLE_SYMBOLS = wordSet("( ) , . + - * / % = < > <> <= >= != ||");
const COMPARISONS = wordSet("= < > <> <= >= != is in like between");

const SYMBOL_REMEDIES = mapByNames({
  "::": "Write cast(x as type).",
  "==": "Write =.",
  "//": "Write cast(floor(cast(x as double) / nullif(y, 0)) as bigint), which rounds down.",
  "** ^": "Write power(x, 2).",
  ": := =>": "Name a column with `as`, and give arguments by position.",
  "[ { -> ->>": "Lists, structs and lambdas are not portable. Use in (1, 2), substr, or separate columns.",
  "~": "Use like.",
});

/** Keywords on both engines, which Trino reserves. DuckDB reads them as names only after `as` or next to a dot. */
const KEYWORDS = wordSet(`
  and as between by case cast constraint create cross describe distinct else end escape except false for from full group having
  in inner intersect into is join left like natural not null on or order outer recursive right select table then true union
  using values when where with
`);

/** Words that Trino reserves. DuckDB reads them as names unless a parenthesis follows. */
const RESERVED = wordSet(`
  alter cube current_catalog current_date current_path current_role current_schema current_time current_timestamp current_user
  deallocate delete drop execute exists extract grouping insert json_array json_exists json_object json_query json_table
  json_value listagg localtime localtimestamp normalize prepare rollup skip trim uescape unnest values
`);

/** Phrases that Trino does not support. Each pattern is matched against the next three tokens. */
const PHRASES: [pattern: RegExp, remedy: string][] = [
  [
    /^is (not )?(true|false|unknown)\b/,
    "For `is true`, write `coalesce(x, false)`. For `is not true`, write `not coalesce(x, false)`. To test for false, use `not x` in place of x.",
  ],
  [/^(isnull|notnull)\b/, "Write x is null, or x is not null."],
  [/^ilike\b/, "Write lower(x) like 'a%'."],
  [/^(glob|similar to)\b/, "Use like."],
  [/^a?symmetric\b/, "Write a plain between."],
  [/^with recursive\b/, "Recursive queries are not portable. Join once for each level."],
  [/^(limit|offset) \(/, "Write the number without parentheses."],
  [/^exclude no others/, "Remove these words."],
  [/^lateral\b/, "Use a plain join."],
  [/^(not )?materialized(?= \()/, "Remove these words."],
  [/^filter \((?! where\b)/, "Write filter (where x)."],
  [/^,(?= \)|$| (from|where|group|having|order|limit|union|intersect|except)\b)/, "Remove the last comma."],
];

/** After one of these tokens, a new comparison may start without parentheses. */
const SEPARATORS = wordSet(", and or when then else select from where having on by join union intersect except");
const BEFORE_OPERAND = new Set([...SEPARATORS, ...wordSet("( is not case distinct")]);

/** What has been seen so far inside one pair of parentheses, or one `case`. */
interface Level {
  /** The token before the opening parenthesis. */
  opener?: string;
  hasSelect?: boolean;
  hasFrom?: boolean;
  hasLimit?: boolean;
  hasComparison?: boolean;
  inBetween?: boolean;
}

function tokenRefusal({ kind, text, start }: Token, before: Token | undefined, after: Token | undefined): Refusal {
  if (kind === "symbol" && !PORTABLE_SYMBOLS.has(text))
    return [
      `Trino does not support ${text} here.`,
      SYMBOL_REMEDIES.get(text) ?? "docs/reference/portable-sql.md lists what is portable.",
    ];
  if (kind === "number" && !/^[\d.]+(e[-+]?\d+)?$/.test(text))
    return ["DuckDB and Trino read this number differently.", "Write plain digits, with a space after them."];
  if (kind === "string" && text.startsWith("$"))
    return ["Trino does not support dollar-quoted strings.", "Write it in 'single quotes'."];
  if (kind === "string") {
    const isPrefixed =
      text.startsWith("e") || (before?.kind === "word" && before.end === start && before.text.length === 1);
    if (
      isPrefixed ||
      ["string", "number", "quoted"].includes(before?.kind ?? "") ||
      ["as", ")"].includes(before?.text ?? "")
    )
      return [
        "Trino does not support this form of string literal.",
        "Write text in plain 'single quotes', joined with ||, and names in \"double quotes\".",
      ];
  }
  if (kind !== "word" || text === "$business_date") return undefined;
  const isName = before?.text === "as" || before?.text === "." || after?.text === ".";
  const isReserved = RESERVED.has(text)
    ? after?.text !== "(" && after?.text !== "sets"
    : isName && KEYWORDS.has(text) && after?.text !== "materialized";
  if (isReserved || (text === "escape" && after?.kind !== "string") || !/^\w+$/.test(text))
    return [`On Trino, the name ${text} needs double quotes.`, `Write "${text}".`];
  return undefined;
}

/** Checks the order of clauses and operators at one nesting level, and updates `level`. */
function clauseRefusal({ text }: Token, before: Token | undefined, after: Token | undefined, level: Level): Refusal {
  const previous = before?.text ?? "(";
  if (text === "from" && previous === "distinct") return undefined;
  if (text === "and" && level.inBetween) level.inBetween = false;
  else if (SEPARATORS.has(text)) level.hasComparison = false;
  else if (COMPARISONS.has(text)) {
    if (level.hasComparison)
      return ["Trino does not support chained comparisons.", "Use parentheses, as in (a = b) is null."];
    Object.assign(level, { hasComparison: true, inBetween: text === "between" });
  }
  if (["select", "union", "intersect", "except"].includes(text)) level.hasSelect = text === "select";
  if (text === "limit" || text === "fetch") level.hasLimit = true;
  if (text === "from") level.hasFrom = true;
  if (text === "," && level.hasFrom && level.opener === "trim")
    return ["Trino does not support this form of trim.", "Write trim(x, ' ')."];
  if (text === "from" && !level.hasSelect && !["extract", "substring", "trim"].includes(level.opener ?? ""))
    return ["On Trino, a query starts with select.", "Write select * from data."];
  if (text === "offset" && level.hasLimit) return ["On Trino, offset comes before limit.", "Write offset 5 limit 10."];
  if (text === "not" && !BEFORE_OPERAND.has(previous) && !COMPARISONS.has(after?.text ?? ""))
    return ["Trino does not accept `not` here.", "Put it in parentheses, as in a = (not b), or write x is not null."];
  return undefined;
}

/** Reports all syntax that Trino would reject or read differently. */
export function checkSyntax(text: string, refuse: (token: Token, message: string, remedy: string) => void): void {
  const all = tokensOf(text);
  const nested = all.find((token) => token.kind === "comment" && /^\/\*.*\/\*/s.test(token.text));
  if (nested) {
    refuse(nested, "On Trino, comments do not nest.", "Remove the inner /* and */.");
    return;
  }
  const tokens = all.filter(({ kind }) => kind !== "comment");
  const levels: Level[] = [{}];
  for (const [index, token] of tokens.entries()) {
    const [before, after] = [tokens[index - 1], tokens[index + 1]];
    const ahead = tokens
      .slice(index, index + 3)
      .map((next) => next.text)
      .join(" ");
    const [phrase] = PHRASES.flatMap(([pattern, remedy]): Refusal[] => {
      const found = pattern.exec(ahead)?.[0];
      return found ? [[`Trino does not support "${found}" here.`, remedy]] : [];
    });
    const problem =
      phrase ?? tokenRefusal(token, before, after) ?? clauseRefusal(token, before, after, levels.at(-1) ?? {});
    if (problem) refuse(token, ...problem);
    // After these problems, our tokens may differ from DuckDB's, or the same problem would be reported again.
    if (problem && (token.kind === "string" || /^[$[{]/.test(token.text) || /materialized/.test(problem[0]))) return;
    if (token.text === "(" || token.text === "case") levels.push({ opener: before?.text });
    else if ((token.text === ")" || token.text === "end") && levels.length > 1) levels.pop();
  }
}
