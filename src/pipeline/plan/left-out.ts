// With `incomplete: warn`, a product is built without the members that failed.
import { DataRaftError } from "../../base/errors.js";
import { list } from "../../base/words.js";
import type { LeftOut } from "../../graph/graph.js";
import type { Product } from "../../spec/definitions.js";
import { membersIn } from "../../spec/read-members.js";
import { tryRead } from "../../store/record-file.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { Releases } from "../../store/releases.js";

/** For the release's product and each that was built for it: its members, and whether it has their rows. */
function membersOf({
  product,
  definition,
  inputs,
  upstream,
}: Manifest): { id: string; has: string[]; lacks: string[] }[] {
  return [{ id: product, definition, inputs }, ...upstream].map((part) => {
    const members = [part.definition.source ?? {}, ...Object.values(part.definition.inputs ?? {})].flatMap(membersIn);
    const has = members.filter((id) => part.inputs.some((input) => "product" in input && input.product === id));
    return { id: part.id, has, lacks: members.filter((id) => !has.includes(id)) };
  });
}

export function leftOutOf(manifest: Manifest): LeftOut {
  return new Map(membersOf(manifest).map(({ id, lacks }) => [id, lacks]));
}

/** `leftOut` has only the products whose rows go into this one. Throws if publishing without their members loses rows. */
export async function refuseLostMembers(
  { id, strategy }: Product,
  releases: Releases,
  businessDate: string,
  leftOut: LeftOut,
): Promise<void> {
  if (!leftOut.size) return;
  const refusal = (message: string, members: string[]): DataRaftError =>
    new DataRaftError("refused", message, `Correct ${list(members)}, or publish ${id} with --force to go without.`);
  const all = [...new Set([...leftOut.values()].flat())];
  if (strategy?.kind === "history")
    throw refusal(`Without ${list(all)}, the history would show their rows as deleted.`, all);
  const entry = releases.notWithdrawn().findLast(({ deliveredDate }) => deliveredDate === businessDate);
  // `verify` reports a damaged manifest.
  const manifest = entry && (await tryRead(() => releases.manifest(entry.id)));
  if (!manifest || manifest instanceof Error) return;
  const lost = membersOf(manifest).flatMap((part) =>
    part.has.filter((member) => leftOut.get(part.id)?.includes(member)),
  );
  if (lost.length)
    throw refusal(
      `${manifest.release}, for ${businessDate}, has the rows of ${list(lost)}, and a new release would not.`,
      lost,
    );
}
