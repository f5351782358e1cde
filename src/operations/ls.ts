import { type Selection, selectProducts } from "../pipeline/shared/selection.js";
import type { Project } from "../project/project.js";

export interface ListedProduct {
  id: string;
  /** The spec that defines it, from the project's root. */
  file: string;
  owner: string | null;
  tags: string[];
  group: string | null;
  /** The products that it reads. */
  depends_on: string[];
  ports: string[];
}

/** The selected products, in build order. It reads only the specs. */
export async function ls(project: Project, options: Selection = {}): Promise<{ products: ListedProduct[] }> {
  const { graph } = project;
  const products = (await selectProducts(project, options)).map((id) => {
    const { at, definition, tags, group = null, ports } = graph.product(id);
    const [file, owner] = [at.file.path, definition.owner ?? null];
    return { id, file, owner, tags, group, depends_on: graph.sources(id), ports: ports.map((port) => port.id) };
  });
  return { products };
}
