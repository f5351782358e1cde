/** @jsxImportSource preact */
// Row counts and the results of checks over time. The tables of releases and runs have the same figures as text.
import type { ComponentChildren, VNode } from "preact";
import { count, number } from "../../base/words.js";
import type { CatalogRelease, CatalogRun } from "../../features/catalog/past.js";
import { Empty, statusColour } from "./parts.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [52, 470, 12, 150];
const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

function height(value: number, axisMax: number): number {
  return Math.round((10 * (BOTTOM - TOP) * value) / axisMax) / 10;
}

/** A round number at or above `value`, whose half is an integer too. */
function roundAxisMax(value: number): number {
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(value / 2.5)));
  return Math.max(2, Math.ceil(value / step) * step);
}

interface ChartProps {
  title: string;
  summary: ComponentChildren;
  axisMax: number;
  dates: string[];
  children: ComponentChildren;
}

function Chart({ title, summary, axisMax, dates, children }: ChartProps): VNode {
  return (
    <figure class="card chart">
      <figcaption>
        <h3>{title}</h3>
        <div class="legend">{summary}</div>
      </figcaption>
      <svg viewBox="0 0 480 176" role="img" aria-label={`${title}, from ${dates[0]} to ${dates.at(-1)}`}>
        {[0, axisMax / 2, axisMax].map((value) => (
          <>
            <path class="grid" d={`M${LEFT} ${BOTTOM - height(value, axisMax)}H${RIGHT}`} />
            <text x={LEFT - 8} y={BOTTOM - height(value, axisMax) + 4} text-anchor="end">
              {COMPACT.format(value)}
            </text>
          </>
        ))}
        {children}
        <text x={LEFT} y="170">
          {dates[0]}
        </text>
        {dates.length > 1 && (
          <text x={RIGHT} y="170" text-anchor="end">
            {dates.at(-1)}
          </text>
        )}
      </svg>
    </figure>
  );
}

export function RowTrend({ releases }: { releases: CatalogRelease[] }): VNode {
  // Lowest rank first, so that a date's correction replaces its first release.
  const validReleases = releases
    .toReversed()
    .flatMap(({ withdrawn, facts, business_date }): [string, number][] =>
      facts && !withdrawn ? [[business_date, facts.rows]] : [],
    );
  const rows = new Map(validReleases);
  if (!rows.size) return <Empty>Row counts appear with the first release.</Empty>;
  const dates = [...rows.keys()];
  const axisMax = roundAxisMax(Math.max(...rows.values()));
  const [first = 0, last = 0] = [dates[0], dates.at(-1)].map((date) => Date.parse(date ?? ""));
  const points = [...rows].map(([date, amount]) => ({
    x: Math.round(LEFT + (last > first ? ((RIGHT - LEFT) * (Date.parse(date) - first)) / (last - first) : 0)),
    y: BOTTOM - height(amount, axisMax),
    text: `${date}: ${count(amount, "row")}`,
  }));
  const line = `M${points.map(({ x, y }) => `${x} ${y}`).join("L")}`;
  return (
    <Chart
      title="Rows by business date"
      summary={`${number(validReleases.at(-1)?.[1] ?? 0)} in the latest release`}
      axisMax={axisMax}
      dates={dates}
    >
      <path class="area" d={`${line}V${BOTTOM}H${LEFT}z`} />
      <path class="line" d={line} />
      {points.map(({ x, y, text }) => (
        <circle cx={x} cy={y} r="2.5">
          <title>{text}</title>
        </circle>
      ))}
    </Chart>
  );
}

const RESULT_LABELS = { red: "failed", yellow: "warned", green: "passed" };

function Bar({ run, x, width, axisMax }: { run: CatalogRun; x: number; width: number; axisMax: number }): VNode {
  const parts = Object.entries(RESULT_LABELS)
    .map(([colour, label]) => ({
      colour,
      label,
      amount: run.checks.filter(({ status }) => statusColour(status) === colour).length,
    }))
    .filter(({ amount }) => amount);
  const summaryText = parts.map(({ amount, label }) => `${amount} ${label}`).join(", ") || "not checked";
  let y = BOTTOM;
  return (
    <g>
      <title>{`${run.business_date}, ${run.status}: ${summaryText}`}</title>
      {(parts.length ? parts : [{ colour: "dim", amount: axisMax }]).map(({ colour, amount }) => {
        y -= height(amount, axisMax);
        return (
          <rect
            class={colour}
            x={x.toFixed(1)}
            y={y.toFixed(1)}
            width={width.toFixed(1)}
            height={height(amount, axisMax)}
          />
        );
      })}
    </g>
  );
}

export function QualityTrend({ runs }: { runs: CatalogRun[] }): VNode {
  if (!runs.length) return <Empty>The results of checks appear with the first run.</Empty>;
  const ordered = runs.toReversed();
  const axisMax = roundAxisMax(Math.max(...runs.map(({ checks }) => checks.length)));
  const step = (RIGHT - LEFT) / runs.length;
  const width = Math.min(step * 0.7, 28);
  const legend = Object.entries({ ...RESULT_LABELS, dim: "not checked" }).map(([colour, label]) => (
    <span>
      <i class={colour} /> {label}
    </span>
  ));
  return (
    <Chart title="Checks by run" summary={legend} axisMax={axisMax} dates={ordered.map((run) => run.business_date)}>
      {ordered.map((run, index) => (
        <Bar run={run} x={LEFT + step * (index + 0.5) - width / 2} width={width} axisMax={axisMax} />
      ))}
    </Chart>
  );
}
