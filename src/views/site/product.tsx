/** @jsxImportSource preact */
import type { VNode } from "preact";
import type { CatalogProduct } from "../../features/catalog/catalog.js";
import type { MetricSpec } from "../../spec/schema/metric.js";
import { Contract, Recipe, Rules } from "./definition.js";
import { LatestChecks, Releases, Runs } from "./evidence.js";
import { Graph } from "./graph.js";
import { nodeAnchor } from "./links.js";
import type { Neighbourhood } from "./neighbourhood.js";
import { Metrics } from "./overview.js";
import { Badge, Facts, HEALTH_FIELDS, Section, Tags } from "./parts.js";
import { Ports } from "./ports.js";
import { QualityTrend, RowTrend } from "./trends.js";

const SECTIONS = ["Lineage", "Trends", "Contract", "Recipe", "Checks", "Ports", "Releases"];

function Health({ product: { answers, damage } }: { product: CatalogProduct }): VNode {
  const notes = answers?.notes.filter(({ problem }) => !damage.includes(problem)) ?? [];
  return (
    <>
      <dl class="card answers">
        {HEALTH_FIELDS.map(([field, title, question]) => (
          <div title={question}>
            <dt>{title}</dt>
            <dd>
              <Badge status={answers?.[field]} />
            </dd>
          </div>
        ))}
      </dl>
      {damage.length > 0 && (
        <div class="alert red">
          <b>Some records cannot be read, so this page is incomplete.</b>
          <ul>
            {damage.map((message) => (
              <li>{message}</li>
            ))}
          </ul>
        </div>
      )}
      {notes.map(({ problem, command }) => (
        <p class="alert yellow">
          {problem} {command && <code>{command}</code>}
        </p>
      ))}
    </>
  );
}

interface ProductProps {
  product: CatalogProduct;
  metrics: MetricSpec[];
  neighbourhood: Neighbourhood;
  health: ReadonlyMap<string, string>;
}

export function ProductPage({ product, metrics, neighbourhood, health }: ProductProps): VNode {
  const { id, description, owner, definition, answers, releases, runs } = product;
  const facts = {
    Owner: owner,
    Grain: definition.contract.grain,
    Version: definition.version,
    Contract: definition.contract.inferred ? "inferred" : (definition.contract.version ?? "1.0.0"),
    Lifecycle: answers?.lifecycle,
    "Current release": answers?.release && `${answers.release}, for ${answers.business_date}`,
  };
  const graphNote = (
    <>
      {neighbourhood.isTruncated && "Only its nearest neighbours are drawn. "}
      <a href={`lineage.html#${nodeAnchor(id)}`}>See it in the whole graph</a>
    </>
  );
  const isTruncated = runs.has_more || releases.total > releases.shown.length;
  return (
    <div class="product">
      <nav aria-label="This page">
        {SECTIONS.map((title) => (
          <a href={`#${title.toLowerCase()}`}>{title}</a>
        ))}
      </nav>
      <div>
        <div class="title">
          <h1>{id}</h1>
          <Tags product={product} />
        </div>
        {description && <p class="lead">{description}</p>}
        <Facts facts={facts} />
        <Health product={product} />
        <Section title="Lineage" note={graphNote}>
          <Graph network={neighbourhood} health={health} focus={id} />
        </Section>
        <Section title="Trends" note={isTruncated && "Only the latest releases and runs are included."}>
          <div class="pair">
            <RowTrend releases={releases.shown} />
            <QualityTrend runs={runs.shown} />
          </div>
        </Section>
        <Section
          title="Contract"
          note={definition.contract.description !== description && definition.contract.description}
        >
          <Contract product={product} />
        </Section>
        <Section title="Recipe">
          <Recipe definition={definition} />
        </Section>
        <Section title="Checks">
          <Rules definition={definition} />
          <LatestChecks runs={runs.shown} />
          <Runs product={product} />
        </Section>
        <Section title="Ports">
          <Ports product={product} />
        </Section>
        <Releases product={product} />
        <Metrics metrics={metrics} />
      </div>
    </div>
  );
}
