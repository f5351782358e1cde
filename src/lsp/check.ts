// Checks a project as `dataraft validate` does: each environment in turn, up to the first that fails.
import { policyFindings } from "../features/ci/findings.js";
import { type Analysis, analyse, type Repetition } from "../project/analyse.js";
import { settingsFrom } from "../project/folder.js";
import type { SpecSource } from "../project/source.js";
import { validate } from "../queries/validate.js";
import { Diagnostics, diagnostic } from "../spec/diagnostic.js";
import type { ReadOptions } from "../spec/read-configuration.js";
import type { Problem } from "./problems.js";

export function problemsIn(diagnostics: Diagnostics): Problem[] {
  return diagnostics.list().map((found) => ({ found, fix: () => diagnostics.fixOf(found) }));
}

/** The environments that `validate` checks. A project without any has one entry, undefined. */
export function environmentsOf(source: SpecSource, options: ReadOptions): (string | undefined)[] {
  const names = settingsFrom(source, new Diagnostics()).configuration.environments?.names ?? [];
  // The name may be meant for another project of the workspace.
  if (options.env !== undefined && names.includes(options.env)) return [options.env];
  return names.length ? names : [undefined];
}

export function adapterNotice({ configuration: { spec, at } }: Analysis, options: ReadOptions): Problem[] {
  if (!options.skipsAdapters || !spec.adapters?.length) return [];
  const message = "The editor does not check the settings of these adapters, because loading them runs their code.";
  const remedy = "If you trust this project, start `dataraft lsp` with --trust.";
  return [{ found: diagnostic("cannot-check", at.get("adapters").label, message, remedy), level: "information" }];
}

export async function checkEnvironment(
  source: SpecSource,
  diagnostics: Diagnostics,
  options: ReadOptions,
  repetition: Repetition,
): Promise<{ analysis: Analysis; problems: Problem[] }> {
  const analysis = await analyse(source, diagnostics, options, repetition);
  if (diagnostics.size || repetition.signal?.aborted) return { analysis, problems: problemsIn(diagnostics) };
  const findings = policyFindings(analysis.project, validate(analysis.project));
  return { analysis, problems: findings.map((found) => ({ found, level: found.level })) };
}
