import type { Command } from "commander";
import { EXIT } from "../exit-code.js";
import { actorOption, examples, perform, waitOption } from "../options.js";

export function addLifecycle(program: Command): void {
  const command = program
    .command("lifecycle")
    .description("show a product's state, or move it one step on")
    .argument("<product>")
    .argument("[state]", "validated, active, deprecated or retired")
    .addOption(actorOption())
    .addOption(waitOption());
  examples(command, [
    ["lifecycle portfolio", "Its state, and every step so far"],
    ["lifecycle portfolio validated", "Once a run has accepted it"],
  ]);
  perform<{ actor?: string; wait?: number }>(command, async (invocation, [product = "", state], options) => {
    const [project, { lifecycle }, { lifecycleView }] = await Promise.all([
      invocation.project(),
      import("../../operations/lifecycle.js"),
      import("../../views/lifecycle.js"),
    ]);
    const value = await lifecycle(project, product, { ...invocation.work, ...options, state });
    return {
      value,
      view: () => lifecycleView(value, invocation.quiet),
      exitCode: value.refusal ? EXIT.refused : EXIT.yes,
    };
  });
}
