// Turns a document with `for_each`, a template, into one document for each entry of that list.
import { LIMITS } from "../base/limits.js";
import { hidePasswords } from "../base/secrets.js";
import { number } from "../base/words.js";
import type { Diagnostics } from "./diagnostic.js";
import { fillEntry, fillVariables } from "./fill-variables.js";
import type { Place } from "./place.js";
import { readVariables, type Variables } from "./variables.js";

/** A document with its variables filled in. */
export interface Instance {
  at: Place;
  /** The project's variables, and those of its entry in `for_each`. */
  variables: Variables;
}

function sizeOf({ entries, items }: Place): number {
  return [...(entries?.values() ?? items ?? [])].reduce((sum, child) => sum + sizeOf(child), 1);
}

function labelOf(entry: Place): string {
  const [[name, value] = []] = entry.entries ?? [];
  return `${name}: ${value?.items ? "[...]" : hidePasswords(value?.typed ?? "")}`;
}

function entriesOf(template: Place, list: Place, diagnostics: Diagnostics): Place[] | undefined {
  const entries = list.items ?? [];
  const wrong = entries.length ? entries.find((entry) => !entry.entries?.size) : list;
  if (wrong) {
    const remedy = "Write it as in for_each: [{ broker: alpha }, { broker: bravo }].";
    diagnostics.report("invalid-value", wrong, "for_each must be a list of mappings from names to values.", remedy);
  } else if (entries.length > LIMITS.instances || entries.length * sizeOf(template) > LIMITS.specValues) {
    const message = `for_each is limited to ${number(LIMITS.instances)} documents, with ${number(LIMITS.specValues)} values in all.`;
    diagnostics.report("limit-exceeded", list.label, message, "Split the list between several documents.");
  } else return entries;
  return undefined;
}

/** Undefined if `for_each` is not valid. */
export function instancesOf(document: Place, project: Variables, diagnostics: Diagnostics): Instance[] | undefined {
  const list = document.child("for_each");
  if (!list) return [{ at: fillVariables(document, project, diagnostics), variables: project }];
  document.entries?.delete("for_each");
  const entries = entriesOf(document, list, diagnostics);
  if (!entries) return undefined;
  const own = entries.map((entry) => readVariables(fillEntry(entry, project, diagnostics), diagnostics));
  // A name that only some entries have must not stay in the others as literal braces.
  const unset = own.flatMap((variables) => [...variables.keys()]).map((name) => [name, null] as const);
  const defaults: Variables = new Map([...unset, ...project]);
  return entries.map((entry, index) => {
    const variables = new Map([...defaults, ...(own[index] ?? [])]);
    const label = `entry ${index + 1} (${labelOf(entry)})`;
    return { at: fillVariables(document, variables, diagnostics, label), variables };
  });
}
