import type { Command } from "commander";
import { EXIT } from "../exit-code.js";
import { junitOption, withJunit } from "../junit-option.js";
import { examples, revealOption, SELECTORS, selectorsOf, setAction } from "../options.js";

const EXIT_CODES = { passed: EXIT.ok, failed: EXIT.refused, error: EXIT.unavailable };

export function addTest(program: Command): void {
  const command = program
    .command("test")
    .summary("run the unit tests of products")
    .description("Run the unit tests of products. Tests do not touch releases or targets.")
    .addOption(junitOption())
    .addOption(revealOption());
  selectorsOf(command, `test ids, or ${SELECTORS} (default: all)`);
  examples(command, [
    ["test", "Run every test"],
    ["test policies+", "Test a product and everything downstream"],
    ["test --quiet --junit reports/junit.xml", "Write a JUnit report for CI"],
  ]);
  setAction<{ junit?: string; reveal?: boolean; exclude?: string[] }>(
    command,
    async (invocation, select, { junit, ...options }) => {
      invocation.needsValidTests = true;
      const value = await withJunit(
        invocation,
        { command: "test", file: junit },
        import("../../operations/test.js"),
        ({ test }, project) => test(project, { ...invocation.work, ...options, select }),
      );
      const { testView } = await import("../../views/test.js");
      return { value, view: () => testView(value, invocation.quiet), exitCode: EXIT_CODES[value.status] };
    },
  );
}
