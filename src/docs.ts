// The one operation of the library that needs a view, so the two meet here, above both.
import { type DocsOptions, type DocsResult, writeDocs } from "./operations/docs.js";
import type { Project } from "./project/project.js";

/** Writes the catalog site. What draws it is loaded only now. */
export async function docs(project: Project, options?: DocsOptions): Promise<DocsResult> {
  const { siteFiles } = await import("./views/site/site.js");
  return writeDocs(project, siteFiles, options);
}
