import type { Command } from "commander";
import { EXIT } from "../exit-code.js";
import { examples, perform, SELECTORS } from "../options.js";

export function addVerify(program: Command): void {
  const command = program
    .command("verify")
    .description("check every release's files and the chain of manifests")
    .argument("[selectors...]", `${SELECTORS}; default: all`);
  examples(command, [["verify --quiet", "For cron: speaks only of damage"]]);
  perform(command, async (invocation, select) => {
    const loading = select.length ? invocation.project() : invocation.site();
    const [site, { verify }, { verifyView }] = await Promise.all([
      loading,
      import("../../operations/verify.js"),
      import("../../views/history.js"),
    ]);
    const value = await verify(site, { ...invocation.work, select });
    const isIntact = value.releases.every(({ status }) => status === "verified" || status === "pruned");
    return { value, view: () => verifyView(value, invocation.quiet), exitCode: isIntact ? EXIT.yes : EXIT.refused };
  });
}
