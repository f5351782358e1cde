import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { EXIT } from "../exit-code.js";
import { examples, setAction } from "../options.js";

function addSetting(text: string, settings: Record<string, unknown> = {}): Record<string, unknown> {
  const [, key, value = ""] = /^(\w+)=(.*)$/s.exec(text) ?? [];
  if (!key) throw new InvalidArgumentError("It must be KEY=VALUE, such as mode=append.");
  return { ...settings, [key]: /^(true|false|0|[1-9]\d{0,8})$/.test(value) ? JSON.parse(value) : value };
}

export function addAdapter(program: Command): void {
  const command = program.command("adapter").description("test that an adapter follows the protocol");
  examples(command, [
    ["adapter test ./my-adapter.js", "Test writing, reading and failure handling in temporary locations"],
    ["adapter test postgres --set 'postgres=${TEST_URL}'", "Test a built-in adapter against your own server"],
  ]);
  const test = command
    .command("test")
    .description("run the conformance tests on an adapter")
    .argument("<module>", "a file path, a package name, or the name of a built-in adapter")
    .option("--set <key=value>", "override one of the adapter's example settings (repeatable)", addSetting);
  setAction<{ set?: Record<string, unknown> }>(test, async (invocation, [module = ""], { set }) => {
    const [{ testModule }, { conformanceView }] = await Promise.all([
      import("../../operations/adapter-test.js"),
      import("../../views/conformance.js"),
    ]);
    const value = await testModule(module, resolve("."), { ...invocation.work, settings: set });
    const exitCode = value.adapters.every(({ status }) => status === "passed") ? EXIT.ok : EXIT.refused;
    return {
      value,
      view: () => value.adapters.flatMap((report) => conformanceView(report, invocation.quiet)),
      exitCode,
    };
  });
}
