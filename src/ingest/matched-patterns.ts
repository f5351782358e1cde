// Notes the columns whose pattern was proven while their files were read.
import { foldName } from "../base/words.js";
import type { FlowColumn, StoredFlow } from "../compile/flow.js";
import type { OpenFile } from "./unite.js";

function patternsOf({ columns, scan, targets = [] }: OpenFile): Map<string, string | undefined> {
  return new Map(
    targets.flatMap((target, index) =>
      target?.pattern && scan.matchesPattern?.(index) ? [[foldName(columns[index]?.name ?? ""), target.pattern]] : [],
    ),
  );
}

export function withMatchedPatterns(flow: StoredFlow, files: readonly OpenFile[]): StoredFlow {
  const [first, ...others] = files.map(patternsOf);
  const noted = (column: FlowColumn): FlowColumn => {
    const name = foldName(column.name);
    return others.every((patterns) => patterns.has(name)) ? { ...column, matches: first?.get(name) } : column;
  };
  return { ...flow, columns: flow.columns.map(noted) };
}
