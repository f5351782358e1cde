import { type Diagnostic, Diagnostics } from "../spec/diagnostic.js";
import type { Place } from "../spec/place.js";
import { parseDocuments } from "../spec/yaml.js";

/** The keys and positions that lead to the innermost value at this offset. */
function pathAt(children: Iterable<[string | number, Place]>, offset: number): string[] {
  const [step, place] = [...children].findLast(([, child]) => child.label.start <= offset) ?? [];
  return place ? [String(step), ...pathAt(place.entries ?? place.items?.entries() ?? [], offset)] : [];
}

/** Returns a function that finds the value which a diagnostic is about. A path starts with the document's position. */
export function pathFinder(text: string): (diagnostic: Diagnostic) => string[] {
  const { documents } = parseDocuments({ path: "", text }, new Diagnostics());
  const lineStarts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  return ({ line, column }) => pathAt(documents.entries(), (lineStarts[line - 1] ?? 0) + column - 1);
}
