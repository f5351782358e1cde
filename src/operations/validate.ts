import type { PolicyDecision } from "../governance/policy.js";
import { decidePolicies, type Project } from "../project/project.js";
import type { Diagnostic } from "../spec/diagnostic.js";

export interface Validation {
  /** Empty: a project with diagnostics does not load. */
  diagnostics: Diagnostic[];
  products: { id: string; policies: PolicyDecision[] }[];
}

/** What is left to decide once a project has loaded: the policies of the event `validate`. */
export function validate(project: Project): Validation {
  const { graph } = project;
  return {
    diagnostics: [],
    products: graph.ordered(graph.ids()).map((id) => ({ id, policies: decidePolicies(project, id, ["validate"]) })),
  };
}
