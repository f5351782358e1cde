// Stacks the rows of an input's members, and runs the check `members`.
import { assertPresent } from "../../base/errors.js";
import { identifier, literal } from "../../base/quote.js";
import { count, list, number } from "../../base/words.js";
import { withoutOrder } from "../../compile/conform.js";
import { type Flow, from, type StoredFlow } from "../../compile/flow.js";
import { stacked } from "../../compile/steps.js";
import { fieldsOf, materialise } from "../../engines/materialise.js";
import { membersShape } from "../../project/members-shape.js";
import type { Shape } from "../../project/shape.js";
import type { MembersInput } from "../../spec/definitions.js";
import { Diagnostics } from "../../spec/diagnostic.js";
import type { CheckResult } from "../../store/records/evidence.js";
import type { CheckScope } from "./check-runner.js";
import { type Build, reportStep } from "./context.js";
import { tableResult } from "./results.js";
import { usesSourceOrder } from "./source-order.js";

/** It gives no cause, because a release outlasts that: a missing member may be blocked in the next run. */
function membersResult({ members }: MembersInput, leftOut: readonly string[]): CheckResult {
  const result = { name: "members", failed: leftOut.length, total: members.length };
  if (!leftOut.length) return { ...result, status: "passed", message: "" };
  const share = `${number(leftOut.length)} of ${count(members.length, "member")}`;
  return {
    ...result,
    status: "warning",
    action: "warn",
    message: `${share} ${leftOut.length > 1 ? "are" : "is"} left out: ${list(leftOut, "and", members.length)}.`,
    remedy: "Once they pass, publish this date again.",
  };
}

function labelled(flow: Flow, label: string | undefined, member: string): Flow {
  if (!label) return flow;
  return {
    ...flow,
    sql: `select *, ${literal(member)} as ${identifier(label)} from ${from(flow)}`,
    columns: [...flow.columns, { name: label, masked: false, failedValueConditions: [] }],
  };
}

/** Undefined if the members' extra columns do not fit together. */
export async function readMembers(
  build: Build,
  input: MembersInput,
  scope: CheckScope,
): Promise<StoredFlow | undefined> {
  const { engine, project, product, sources, accepted, checker } = build;
  const leftOut = input.members.filter((id) => sources.leftOut.get(product.id)?.includes(id));
  checker.record(membersResult(input, leftOut), scope);
  const flows = new Map(
    input.members.flatMap((id) => (leftOut.includes(id) ? [] : [[id, assertPresent(accepted.get(id))] as const])),
  );
  const shapes = new Map<string, Shape>();
  for (const [id, flow] of flows) shapes.set(id, { columns: await fieldsOf(engine, flow), open: false });
  const diagnostics = new Diagnostics();
  const { columns } = membersShape(project.graph, input, diagnostics, shapes);
  const problems = diagnostics.list();
  if (problems[0]) {
    const messages = problems.map(({ message }) => message);
    checker.record(tableResult("schema", messages, problems[0].remedy), scope);
    return undefined;
  }
  reportStep(build, `stacking ${count(flows.size, "member")}`);
  const flow = stacked(
    [...flows].map(([id, rows]) => labelled(rows, input.label, id)),
    columns,
  );
  const typed = flow.columns.map((column, index) => ({ ...column, type: columns[index]?.type }));
  // Keeping the order sorts each member by its key, which takes longer than all the rest.
  const ordered = input === product.source && !usesSourceOrder(product) ? withoutOrder(flow) : flow;
  return materialise(engine, { ...ordered, columns: typed, pendingSteps: 1 });
}
