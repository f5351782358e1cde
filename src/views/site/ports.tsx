/** @jsxImportSource preact */
// A product's output ports, each with the calendar of its SLA.
import type { VNode } from "preact";
import { count } from "../../base/words.js";
import type { CatalogProduct } from "../../features/catalog/catalog.js";
import type { SlaResult } from "../../operations/sla.js";
import { SLA_SYMBOLS } from "../sla.js";
import { formatTime } from "../style.js";
import { Empty, Facts, Settings, statusColour, words } from "./parts.js";

const MONTH = new Intl.DateTimeFormat("en-US", { month: "long", year: "numeric", timeZone: "UTC" });

function Day({ day, sla }: { day: number; sla?: SlaResult }): VNode {
  if (!sla) return <td>{day}</td>;
  const { business_date, status, deadline, delivered_at } = sla;
  const tooltip = [
    `${business_date}: ${words(status)}`,
    deadline && `due ${formatTime(deadline)}`,
    delivered_at && `delivered ${formatTime(delivered_at)}`,
  ]
    .filter(Boolean)
    .join(", ");
  return (
    <td class={statusColour(status)} title={tooltip} aria-label={tooltip}>
      {day}
      <b>{SLA_SYMBOLS[status]}</b>
    </td>
  );
}

function Month({ month, slas }: { month: string; slas: SlaResult[] }): VNode {
  const first = new Date(`${month}-01`);
  const length = new Date(Date.UTC(first.getUTCFullYear(), first.getUTCMonth() + 1, 0)).getUTCDate();
  const byDay = new Map(
    slas.flatMap((sla) => (sla.business_date.startsWith(month) ? [[Number(sla.business_date.slice(8)), sla]] : [])),
  );
  const cells = [
    ...Array.from({ length: (first.getUTCDay() + 6) % 7 }, () => <td />),
    ...Array.from({ length }, (_, index) => <Day day={index + 1} sla={byDay.get(index + 1)} />),
  ];
  return (
    <table class="month">
      <caption>{MONTH.format(first)}</caption>
      <thead>
        <tr>
          {["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"].map((day) => (
            <th scope="col">{day}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {Array.from({ length: Math.ceil(cells.length / 7) }, (_, week) => (
          <tr>{cells.slice(week * 7, week * 7 + 7)}</tr>
        ))}
      </tbody>
    </table>
  );
}

function Calendar({ slas }: { slas: SlaResult[] }): VNode | null {
  if (!slas.length) return null;
  const months = [...new Set(slas.map(({ business_date }) => business_date.slice(0, 7)))];
  return (
    <>
      <div class="months">
        {months.map((month) => (
          <Month month={month} slas={slas} />
        ))}
      </div>
      <p class="legend">
        {Object.entries(SLA_SYMBOLS).map(([status, mark]) => {
          const days = slas.filter((sla) => sla.status === status).length;
          return (
            days > 0 && (
              <span>
                <b class={statusColour(status)}>{mark}</b> {days} {words(status)}
              </span>
            )
          );
        })}
        <span>
          Business dates from {slas[0]?.business_date} to {slas.at(-1)?.business_date}; run{" "}
          <code>dataraft sla --from DATE</code> for other dates.
        </span>
      </p>
    </>
  );
}

export function Ports({ product: { definition, ports, slas } }: { product: CatalogProduct }): VNode {
  if (!ports.length) return <Empty>This product has no output ports.</Empty>;
  return (
    <>
      {definition.outputs?.map(({ id, description, access, version, target }) => {
        const sla = ports.find((port) => port.id === id)?.sla;
        const terms = sla && (
          <Settings
            of={{ ...sla, kind: undefined, id: undefined, freshness: sla.freshness && count(sla.freshness, "hour") }}
          />
        );
        return (
          <article class="card port">
            <h3>{id}</h3>
            {description && <p class="note">{description}</p>}
            <Facts
              facts={{
                Target: target ? <Settings of={target} /> : "The release itself",
                Access: access,
                "Contract version": version !== undefined && `${version}.x`,
                SLA: terms ?? "None",
              }}
            />
            <Calendar slas={slas.filter(({ port }) => port === id)} />
          </article>
        );
      })}
    </>
  );
}
