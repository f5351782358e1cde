// Generated deliveries, as queries with the column `delivered`. Hashes stand in for random numbers, so they never change.
import type { Series } from "./replay.js";

const uniform = (seed) => `((hash(concat_ws('/', ${seed})) % 1000000 + 0.5) / 1000000)`;
const normal = (seed) => `(sqrt(-2 * ln(${uniform(`${seed}, 'a'`)})) * cos(2 * pi() * ${uniform(`${seed}, 'b'`)}))`;

const WEEKEND = "isodow(delivered) > 5";
const HOLIDAY =
  "strftime(delivered, '%m-%d') in ('01-01', '04-18', '04-21', '05-01', '05-26', '08-25', '12-25', '12-26')";

/** `rows` is the mean count on day `t`. The real count is Poisson, around a mean that varies by `noise`. */
const SHAPES = {
  steady: { rows: "1000", noise: 0.03 },
  noisy: { rows: "300", noise: 0.25 },
  "5 rows a day": { rows: "5" },
  "30 rows a day": { rows: "30" },
  "heavy-tailed amounts": { rows: "60", tail: 3 },
  "weekends at 60%": { rows: `if(${WEEKEND}, 600, 1000)`, noise: 0.04 },
  "weekends of 3 rows": { rows: `if(${WEEKEND}, 3, 400)`, noise: 0.04 },
  "weekdays only": { rows: `if(${WEEKEND}, 0, if(isodow(delivered) = 1, 900, 300))`, noise: 0.04 },
  "month-end peaks": { rows: "if(delivered = last_day(delivered), 1500, 400)", noise: 0.04 },
  "month to date": { rows: "30 * day(delivered)" },
  holidays: { rows: `if(${WEEKEND} or ${HOLIDAY}, 80, 500)`, noise: 0.04 },
  "growth of 1.5% a day": { rows: "20 * pow(1.015, t)", noise: 0.03 },
  weekly: { rows: "500 + t", noise: 0.05, every: "7 day" },
  monthly: { rows: "500 + 5 * t", noise: 0.05, every: "1 month" },
  "constant table": { rows: "40", isConstant: true },
};

export function generated(deliveries: number, seed = 1): Series[] {
  return Object.entries(SHAPES).map(([name, shape], index) => {
    const { rows, noise = 0, tail = 1, every = "1 day", isConstant } = shape as Record<string, string | number>;
    const day = `${seed}, ${index}, ${isConstant ? 0 : "t"}`;
    const row = (salt) => `${day}, i, '${salt}'`;
    const query = `
      with days as (select t, cast(date '2025-01-06' + t * interval '${every}' as date) as delivered from range(${deliveries}) r(t)),
        means as (select *, (${rows}) * exp(${noise} * ${normal(day)}) as mean from days),
        tries as (select *, unnest(range(cast(mean * 4 as integer))) as i from means)
      select delivered,
        ${isConstant ? "i" : "row_number() over (order by t, i)"} as id,
        cast(delivered as timestamp) + to_seconds(hash(${row("at")}) % 86400) as at,
        day(delivered) as day,
        cast(exp(4 + ${tail} * ${normal(row("amount"))}) + 0.01 as decimal(18, 2)) as amount,
        if(${uniform(row("discount"))} < 0.7, 0, 5) as discount,
        cast(round(10 * ${normal(row("change"))}) as bigint) as change,
        'region ' || floor(12 * pow(${uniform(row("region"))}, 2)) as region,
        if(${uniform(row("note"))} < 0.8, null, repeat('x', cast(exp(2.5 + ${normal(row("length"))}) as integer))) as note,
        ${uniform(row("flag"))} < 0.03 as flag
      from tries where ${uniform(row("kept"))} < 0.25 order by t, i`;
    return { name, query, amount: "amount", text: "region" };
  });
}
