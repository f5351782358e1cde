import { DataRaftError, present } from "../base/errors.js";
import type { Stored } from "../compile/flow.js";
import { select } from "../graph/selectors.js";
import { decidePolicies, type Project } from "../project/project.js";
import type { Product } from "../spec/definitions.js";
import type { Manifest, RunReport } from "../store/records.js";
import type { Releases } from "../store/releases.js";
import { GraphBuild } from "./building/graph-build.js";
import { Sources } from "./building/sources.js";
import { needsDate, refuseFuture, resolveDate } from "./business-date.js";
import { commitRelease } from "./publishing/commit.js";
import { deliver } from "./publishing/deliver.js";
import { findCached } from "./publishing/fingerprint.js";
import { releaseReport } from "./publishing/release-report.js";
import { startReport } from "./report.js";
import type { BuildOptions } from "./run.js";
import { attempt, confine, inSession, type Session, type SessionOptions } from "./session.js";

export interface PublishOptions extends BuildOptions, SessionOptions {
  /** Releases even if nothing has changed. */
  force?: boolean;
  allowFuture?: boolean;
}

/** One selected product on its way to its ports. */
interface Candidate {
  product: Product;
  releases: Releases;
  cached?: Manifest;
}

function selectedProducts({ graph }: Project, selectors: readonly string[] = []): Product[] {
  const products = select(graph, selectors).map((id) => graph.product(id));
  const chosen = selectors.length ? products : products.filter(({ ports }) => ports.length);
  if (chosen.length) return chosen;
  throw new DataRaftError(
    "usage",
    "No product has outputs, so there is nothing to publish.",
    "Name a product, as in `dataraft publish ID`, or give one outputs.",
  );
}

async function release(
  session: Session,
  project: Project,
  sources: Sources,
  { product, releases, cached }: Candidate,
  flow?: Stored,
): Promise<void> {
  const report = present(session.reports.get(product.id));
  session.signal?.throwIfAborted();
  if (!cached) session.onProgress?.({ type: "step", product: product.id, doing: "writing the release" });
  const manifest = cached ?? (await commitRelease(session, project, sources, releases, present(flow)));
  if (cached) Object.assign(report, releaseReport(cached), { policies: report.policies });
  Object.assign(report, { status: cached ? "cached" : "published", release: manifest.release });
  await deliver(session, { releases, manifest, ports: product.ports, report, restores: true });
}

async function publishAll(
  session: Session,
  project: Project,
  sources: Sources,
  products: Product[],
  force: boolean,
): Promise<void> {
  await confine(session, sources.locate(project.settings.root, session.businessDate));
  const candidates: Candidate[] = [];
  for (const product of products) {
    const report = present(session.reports.get(product.id));
    if (report.policies.some(({ decision }) => decision === "block")) report.status = "blocked";
    if (report.status === "blocked" || report.error) continue;
    await attempt(session, product.id, async () => {
      const releases = session.store.releases(product.id);
      const { manifest, warning } = force ? {} : await findCached(session, project, sources, releases);
      if (warning) report.warnings.push(warning);
      candidates.push({ product, releases, cached: manifest });
    });
  }

  const refused = new Set(
    products.filter((product) => !candidates.some((candidate) => candidate.product === product)).map(({ id }) => id),
  );
  // A cached release says nothing about policies that an upstream product would break today.
  const isClear = ({ id }: Product): boolean =>
    [...project.graph.needed([id])].every(
      (other) =>
        !refused.has(other) &&
        decidePolicies(project, other, ["validate"]).every(({ decision }) => decision !== "block"),
    );
  for (const candidate of candidates) if (candidate.cached && !isClear(candidate.product)) candidate.cached = undefined;
  const fresh = candidates.flatMap(({ product, cached }) => (cached ? [] : product.id));
  const accepted = await new GraphBuild(session, project, sources).run(fresh, fresh, refused);
  for (const candidate of candidates) {
    const { id } = candidate.product;
    if (candidate.cached || accepted.has(id))
      await attempt(session, id, () => release(session, project, sources, candidate, accepted.get(id)));
    session.onProgress?.({ type: "done", report: present(session.reports.get(id)) });
  }
}

/** Checks policies, builds and checks, commits a release of each selected product, and delivers it through its ports. */
export async function publish(project: Project, options: PublishOptions = {}): Promise<RunReport> {
  const { graph, settings } = project;
  const products = selectedProducts(project, options.select);
  const sources = new Sources(graph, graph.needed(products.map(({ id }) => id)), options.sources);
  if (options.businessDate === undefined) {
    const timed = products.find(({ ports }) => ports.some(({ sla }) => sla));
    if (timed) throw needsDate(`${timed.id} has a port with an SLA`);
    sources.refuseUndated();
  }
  const now = new Date();
  const businessDate = resolveDate(options.businessDate ?? "today", products, settings.timezone, now);
  if (!options.allowFuture) refuseFuture(businessDate, settings.timezone, now);
  const selected = products.map((product) => ({
    ...startReport(product),
    policies: decidePolicies(project, product.id, ["validate", "publish"]),
  }));
  return inSession(settings, { command: "publish", businessDate, selected, writes: true }, options, (session) =>
    publishAll(session, project, sources, products, options.force ?? false),
  );
}
