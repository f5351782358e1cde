import { identifier } from "../base/quote.js";
import { fastCandidate } from "../compile/convert.js";
import { type Flow, from } from "../compile/flow.js";
import { Layers } from "../compile/layers.js";
import type { ColumnConversion } from "../compile/typing.js";
import type { Engine } from "./engine.js";

const PROBED_ROWS = 1000;
/** A failed cast costs as much as ten successful ones, so above this share the exact path is quicker. */
const MAX_FAILED_SHARE = 0.1;

/**
 * Turns off the fast cast for columns in which many of the first values fail it, such as columns with a wrong type.
 * This changes only the speed of the conversion.
 */
export async function disableFailingFastCasts(
  engine: Engine,
  flow: Flow,
  retypings: ReadonlyMap<string, ColumnConversion>,
): Promise<Map<string, ColumnConversion>> {
  const layers = new Layers();
  const probes = [...retypings].flatMap(([name, retyping]) => {
    const candidate = fastCandidate(identifier(name), retyping, layers.chain());
    return candidate
      ? {
          name,
          retyping,
          misses: `(count_if(${identifier(name)} <> '') - count(${candidate})) / greatest(count(*), 1)`,
        }
      : [];
  });
  const result = new Map(retypings);
  if (!probes.length) return result;
  const first = `(select * from ${from(flow)} limit ${PROBED_ROWS})`;
  const [shares = []] = await engine.select(
    `select ${probes.map(({ misses }) => misses).join(", ")} from ${layers.over(first)}`,
  );
  for (const [index, { name, retyping }] of probes.entries()) {
    if (Number(shares[index]) > MAX_FAILED_SHARE)
      result.set(name, { ...retyping, style: { ...retyping.style, skipFastPath: true } });
  }
  return result;
}
