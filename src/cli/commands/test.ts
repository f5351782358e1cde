import type { Command } from "commander";
import { EXIT } from "../exit-code.js";
import { junitOption, withJunit } from "../junit-option.js";
import { examples, perform, revealOption, SELECTORS } from "../options.js";

const EXIT_CODES = { passed: EXIT.yes, failed: EXIT.refused, error: EXIT.unavailable };

export function addTest(program: Command): void {
  const command = program
    .command("test")
    .description("run the tests of products; touch no release and no target")
    .argument("[selectors...]", `ids of tests, or their products: ${SELECTORS}; default: all`)
    .addOption(junitOption())
    .addOption(revealOption());
  examples(command, [
    ["test", "Run every test"],
    ["test policies+", "Those of a product and of all that depends on it"],
    ["test --quiet --junit reports/junit.xml", "For CI"],
  ]);
  perform<{ junit?: string; reveal?: boolean }>(command, async (invocation, select, { junit, reveal }) => {
    const value = await withJunit(
      invocation,
      { command: "test", file: junit },
      import("../../operations/test.js"),
      ({ test }, project) => test(project, { ...invocation.work, select, reveal }),
    );
    const { testView } = await import("../../views/test.js");
    return { value, view: () => testView(value, invocation.quiet), exitCode: EXIT_CODES[value.status] };
  });
}
