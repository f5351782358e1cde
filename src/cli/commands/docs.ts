import type { Command } from "commander";
import { examples, perform } from "../options.js";

export function addDocs(program: Command): void {
  const command = program
    .command("docs")
    .description("write a catalog site that opens from disk; it holds no rows")
    .option("--out <dir>", "a new or empty folder, or an earlier site (default: site, in the project)");
  examples(command, [
    ["docs", "Then open site/index.html"],
    ["docs --out /srv/www/catalog", "After each publication, for the products' consumers"],
  ]);
  perform<{ out?: string }>(command, async (invocation, _, { out }) => {
    const [project, { writeDocs }, { siteFiles }, { docsView }] = await Promise.all([
      invocation.project(),
      import("../../operations/docs.js"),
      import("../../views/site/site.js"),
      import("../../views/site/summary.js"),
    ]);
    const value = await writeDocs(project, siteFiles, { ...invocation.work, out });
    return { value, view: () => docsView(value, invocation.quiet) };
  });
}
