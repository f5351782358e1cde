import { identifier } from "../base/quote.js";
import { quickCandidate } from "../compile/convert.js";
import { type Flow, from } from "../compile/flow.js";
import { Layers } from "../compile/layers.js";
import type { Retyping } from "../compile/typing.js";
import type { Engine } from "./engine.js";

const PROBED_ROWS = 1000;
/** A cast that fails costs the engine ten that succeed, so from about here the exact path is the quicker one. */
const MOST_MISSES = 0.1;

/**
 * Spares the quick path those columns whose first values it mostly cannot cast, such as mistyped ones. It
 * changes only the time that the conversion takes.
 */
export async function withoutFutileCasts(
  engine: Engine,
  flow: Flow,
  retypings: ReadonlyMap<string, Retyping>,
): Promise<Map<string, Retyping>> {
  const layers = new Layers();
  const probes = [...retypings].flatMap(([name, retyping]) => {
    const candidate = quickCandidate(identifier(name), retyping, layers.chain());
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
    if (Number(shares[index]) > MOST_MISSES)
      result.set(name, { ...retyping, style: { ...retyping.style, unusual: true } });
  }
  return result;
}
