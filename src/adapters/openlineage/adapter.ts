import { resolve } from "node:path";
import { openLineage } from "#settings";
import { unavailable } from "../../base/errors.js";
import { projectPath } from "../../base/files.js";
import type { OpenLineageSpec } from "../../spec/schema/catalog.js";
import type { Catalog } from "../catalog.js";
import { bareUrl, isHttp } from "../catalog-address.js";
import type { Adapter, Description, SettingProblem } from "../protocol.js";

function describe({ openlineage }: OpenLineageSpec, { root }: { root: string }): Description {
  if (isHttp(openlineage) || openlineage.startsWith("${")) return { place: bareUrl(openlineage) };
  return { place: projectPath(root, resolve(root, openlineage)), isFile: true };
}

function check({ openlineage }: OpenLineageSpec): SettingProblem[] {
  // `localhost:5000` would otherwise become a file of that name.
  if (isHttp(openlineage) || !/^[\w.+-]{2,}:[/\d]/.test(openlineage)) return [];
  const remedy = "Start a URL with http:// or https://, and write a file as a plain path.";
  return [{ key: "openlineage", message: "This is neither an HTTP URL nor a path.", remedy }];
}

const catalog: Catalog<OpenLineageSpec> = {
  schema: openLineage,
  describe,
  check,
  send: async (settings, event, context) => {
    // The address is checked again, now that each `${NAME}` has its value.
    const [problem] = check(settings);
    if (problem) throw unavailable("Its address is neither an HTTP URL nor a path.", problem.remedy);
    await (await import("./send.js")).send(settings, event, context);
  },
};

export const openlineage: Adapter = { name: "openlineage", catalog };
