// Finds the comparisons in a condition, and the text of each side. The syntax tree has no reliable positions, so the
// text is split at its operators. A piece is used only if it parses to the same tree as that side.
import type { Connection } from "../engines/duckdb/database.js";
import type { Sql } from "../spec/definitions.js";
import { Diagnostics } from "../spec/diagnostic.js";
import { parseAll } from "./parse.js";
import { type Token, tokensOf } from "./tokens.js";
import type { Tree } from "./tree.js";

export interface Comparison<Side = Sql> {
  left: Side;
  operator: string;
  right: Side;
}

const OPERATORS: Record<string, string> = {
  COMPARE_EQUAL: "=",
  COMPARE_NOTEQUAL: "<>",
  COMPARE_LESSTHAN: "<",
  COMPARE_GREATERTHAN: ">",
  COMPARE_LESSTHANOREQUALTO: "<=",
  COMPARE_GREATERTHANOREQUALTO: ">=",
  COMPARE_DISTINCT_FROM: "is distinct from",
  COMPARE_NOT_DISTINCT_FROM: "is not distinct from",
};

const SEPARATORS = new Set([
  ...Object.values(OPERATORS).flatMap((text) => text.split(" ")),
  "==",
  "!=",
  "and",
  "or",
  "between",
]);

function comparedTrees(tree: Tree): Comparison<Tree>[] {
  const { left, right, input, lower, upper } = tree as Record<"left" | "right" | "input" | "lower" | "upper", Tree>;
  if (tree.class === "CONJUNCTION") return (tree.children as Tree[]).flatMap(comparedTrees);
  if (tree.class === "BETWEEN")
    return [
      { left: input, operator: ">=", right: lower },
      { left: input, operator: "<=", right: upper },
    ];
  const operator = tree.class === "COMPARISON" && OPERATORS[tree.type ?? ""];
  return operator ? [{ left, operator, right }] : [];
}

/** The runs of tokens between the outermost separators, and those inside each run that is in parentheses. */
function piecesOf(tokens: readonly Token[]): Token[][] {
  const pieces: Token[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    if (["(", "[", "case"].includes(token.text)) depth++;
    else if ([")", "]", "end"].includes(token.text)) depth--;
    if (!depth && SEPARATORS.has(token.text)) pieces.push([]);
    else pieces.at(-1)?.push(token);
  }
  return pieces.flatMap((piece) =>
    piece[0]?.text === "(" && piece.at(-1)?.text === ")" ? [piece, ...piecesOf(piece.slice(1, -1))] : [piece],
  );
}

function withoutPositions(tree: object | undefined): string {
  return JSON.stringify(tree, (key, value) => (key.startsWith("query_location") ? undefined : value));
}

/** The comparisons that `and` and `or` join in the condition. */
export async function comparisonsIn(session: Pick<Connection, "rows">, condition: Sql): Promise<Comparison[]> {
  const compared = comparedTrees((condition.facts?.tree ?? {}) as Tree);
  if (!compared.length) return [];
  const tokens = tokensOf(condition.text).filter(({ kind }) => kind !== "comment");
  const pieces = piecesOf(tokens).map(
    (piece): Sql => ({
      form: "expression",
      at: condition.at,
      text: condition.text.slice(piece[0]?.start ?? 0, piece.at(-1)?.end ?? 0),
    }),
  );
  await parseAll(session, pieces, new Diagnostics());
  const byTree = new Map(pieces.toReversed().map((piece) => [withoutPositions(piece.facts?.tree), piece]));
  return compared.flatMap((comparison) => {
    const [left, right] = [comparison.left, comparison.right].map((side) => byTree.get(withoutPositions(side)));
    return left && right ? { left, operator: comparison.operator, right } : [];
  });
}
