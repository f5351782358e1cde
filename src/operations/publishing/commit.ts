import { present } from "../../base/errors.js";
import { VERSION } from "../../base/version.js";
import { typeHolding } from "../../compile/engine-types.js";
import { from, namesOf, orderClause, quoted, type Stored } from "../../compile/flow.js";
import type { Project } from "../../project/project.js";
import { typeName } from "../../spec/column-type.js";
import { Deliveries } from "../../store/deliveries.js";
import type { Manifest } from "../../store/records.js";
import type { Draft, Releases } from "../../store/releases.js";
import type { Sources } from "../building/sources.js";
import type { Session } from "../session.js";
import { fingerprintOf } from "./fingerprint.js";

/** Writes a product's accepted rows as its next release. The caller holds its lock. */
export async function commitRelease(
  session: Session,
  project: Project,
  sources: Sources,
  releases: Releases,
  flow: Stored,
): Promise<Manifest> {
  const { engine, reports, signal } = session;
  const product = project.graph.product(releases.product);
  const { definition_sha256, quarantined, inputs, checks, policies, failing_rows } = present(reports.get(product.id));
  const fields = await engine.describe(flow.sql);
  const others = project.graph.ordered(project.graph.needed([product.id])).filter((id) => id !== product.id);
  // Sorting by the key is left to the ports, since most readers of a release have no use for it.
  const sorted = flow.arranged || !product.contract.key.length;
  const draft: Draft = {
    business_date: session.businessDate,
    run_id: session.runId,
    tool_version: VERSION,
    timezone: project.settings.timezone,
    fingerprint: await fingerprintOf(project, sources, product.id, signal),
    definition: product.definition,
    definition_sha256,
    columns: flow.columns.map(({ name, masked }, index) => ({
      name,
      type: typeName(typeHolding(present(fields[index]).type)),
      masked,
    })),
    key: product.contract.key,
    sorted,
    rows: flow.rows,
    quarantined,
    inputs,
    upstream: others.map((id) => {
      const { version, definition_sha256: hash, inputs: read } = present(reports.get(id));
      return { id, version, definition_sha256: hash, inputs: read };
    }),
    checks,
    policies,
    failing_rows,
  };
  if (product.ports.length) new Deliveries(releases).markOutstanding(releases.nextId());
  const query = `select ${quoted(namesOf(flow))} from ${from(flow)}${sorted ? orderClause(flow) : ""}`;
  return releases.commit(draft, (path) => engine.write(query, path, "format parquet"), signal);
}
