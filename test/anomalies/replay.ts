// Replays a series of deliveries through the statistics and the decision, with and without faults. The benchmark uses it too.
import { flowOf } from "../../src/compile/flow.js";
import { DuckDbEngine } from "../../src/engines/duckdb/engine.js";
import { materialise } from "../../src/engines/materialise.js";
import { measure } from "../../src/engines/statistics.js";
import { anomalyCheckName, findAnomalies } from "../../src/governance/anomalies.js";
import { LEAST_HISTORY } from "../../src/governance/usual-range.js";

export interface Series {
  name: string;
  /** All deliveries, with their date in the column `delivered`. */
  query: string;
  /** The columns that get the faults. */
  amount: string;
  text?: string;
}

const GROSS = ["half the rows", "rows twice", "times 100", "all zero"];

function faults({ amount, text }: Series) {
  const first = (share) => `from day qualify row_number() over () <= greatest(1, count(*) over () * ${share})`;
  const replaced = (column, value) => `select * replace (${value} as "${column}") from day`;
  return {
    "half the rows": first(0.5),
    "rows twice": "from day union all from day",
    "a quarter gone": first(0.75),
    "times 100": replaced(amount, `"${amount}" * 100.0`),
    "all zero": replaced(amount, 0),
    "sign flipped": replaced(amount, `-"${amount}"`),
    ...(text && {
      "40% empty": replaced(text, `if(row_number() over () % 5 in (1, 2), null, "${text}")`),
      "one value": replaced(text, `max("${text}") over ()`),
    }),
  };
}

/** Each date's statistics. From the fourth week on, every ninth date also has those of each fault. */
export async function measureSeries(series: Series) {
  const engine = await DuckDbEngine.open({ timezone: "UTC" });
  try {
    const { name } = await engine.materialise(series.query);
    const columns = (await engine.describe(`select * exclude (delivered) from ${name}`)).map((field) => ({
      ...field,
      masked: false,
    }));
    const days = [];
    const dates = await engine.select(`select distinct cast(delivered as varchar) from ${name} order by 1`);
    for (const [index, [date]] of dates.entries()) {
      const statisticsOf = async (query) => {
        const day = `with day as (select * exclude (delivered) from ${name} where delivered = '${date}')`;
        const flow = await materialise(engine, flowOf(`${day} ${query}`, columns));
        return measure(engine, flow, columns).finally(() => engine.keepOnly([name]));
      };
      const faulty = {};
      if (index >= 21 && index % 9 === 0)
        for (const [fault, query] of Object.entries(faults(series))) faulty[fault] = await statisticsOf(query);
      days.push({ date, statistics: await statisticsOf("from day"), faulty });
    }
    return days;
  } finally {
    engine.close();
  }
}

/** The outcome of each delivery that is checked. A clean one that is blocked is then accepted. */
export function replay(days) {
  const [history, outcomes] = [[], []];
  for (const { date, statistics, faulty } of days) {
    const judge = (fault, given) => {
      const anomalies = findAnomalies({ date, statistics: given }, history);
      const has = (wanted) => anomalies.some(({ verdict }) => verdict === wanted);
      const outcome = has("gross") ? "blocked" : has("unusual") ? "warned" : "passed";
      if (history.length >= LEAST_HISTORY) outcomes.push({ date, fault, outcome, anomalies });
      return anomalies.filter(({ verdict }) => verdict === "gross").map(({ column }) => anomalyCheckName(column));
    };
    for (const [fault, given] of Object.entries(faulty)) judge(fault, given);
    history.push({ date, statistics, accepted: judge(undefined, statistics) });
  }
  return outcomes;
}

export function ratesOf(outcomes) {
  const shareOf = (some, wanted) => some.filter(({ outcome }) => wanted.includes(outcome)).length / some.length;
  const [clean, faulty] = [outcomes.filter(({ fault }) => !fault), outcomes.filter(({ fault }) => fault)];
  return {
    cleanBlocked: shareOf(clean, ["blocked"]),
    cleanWarned: shareOf(clean, ["warned"]),
    grossBlocked: shareOf(
      faulty.filter(({ fault }) => GROSS.includes(fault)),
      ["blocked"],
    ),
    faultsNoticed: shareOf(faulty, ["blocked", "warned"]),
  };
}
