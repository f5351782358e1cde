import type { Command } from "commander";
import { EXIT } from "../exit-code.js";
import { actorOption, examples, setAction, waitOption } from "../options.js";

export function addLifecycle(program: Command): void {
  const command = program
    .command("lifecycle")
    .description("show or change a product's lifecycle state")
    .argument("<product>", "the id of the product")
    .argument("[state]", "the next state: validated, active, deprecated or retired")
    .addOption(actorOption())
    .addOption(waitOption());
  examples(command, [
    ["lifecycle portfolio", "Show the current state and its history"],
    ["lifecycle portfolio validated", "Mark the product as validated, after a successful run"],
  ]);
  setAction<{ actor?: string; wait?: number }>(command, async (invocation, [product = "", state], options) => {
    const [project, { lifecycle }, { lifecycleView }] = await Promise.all([
      invocation.project(),
      import("../../operations/lifecycle.js"),
      import("../../views/lifecycle.js"),
    ]);
    const value = await lifecycle(project, product, { ...invocation.work, ...options, state });
    return {
      value,
      view: () => lifecycleView(value, invocation.quiet),
      exitCode: value.refusal ? EXIT.refused : EXIT.ok,
    };
  });
}
