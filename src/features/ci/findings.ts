// The errors and warnings of `validate` as CI annotations, with paths relative to the repository.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isInside, projectPath, realPath } from "../../base/files.js";
import { findRoot } from "../../project/folder.js";
import type { Project } from "../../project/project.js";
import type { Validation } from "../../queries/validate.js";
import { type Diagnostic, diagnostic } from "../../spec/diagnostic.js";

export interface Finding extends Diagnostic {
  level: "error" | "warning";
  title: string;
}

/** Falls back to `workspace` for a checkout that has no .git folder. */
function repositoryOf(root: string, workspace?: string): string {
  for (let folder = root; folder !== dirname(folder); folder = dirname(folder))
    if (existsSync(join(folder, ".git"))) return folder;
  return workspace && isInside(realPath(workspace), root) ? realPath(workspace) : root;
}

export function withRepositoryPaths(findings: readonly Finding[], directory: string, workspace?: string): Finding[] {
  const root = findRoot(directory);
  const repository = repositoryOf(root, workspace);
  return findings.map((finding) => ({ ...finding, file: projectPath(repository, resolve(root, finding.file)) }));
}

export function specFindings(diagnostics: readonly Diagnostic[]): Finding[] {
  return diagnostics.map((one) => ({ ...one, level: "error", title: "Invalid spec" }));
}

/** Each finding points to the id of the product that breaks the policy. */
export function policyFindings({ graph }: Project, { products }: Validation): Finding[] {
  return products.flatMap((product) =>
    product.policies
      .filter(({ decision }) => decision !== "pass")
      .map(({ id, decision, message }) => ({
        ...diagnostic("policy-violation", graph.product(product.id).at.get("id"), message, ""),
        level: decision === "block" ? "error" : "warning",
        title: `Policy ${id}`,
      })),
  );
}
