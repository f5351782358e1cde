import type { PolicyDecision } from "./policy.js";

export const LIFECYCLE_STATES = ["draft", "validated", "active", "deprecated", "retired"] as const;
export type LifecycleState = (typeof LIFECYCLE_STATES)[number];

export interface LifecycleFacts {
  product: string;
  /** A run has accepted exactly this definition. */
  isAcceptedByRun: boolean;
  /** The policy decisions for the event `activate`. */
  policies: readonly PolicyDecision[];
}

/** Why the change of state is not allowed, or undefined if it is allowed. */
export function transitionProblem(
  from: LifecycleState,
  to: LifecycleState,
  facts: LifecycleFacts,
): { message: string; remedy: string } | undefined {
  const { product } = facts;
  const next = LIFECYCLE_STATES[LIFECYCLE_STATES.indexOf(from) + 1];
  if (to !== "retired" && to !== next) {
    const remedy = next
      ? `Its next step is \`dataraft lifecycle ${product} ${next}\`.`
      : "Retirement is final: give its successor a new id.";
    return { message: `${product} is ${from}, and moves forward one step at a time.`, remedy };
  }
  if (to === "validated" && !facts.isAcceptedByRun) {
    return {
      message: `No run has accepted the current definition of ${product}.`,
      remedy: `Run \`dataraft run ${product}\` first.`,
    };
  }
  const blocking = facts.policies.filter(({ decision }) => decision === "block");
  return blocking.length
    ? {
        message: blocking.map(({ message }) => message).join(" "),
        remedy: "Complete the product's spec, and try again.",
      }
    : undefined;
}
