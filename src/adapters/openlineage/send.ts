import { resolve } from "node:path";
import type { OpenLineageSpec } from "../../spec/schema/catalog.js";
import type { CatalogContext, CatalogEvent } from "../catalog.js";
import { isHttp } from "../catalog-address.js";
import { submit } from "../catalog-request.js";
import { appendLine } from "./append-line.js";
import { runEvent } from "./run-event.js";

export async function send(
  settings: OpenLineageSpec,
  event: CatalogEvent,
  { root, signal }: CatalogContext,
): Promise<void> {
  const { openlineage: address, endpoint = "api/v1/lineage", namespace = event.project, token, variables } = settings;
  const body = runEvent(event, namespace, { root, variables });
  if (isHttp(address)) await submit({ url: address, token, signal }, "POST", endpoint, body);
  else appendLine(resolve(root, address), JSON.stringify(body));
}
