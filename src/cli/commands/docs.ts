import type { Command } from "commander";
import { examples, setAction } from "../options.js";

export function addDocs(program: Command): void {
  const command = program
    .command("docs")
    .summary("generate a static data catalog site")
    .description("Generate a static data catalog site. It needs no web server and contains no data rows.")
    .option("--out <dir>", "a new or empty folder, or a previously generated site (default: site/ in the project)");
  examples(command, [
    ["docs", "Generate the site, then open site/index.html"],
    ["docs --out /srv/www/catalog", "Update a shared catalog after each publication"],
  ]);
  setAction<{ out?: string }>(command, async (invocation, _, { out }) => {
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
