import { type Command, Option } from "commander";
import { DataRaftError, problemOf } from "../../base/errors.js";
import type { Finding } from "../../features/ci/findings.js";
import type { Validation } from "../../operations/validate.js";
import { SpecError } from "../../spec/diagnostic.js";
import { EXIT } from "../exit-code.js";
import type { Invocation, Outcome } from "../invocation.js";
import { examples, setAction } from "../options.js";

async function validateAsText(invocation: Invocation): Promise<Outcome & { value: Validation }> {
  invocation.needsValidTests = true;
  const [{ environmentNames }, { validate }, { validateView }] = await Promise.all([
    import("../../project/project.js"),
    import("../../operations/validate.js"),
    import("../../views/validate.js"),
  ]);
  const isRefused = ({ products }: Validation): boolean =>
    products.some(({ policies }) => policies.some(({ decision }) => decision === "block"));
  // Unless one environment is named, each is checked, up to the first that fails.
  let last: Validation | undefined;
  for (const name of invocation.loadOptions.env === undefined ? environmentNames(invocation.options.directory) : []) {
    invocation.useEnvironment(name);
    last = validate(await invocation.project());
    if (isRefused(last)) break;
  }
  const value = last ?? validate(await invocation.project());
  return {
    value,
    view: () => validateView(value, invocation.quiet),
    exitCode: isRefused(value) ? EXIT.refused : EXIT.ok,
  };
}

/** Errors are annotations too, because their usual output quotes spec text that the runner could execute. */
async function validateAsAnnotations(invocation: Invocation): Promise<Outcome> {
  const { json, directory = "." } = invocation.options;
  if (json)
    throw new DataRaftError("usage", "--format github and --json cannot both write to stdout.", "Use only one.");
  const [{ withRepositoryPaths, policyFindings, specFindings }, { annotationsView, problemAnnotation }] =
    await Promise.all([import("../../features/ci/findings.js"), import("../../views/annotations.js")]);
  const lines = (findings: Finding[]): string[] =>
    annotationsView(withRepositoryPaths(findings, directory, process.env.GITHUB_WORKSPACE));
  try {
    const outcome = await validateAsText(invocation);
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
  const format = new Option("--format <format>", "the output format; github prints annotations for GitHub Actions");
  const command = program
    .command("validate")
    .description("check specs and their SQL without reading data")
    .addOption(format.choices(["text", "github"]).default("text"));
  examples(command, [
    ["validate", "List every problem, with its location and how to fix it"],
    ["validate --format github", "Show the problems as annotations on a pull request"],
  ]);
  setAction<{ format: string }>(command, (invocation, _, options) =>
    options.format === "github" ? validateAsAnnotations(invocation) : validateAsText(invocation),
  );
}
