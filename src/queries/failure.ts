// Why a product's run failed. It leaves out messages, which may have values that were computed from the rows.
import type { CheckResult } from "../store/records/evidence.js";
import type { ProductReport, ProductStatus, RunReport } from "../store/records/run-report.js";
import type { RunEntry } from "../store/runs.js";

export interface Cause {
  product: string;
  status: ProductStatus;
  /** The checks that failed. */
  checks: Pick<CheckResult, "name" | "failed" | "total">[];
  /** The policies that blocked it. */
  policies: string[];
}

export interface Failure extends Pick<RunEntry, "run_id" | "command" | "business_date"> {
  /** The product itself, or the products that it needs and that failed. */
  causes: Cause[];
}

function causeOf({ id, status, checks, policies }: ProductReport, command: RunReport["command"]): Cause {
  return {
    product: id,
    status,
    checks: checks.flatMap(({ name, status: result, failed, total }) =>
      result === "failed" || result === "error" ? { name, failed, total } : [],
    ),
    // A plain run only says that a policy would block the publication.
    policies: policies.flatMap(({ id: policy, decision, when }) =>
      decision === "block" && (command !== "run" || when === "validate") ? policy : [],
    ),
  };
}

export function failureOf(id: string, { run_id, command, business_date }: RunEntry, report?: RunReport): Failure {
  const products = report?.products ?? [];
  const own = products.find((product) => product.id === id);
  const atFault = own?.status === "skipped" ? own.blocked_by : [id];
  const causes = products.flatMap((product) => (atFault.includes(product.id) ? causeOf(product, command) : []));
  return { run_id, command, business_date, causes };
}
