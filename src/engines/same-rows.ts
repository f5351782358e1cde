import { type Flow, from, namesOf, quoted } from "../compile/flow.js";
import type { Engine } from "./engine.js";

/** Whether some row meets `having`, in which `__dr_sign` is 1 in one table and -1 in the other. */
async function someRow(engine: Engine, one: Flow, other: Flow, having: string): Promise<boolean> {
  const columns = quoted(namesOf(one));
  const signed = [one, other].map(
    (flow, index) => `select ${columns}, ${index ? -1 : 1} as __dr_sign from ${from(flow)}`,
  );
  const found = `select 1 as found from (${signed.join(" union all ")}) group by ${columns} having ${having}`;
  return (await engine.select(`${found} limit 1`)).length > 0;
}

function areComparable(one: Flow, other: Flow): boolean {
  return one.dialect === other.dialect && namesOf(one).join() === namesOf(other).join();
}

/** Whether two tables have the same rows, each as often, in any order. */
export async function haveSameRows(engine: Engine, one: Flow, other: Flow): Promise<boolean> {
  return areComparable(one, other) && !(await someRow(engine, one, other, "sum(__dr_sign) <> 0"));
}

export async function shareRows(engine: Engine, one: Flow, other: Flow): Promise<boolean> {
  return areComparable(one, other) && someRow(engine, one, other, "min(__dr_sign) < max(__dr_sign)");
}
