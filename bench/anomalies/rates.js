// How often the anomaly checks raise an alarm, on clean deliveries and on faulty ones.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { build } from "esbuild";
import { Bench, REPOSITORY } from "../support.js";
import { realSeries } from "./real-series.js";

/** The tests' own code, compiled, so that both measure in the same way. */
async function loadReplay() {
  const outfile = join(REPOSITORY, ".build/replay.mjs");
  const contents = 'export * from "./replay.js"; export * from "./series.js";';
  const stdin = { contents, resolveDir: join(REPOSITORY, "test/anomalies") };
  await build({ stdin, outfile, bundle: true, format: "esm", platform: "node", packages: "external" });
  return import(outfile);
}

function download() {
  const { root } = new Bench();
  const archive = execFileSync("npm", ["pack", "--silent", "vega-datasets@3.2.1"], { cwd: root, encoding: "utf8" });
  execFileSync("tar", ["xzf", archive.trim()], { cwd: root });
  return join(root, "package/data");
}

/** With a `file`, it replays that instead. Its column `delivered` has each row's business date. */
export async function anomalyRates([file, amount, text] = []) {
  const { generated, measureSeries, ratesOf, replay } = await loadReplay();
  const all = file
    ? [{ name: file, query: `from '${file}'`, amount, text }]
    : [...realSeries(download()), ...generated(250)];
  console.log("Series | Deliveries | Median rows | Clean, blocked | Clean, warned | Gross, blocked | Faults noticed");
  for (const series of all) {
    const days = await measureSeries(series);
    const rows = days.map(({ statistics }) => statistics.rows).sort((a, b) => a - b)[days.length >> 1];
    const rates = Object.values(ratesOf(replay(days))).map((rate) => `${Number((100 * rate).toFixed(1))}%`);
    console.log([series.name, days.length, rows.toLocaleString("en"), ...rates].join(" | "));
  }
}
