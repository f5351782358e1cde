import { type Flow, from, namesOf, quoted } from "../compile/flow.js";
import type { Engine } from "./engine.js";

/** Whether two tables have the same rows, each as often, in any order. Both must be in this engine. */
export async function haveSameRows(engine: Engine, one: Flow, other: Flow): Promise<boolean> {
  if (namesOf(one).join() !== namesOf(other).join()) return false;
  const columns = quoted(namesOf(one));
  const signed = [one, other].map(
    (flow, index) => `select ${columns}, ${index ? -1 : 1} as __dr_sign from ${from(flow)}`,
  );
  const differing = `select 1 as found from (${signed.join(" union all ")}) group by ${columns} having sum(__dr_sign) <> 0`;
  return !(await engine.select(`${differing} limit 1`)).length;
}
