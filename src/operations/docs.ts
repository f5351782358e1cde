import { join, resolve } from "node:path";
import { DataRaftError } from "../base/errors.js";
import type { Project } from "../project/project.js";
import { type Catalog, catalog } from "./catalog/catalog.js";
import { SiteFolder } from "./catalog/site-folder.js";
import type { WorkOptions } from "./events.js";

export interface DocsOptions extends WorkOptions {
  /** Default: `site` under the project's root. */
  out?: string;
}

export interface DocsResult {
  /** The page to open. */
  index: string;
  products: number;
  files: string[];
  /** The pages of products that are gone. */
  removed: string[];
  /** Records that could not be read. The pages say so too. */
  warnings: string[];
}

/** `render` gives each file's text by its name. It is handed in, since operations do not know views. */
export async function writeDocs(
  project: Project,
  render: (catalog: Catalog) => Map<string, string>,
  { out = join(project.settings.root, "site"), ...work }: DocsOptions = {},
): Promise<DocsResult> {
  if (out === "-" || !out) throw new DataRaftError("usage", "A site is a folder of files.", "Give --out a folder.");
  const folder = new SiteFolder(project, resolve(out));
  const gathered = await catalog(project, work);
  const files = render(gathered);
  return {
    index: join(folder.path, "index.html"),
    products: gathered.products.length,
    files: [...files.keys()],
    removed: folder.write(files),
    warnings: gathered.products.flatMap(({ id, damage }) => damage.map((message) => `${id}: ${message}`)),
  };
}
