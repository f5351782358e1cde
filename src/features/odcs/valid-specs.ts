// Validates drafted specs with the loader, and removes the invalid parts until the rest is valid.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DataRaftError } from "../../base/errors.js";
import { LIMITS, mebibytes } from "../../base/limits.js";
import { pathFinder } from "../../conversion/diagnostic-path.js";
import { freeName } from "../../conversion/ids.js";
import type { ConversionNote, Notes } from "../../conversion/notes.js";
import { type Fields, yamlText } from "../../conversion/tree.js";
import { loadProject } from "../../project/project.js";
import { type Diagnostic, SpecError } from "../../spec/diagnostic.js";

const IMPORTED = "imported.yaml";

/** The loader checks the tables in a contract's queries only if a product uses the contract. */
function placeholderProducts(specs: readonly Fields[]): string {
  const taken = specs.map(({ id }) => id);
  const unused = specs.filter(({ kind, id }) => kind === "Contract" && !specs.some(({ contract }) => contract === id));
  const products = unused.map(({ id: contract }, index) => {
    const id = freeName(`stand_in${index}`, taken);
    return yamlText({ kind: "Product", id, source: { file: "rows.csv" }, contract });
  });
  return products.join("---\n");
}

async function diagnosticsOf(text: string, specs: readonly Fields[]): Promise<Diagnostic[]> {
  if (Buffer.byteLength(text) > LIMITS.specBytes) {
    const message = `The specs would be larger than ${mebibytes(LIMITS.specBytes)}, the limit of a spec file.`;
    throw new DataRaftError("usage", message, "Split the tables over several contracts.");
  }
  const root = mkdtempSync(join(tmpdir(), "dataraft-odcs-"));
  try {
    mkdirSync(join(root, "specs"));
    writeFileSync(join(root, "specs", IMPORTED), text);
    writeFileSync(join(root, "specs", "stand-ins.yaml"), placeholderProducts(specs));
    (await loadProject(root)).close();
    return [];
  } catch (error) {
    if (error instanceof SpecError) return error.diagnostics;
    throw error;
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

/** The smallest part that can be removed without changing the meaning of the rest. Empty for the whole document. */
function removablePart({ kind }: Fields, path: string[]): string[] {
  const [key = "kind", second] = path;
  if (kind === "SLA" || ["kind", "id", "contract"].includes(key)) return [];
  if (key === "columns") return path[2] === "type" ? path.slice(0, 2) : path.slice(0, second === undefined ? 0 : 3);
  if (key === "source")
    return second === undefined || second === "file" ? [] : path.slice(0, second === "columns" ? 4 : 2);
  return path.slice(0, { quality: 2, outputs: 3 }[key] ?? 1);
}

function childOf(parent: unknown, step: string): unknown {
  return parent instanceof Map ? parent.get(step) : (parent as Fields | undefined)?.[step];
}

function noteFor(spec: Fields, path: string[]): Pick<ConversionNote, "kind" | "name"> {
  const [key, , setting] = path;
  if (!key) return { kind: spec.kind === "Contract" ? "column" : "detail", name: `${spec.kind} ${spec.id}` };
  const ruleName = key === "quality" && childOf(path.reduce(childOf, spec), "name");
  const name = [spec.id, ...(ruleName ? [ruleName] : path.slice(key === "columns" ? 1 : 0))].join(".");
  if (key === "columns" && !setting) return { kind: "column", name };
  const affectsChecks = ["columns", "quality", "key", "source", "quarantine_invalid"].includes(key);
  return { kind: affectsChecks ? "check" : "detail", name };
}

function remove(parent: unknown, child: unknown, step: string): void {
  if (parent instanceof Map) parent.delete(step);
  else if (!Array.isArray(parent)) delete (parent as Fields)[step];
  else if (parent.includes(child)) parent.splice(parent.indexOf(child), 1);
}

/** Returns specs that validate as a project of their own. Each round removes something, so the loop ends. */
export async function validSpecs(specs: Fields[], notes: Notes): Promise<string> {
  for (;;) {
    const text = specs.map((spec) => yamlText(spec)).join("---\n");
    const diagnostics = await diagnosticsOf(text, specs);
    if (!diagnostics.length) return text;
    const pathOf = pathFinder(text);
    const removals = new Map<string, () => void>();
    for (const diagnostic of diagnostics) {
      const { file, message } = diagnostic;
      const [index = "0", ...inner] = pathOf(diagnostic);
      const spec = specs[Number(index)];
      if (!spec || !file.endsWith(IMPORTED)) continue;
      const part = removablePart(spec, inner);
      const path = [index, ...part];
      if (removals.has(path.join("\n"))) continue;
      // Look the part up now and remove it later, because a removal shifts the later items of a list.
      const [parent, child] = [path.slice(0, -1).reduce<unknown>(childOf, specs), path.reduce<unknown>(childOf, specs)];
      if (child === undefined) continue;
      const { kind, name } = noteFor(spec, part);
      notes.add(kind, name, message);
      removals.set(path.join("\n"), () => remove(parent, child, path.at(-1) ?? ""));
    }
    if (!removals.size) throw new SpecError(diagnostics, "The import");
    for (const removal of removals.values()) removal();
  }
}
