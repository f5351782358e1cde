import {
  findInitTarget,
  type InitOptions,
  inferDrafts,
  type NewProduct,
  sampleDraft,
} from "../features/infer/scaffold/drafts.js";
import { type InitResult, writeProject } from "../features/infer/scaffold/write-project.js";

export type { InitOptions, InitResult, NewProduct };

/** Creates a project or adds products to one. It replaces no file, and removes what it wrote if it fails. */
export async function init(options: InitOptions = {}): Promise<InitResult> {
  const { directory = ".", from = [] } = options;
  const target = await findInitTarget(directory, from.length > 0);
  const drafts = from.length ? await inferDrafts(from, target, options) : [sampleDraft(target, options)];
  return writeProject(target, drafts, options);
}
