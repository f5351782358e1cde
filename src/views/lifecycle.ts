import type { Lifecycle } from "../operations/lifecycle.js";
import { bold, cyan, formatTime, red, statusText } from "./style.js";
import { table } from "./table.js";

export function lifecycleView({ product, state, steps, refusal }: Lifecycle, quiet: boolean): string[] {
  if (refusal) return [`${red("refused:")} ${refusal.message}`, `         ${cyan(refusal.remedy)}`];
  if (quiet) return [];
  const rows = steps.map((step) => [
    formatTime(step.at),
    `${step.from} → ${step.to}`,
    step.by,
    [step.refusal ? red("refused") : [], step.policies.map(({ id, decision }) => `${id}: ${statusText(decision)}`)]
      .flat()
      .join(", "),
  ]);
  return [
    `${bold(product)} is ${bold(state)}.`,
    ...(rows.length ? ["", ...table(["when", "step", "by", "decisions"], rows)] : []),
  ];
}
