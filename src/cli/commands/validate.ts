import { type Command, Option } from "commander";
import { DataRaftError, problemOf } from "../../base/errors.js";
import type { Finding } from "../../operations/findings.js";
import type { Validation } from "../../operations/validate.js";
import { SpecError } from "../../spec/diagnostic.js";
import { EXIT } from "../exit-code.js";
import type { Invocation, Outcome } from "../invocation.js";
import { examples, perform } from "../options.js";

async function validated(invocation: Invocation): Promise<Outcome & { value: Validation }> {
  const [{ validate }, { validateView }] = await Promise.all([
    import("../../operations/validate.js"),
    import("../../views/validate.js"),
  ]);
  const value = validate(await invocation.project());
  const isRefused = value.products.some(({ policies }) => policies.some(({ decision }) => decision === "block"));
  return { value, view: () => validateView(value, invocation.quiet), exitCode: isRefused ? EXIT.refused : EXIT.yes };
}

/** Failures are annotations too: their usual form quotes the specs, which the runner could take for a command. */
async function annotated(invocation: Invocation): Promise<Outcome> {
  const { json, directory = "." } = invocation.options;
  if (json) throw new DataRaftError("usage", "--format github and --json both want stdout.", "Give one of them.");
  const [{ inRepository, policyFindings, specFindings }, { annotationsView, problemAnnotation }] = await Promise.all([
    import("../../operations/findings.js"),
    import("../../views/annotations.js"),
  ]);
  const lines = (findings: Finding[]): string[] =>
    annotationsView(inRepository(findings, directory, process.env.GITHUB_WORKSPACE));
  try {
    const outcome = await validated(invocation);
    const findings = policyFindings(await invocation.project(), outcome.value);
    return findings.length ? { ...outcome, view: () => lines(findings) } : outcome;
  } catch (error) {
    const problem = problemOf(error);
    const view = (): string[] =>
      error instanceof SpecError
        ? [...lines(specFindings(error.diagnostics)), problem.message]
        : [problemAnnotation(problem)];
    return { value: undefined, view, exitCode: EXIT[problem.kind] };
  }
}

export function addValidate(program: Command): void {
  const format = new Option("--format <format>", "github prints annotations for GitHub Actions");
  const command = program
    .command("validate")
    .description("check the specs, SQL included, without reading any data")
    .addOption(format.choices(["text", "github"]).default("text"));
  examples(command, [
    ["validate", "Every problem at once, each with its place and a remedy"],
    ["validate --format github", "The same beside the lines of a pull request"],
  ]);
  perform<{ format: string }>(command, (invocation, _, options) =>
    options.format === "github" ? annotated(invocation) : validated(invocation),
  );
}
