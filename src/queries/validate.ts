import type { PolicyDecision } from "../governance/policy.js";
import { decidePolicies, type Project } from "../project/project.js";
import type { Diagnostic } from "../spec/diagnostic.js";

export interface Validation {
  /** Always empty, because a project with diagnostics does not load. */
  diagnostics: Diagnostic[];
  products: { id: string; policies: PolicyDecision[] }[];
}

/** Evaluates the policies of the `validate` event. Loading the project has already checked everything else. */
export function validate(project: Project): Validation {
  const { graph } = project;
  return {
    diagnostics: [],
    products: graph.ordered(graph.ids()).map((id) => ({ id, policies: decidePolicies(project, id, ["validate"]) })),
  };
}
