/** @jsxImportSource preact */
import type { ComponentChildren, VNode } from "preact";
import { VERSION } from "../../base/version.js";
import type { Catalog } from "../../operations/catalog/catalog.js";
import { moment } from "../style.js";

// A second line of defence: the browser runs no inline script, and loads nothing from elsewhere.
const POLICY = "default-src 'none'; script-src 'self' file:; style-src 'self' file:; img-src data:; base-uri 'none'";
const PAGES = { "index.html": "Overview", "lineage.html": "Lineage" };

interface FrameProps {
  catalog: Catalog;
  file: string;
  title: string;
  children: ComponentChildren;
}

/** What every page has around its content. */
export function Frame({ catalog, file, title, children }: FrameProps): VNode {
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={POLICY} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${title} · ${catalog.name}`}</title>
        <link rel="icon" href="data:," />
        <link rel="stylesheet" href="site.css" />
        <script src="site.js" />
        <script src="search-index.js" defer />
      </head>
      <body>
        <a class="skip" href="#content">
          Skip to the content
        </a>
        <header class="bar">
          <a class="brand" href="index.html">
            <svg viewBox="0 0 24 24" aria-hidden="true">
              <path d="M6 6h12M4 11h16M2 18q2.5-3 5 0t5 0t5 0t5 0" />
            </svg>
            <span>{catalog.name}</span>
          </a>
          <nav aria-label="Site">
            {Object.entries(PAGES).map(([href, name]) => (
              <a href={href} aria-current={href === file ? "page" : undefined}>
                {name}
              </a>
            ))}
          </nav>
          <search class="scripted">
            <input
              id="search"
              type="search"
              autocomplete="off"
              aria-label="Search products and columns"
              placeholder="Search products and columns  ( / )"
            />
            <div id="found" hidden>
              <p role="status" />
              <ul />
            </div>
          </search>
          <button id="theme" class="scripted" type="button" aria-label="Dark theme" title="Dark theme">
            <svg viewBox="0 0 24 24" aria-hidden="true">
              <path d="M20 14.5A8.5 8.5 0 0 1 9.5 4A8.5 8.5 0 1 0 20 14.5z" />
            </svg>
          </button>
        </header>
        <main id="content">{children}</main>
        <footer>
          As of {moment(catalog.generated_at)}. Made by DataRaft {VERSION}. This site holds no data rows and no metric
          values.
        </footer>
      </body>
    </html>
  );
}
