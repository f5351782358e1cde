// A test decides nothing about a product's rows, so a mistake in one must not stop a run.

import { resolve } from "node:path";
import { LIMITS } from "../base/limits.js";
import { type Diagnostic, Diagnostics } from "../spec/diagnostic.js";
import type { LoadOptions } from "../spec/project-settings.js";
import { analyse, type Project } from "./analyse.js";
import type { Session } from "./session.js";
import { isSqlFile, type SpecSource, withBuffers } from "./source.js";

/** Found in the text, because the document may not parse. Given rows may have a column called kind too. */
function isTest(document: string): boolean {
  const found = [...document.matchAll(/^(|(?!\s*#).*?[ \t{,])["']?kind["']? *: *["']?(\w+)/gm)];
  const outermost = found.filter(([, before]) => !before);
  const [kind] = outermost.length ? outermost : found;
  // A missing `---` must not make a product disappear with the test before it.
  const hasOther = found.some(
    ([, before, other = ""]) => other !== "Test" && (!before || /^(Product|Group)$/.test(other)),
  );
  return kind?.[2] === "Test" && !hasOther;
}

/** The source without the tests in the files that have problems. Undefined if one of these files has no test. */
function withoutBrokenTests(source: SpecSource, diagnostics: readonly Diagnostic[]): SpecSource | undefined {
  const buffers: Record<string, string> = {};
  for (const file of new Set(diagnostics.map((diagnostic) => diagnostic.file))) {
    const content = isSqlFile(file) ? undefined : source.read(resolve(source.root, file));
    const text = content && content.size <= LIMITS.specBytes ? new TextDecoder().decode(content.bytes()) : "";
    const documents = text.split(/^(?=---(?:\s|$))/m);
    if (!documents.some(isTest)) return undefined;
    // The other documents keep their line numbers.
    buffers[file] = documents.map((document) => (isTest(document) ? document.replace(/.+/g, "") : document)).join("");
  }
  return withBuffers(source, buffers);
}

/** Throws the problems of the specs. With `onBrokenTests`, it first tries again without the tests that may cause them. */
export async function validProject(
  source: SpecSource,
  options?: LoadOptions,
  session?: Session,
  ignored: Diagnostic[] = [],
): Promise<Project> {
  const diagnostics = new Diagnostics();
  const { project } = await analyse(source, diagnostics, options, { session });
  if (diagnostics.size) {
    project.close();
    const rest = options?.onBrokenTests && withoutBrokenTests(source, diagnostics.list());
    if (rest) return validProject(rest, options, session, [...ignored, ...diagnostics.list()]);
  }
  const { environment } = project.settings;
  diagnostics.throwIfAny(environment && `The environment ${environment.name}`);
  if (ignored.length) options?.onBrokenTests?.(ignored);
  return project;
}
