import type { Command } from "commander";
import { EXIT } from "../exit-code.js";
import { examples, perform } from "../options.js";

export function addValidate(program: Command): void {
  const command = program.command("validate").description("check the specs, SQL included, without reading any data");
  examples(command, [["validate", "Every problem at once, each with its place and a remedy"]]);
  perform(command, async (invocation) => {
    const [{ validate }, { validateView }] = await Promise.all([
      import("../../operations/validate.js"),
      import("../../views/validate.js"),
    ]);
    const value = validate(await invocation.project());
    const isRefused = value.products.some(({ policies }) => policies.some(({ decision }) => decision === "block"));
    return { value, view: () => validateView(value, invocation.quiet), exitCode: isRefused ? EXIT.refused : EXIT.yes };
  });
}
