import { configured, serve } from "../catalogs/support.js";
import { COLUMNS } from "../support/publishing.js";
import { Sandbox } from "../support/sandbox.js";

export const [GOOD, BAD] = ["id,v\n1,a\n", "id,v\n1,a\nsecret-cell,b\n"];

export const day = (number) => `2026-10-${String(number).padStart(2, "0")}`;

/** A project whose webhook is a server on the loopback interface. `heard` gives the messages since its last call. */
export async function withWebhook(project = new Sandbox().product(BAD, COLUMNS), settings = {}) {
  const server = await serve();
  configured({ alerts: [{ webhook: `${server.url}/hook/T0KEN`, ...settings }] }, project);
  const heard = () =>
    server.taken
      .splice(0)
      .map(({ incidents }) =>
        incidents
          .map(({ state, kind, product, business_date }) => `${state} ${kind} ${product} ${business_date?.slice(8)}`)
          .join(", "),
      );
  return { project, server, heard };
}
