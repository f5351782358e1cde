/** @jsxImportSource preact */
// The files of the catalog site. Pages are element trees. Only `page` turns them into HTML, and it escapes all
// text and attributes. Never build HTML from strings here.
import type { VNode } from "preact";
import { renderToString } from "preact-render-to-string";
import type { Catalog } from "../../features/catalog/catalog.js";
import frameCss from "./assets/frame.css?raw";
import graphScript from "./assets/graph.js?raw";
import pageCss from "./assets/page.css?raw";
import partsCss from "./assets/parts.css?raw";
import picturesCss from "./assets/pictures.css?raw";
import searchScript from "./assets/search.js?raw";
import tablesCss from "./assets/tables.css?raw";
import themeScript from "./assets/theme.js?raw";
import { Frame } from "./frame.js";
import { Graph } from "./graph.js";
import { columnAnchor, productPage } from "./links.js";
import { Neighbourhoods } from "./neighbourhood.js";
import { Overview } from "./overview.js";
import { healthOf } from "./parts.js";
import { ProductPage } from "./product.js";

/** This is a script because a page on disk cannot fetch, and a separate file so that its text cannot close a tag. */
function searchIndex({ products }: Catalog): string {
  const entries = products.map(({ id, description, owner, tags, columns }) => ({
    name: id,
    href: productPage(id),
    about: [description, owner, ...tags].filter(Boolean).join(" · "),
    columns: columns.map(({ name, description: about }) => ({ name, anchor: columnAnchor(name), about })),
  }));
  return `window.catalogIndex = ${JSON.stringify(entries)};\n`;
}

export function siteFiles(catalog: Catalog): Map<string, string> {
  const page = (file: string, title: string, content: VNode): [string, string] => [
    file,
    `<!doctype html>\n${renderToString(
      <Frame catalog={catalog} file={file} title={title}>
        {content}
      </Frame>,
    )}\n`,
  ];
  const health = new Map(catalog.products.map((product) => [product.id, healthOf(product)]));
  const neighbourhoods = new Neighbourhoods(catalog.lineage);
  const lineage = (
    <>
      <h1>Lineage</h1>
      <p class="lead">Data flows from left to right. Choose a product to open its page.</p>
      <Graph network={catalog.lineage} health={health} isWhole />
    </>
  );
  return new Map([
    ["site.css", [pageCss, frameCss, partsCss, tablesCss, picturesCss].join("\n")],
    ["site.js", [themeScript, searchScript, graphScript].join("\n")],
    ["search-index.js", searchIndex(catalog)],
    page("index.html", "Overview", <Overview catalog={catalog} />),
    page("lineage.html", "Lineage", lineage),
    ...catalog.products.map((product) =>
      page(
        productPage(product.id),
        product.id,
        <ProductPage
          product={product}
          metrics={catalog.metrics.filter((metric) => metric.product === product.id)}
          neighbourhood={neighbourhoods.of(product.id)}
          health={health}
        />,
      ),
    ),
  ]);
}
