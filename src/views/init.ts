import { count, list } from "../base/words.js";
import type { EditorSetup } from "../features/infer/scaffold/editors.js";
import type { InitResult, NewProduct } from "../operations/init.js";
import { notesView } from "./notes.js";
import { warningLines } from "./problems.js";
import { runView, statusSymbol, summaryOf } from "./run.js";
import { bold, cyan, dim } from "./style.js";
import { aligned, countsByValue, indented } from "./table.js";

function columnSummary({ inferred }: NewProduct): string[] {
  if (!inferred) return [];
  const kinds = inferred.columns.map(({ type }) => type.replace(/[(<].*/, ""));
  const personal = inferred.suggestions.flatMap(({ column, settings }) => (settings.classification ? column : []));
  return [
    `${count(kinds.length, "column")} (${countsByValue(kinds)}), ${inferred.key ? `key ${inferred.key}` : "no key"}`,
    ...(personal.length ? [`may be personal data: ${list(personal, "and", 6)}`] : []),
  ];
}

function fileLines(verb: string, names: readonly string[], folder: string): string[] {
  return names.map((name) => `${dim(verb)} ${name.startsWith("/") ? "" : folder}${name}`);
}

export function editorsView({ created, updated, warnings }: EditorSetup, folder: string, quiet: boolean): string[] {
  const files = [...fileLines("created", created, folder), ...fileLines("updated", updated, folder)];
  const lines = [...(quiet ? [] : files), ...warningLines(warnings)];
  return lines.length || quiet ? lines : ["The schemas and the editor's settings are up to date."];
}

/** `folder` is the project root, relative to the working folder. `command` runs dataraft on the project from there. */
export function initView(result: InitResult, folder: string, command: string, quiet: boolean): string[] {
  const { created, products, run } = result;
  const warnings = warningLines(result.warnings);
  const checked = products.flatMap((product) => {
    const report = run.products.find(({ id }) => id === product.id);
    if (!report || (quiet && !product.notes.length)) return [];
    const head = `${statusSymbol(report)} ${bold(product.id)}  ${report.rows === null ? report.status : "checked"}  ${summaryOf(report)}`;
    return [head, ...indented([...columnSummary(product).map(dim), ...notesView(product.notes)], 4)];
  });
  const blocked = run.status === "completed" ? [] : runView(run, { quiet: true });
  if (quiet) return [...checked, ...blocked, ...warnings];
  const [first] = products;
  const steps = [
    [cyan(`${command} profile ${first?.id}`), "show column statistics"],
    [cyan(`${command} run`), "run the checks again after a change"],
    [cyan(`${command} publish`), "create the first release"],
  ];
  return [
    ...fileLines("created", created, folder),
    "",
    ...checked,
    ...blocked,
    ...warnings,
    "",
    `Review ${products.length > 1 ? "the specs" : `${folder}${first?.spec}`}, then:`,
    ...indented(aligned(steps), 2),
  ];
}
