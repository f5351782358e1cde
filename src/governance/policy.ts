import { instantText } from "../base/time.js";
import { list } from "../base/words.js";
import type { Definition, Policy, Product } from "../spec/definitions.js";
import { hasClassification } from "./classification.js";

export interface PolicyDecision {
  id: string;
  version: string;
  when: Policy["when"];
  decision: "pass" | "warn" | "block";
  /** The required paths that the definition leaves empty. */
  missing: string[];
  /** Why it did not pass. */
  message: string;
  evaluated_at: string;
}

/** Validates a definition against a policy's `schema`, and returns a message for each violation. */
export type PolicySchemaValidator = (policy: Policy, subject: object) => string[];

/** What a policy sees: the product's definition, with its contract's fields filling the gaps. */
function subjectOf(definition: Definition): object {
  const quality = [...(definition.contract.quality ?? []), ...(definition.quality ?? [])];
  // `require: [contract]` asks for a contract that someone wrote.
  const { contract, ...rest } = definition;
  return { ...contract, ...(contract.inferred ? rest : definition), ...(quality.length ? { quality } : {}) };
}

function isFilled(value: unknown, [step, ...rest]: string[]): boolean {
  if (value === null || value === undefined) return false;
  if (typeof value !== "object") return step === undefined && String(value).trim() !== "";
  const parts = Object.values(value);
  if (step === undefined) return parts.length > 0;
  if (Object.hasOwn(value, step)) return isFilled((value as Record<string, unknown>)[step], rest);
  // `outputs.sla` and `columns.*.description` require the value in every entry.
  if (step !== "*" && !Array.isArray(value)) return false;
  return parts.length > 0 && parts.every((part) => isFilled(part, step === "*" ? rest : [step, ...rest]));
}

export function decide(
  product: Product,
  when: Policy["when"],
  validateSchema: PolicySchemaValidator,
  now: Date,
): PolicyDecision[] {
  const subject = subjectOf(product.definition);
  const applies = ({ spec }: Policy): boolean =>
    !spec.classification || hasClassification(product.contract, spec.classification);
  return product.policies
    .filter((policy) => policy.when === when && applies(policy))
    .map((policy) => {
      const missing = policy.require.filter((path) => !isFilled(subject, path.split(".")));
      const violations = [
        ...(missing.length ? [`it has no ${list(missing)}`] : []),
        ...validateSchema(policy, subject),
      ];
      const because = policy.spec.description ? ` ${policy.spec.description}` : "";
      return {
        id: policy.id,
        version: policy.version,
        when,
        decision: violations.length ? policy.action : "pass",
        missing,
        message: violations.length
          ? `${product.id} breaks the policy ${policy.id}: ${violations.join("; ")}.${because}`
          : "",
        evaluated_at: instantText(now),
      };
    });
}
