// A partitioned product's delivery replaces the partitions that it has, and keeps the rest of the current release.
import { isDeepStrictEqual } from "node:util";
import { present } from "../../base/errors.js";
import { identifier, literal } from "../../base/quote.js";
import { findNamed, list } from "../../base/words.js";
import { builtIn } from "../../compile/column-checks.js";
import { conform, keepingColumns } from "../../compile/conform.js";
import { type Flow, flowOf, from, quoted, type Stored } from "../../compile/flow.js";
import { store } from "../../engine/storing.js";
import { contractChanges } from "../../governance/contract-changes.js";
import { parseType } from "../../spec/column-type.js";
import type { Column } from "../../spec/definitions.js";
import { verifiedManifest } from "../../store/integrity.js";
import type { DataFile, Manifest, ReleaseColumn } from "../../store/records.js";
import { releaseColumns, releaseFlow } from "../release-rows.js";
import { announce, type Build } from "./context.js";
import { enforce } from "./enforce.js";

export interface Partitions {
  /** The dates that the delivery has. */
  delivered: string[];
  /** The release that it builds on, with only the files that stay as they are. */
  kept?: Manifest;
  /** The kept rows, where the columns have changed and so they have to be written anew. */
  rewritten?: Stored;
}

/** Columns that only one side has are null on the other. */
export function withColumns<T extends Flow>(flow: T, columns: readonly ReleaseColumn[]): T {
  const { flow: conformed } = conform(
    flow,
    columns.map((column) => ({ ...column, type: present(parseType(column.type)) })),
  );
  return keepingColumns(
    conformed,
    conformed.columns.slice(0, columns.length).map((column) => ({ ...column, doubts: [] })),
  );
}

/** Holds the kept rows to a contract that has changed. Rules and references judged them on their own day. */
async function migrate(build: Build, kept: Flow, columns: readonly ReleaseColumn[]): Promise<Stored> {
  const { contract } = build.product;
  const wanted = columns.map(({ name, type }): Column => {
    const own = findNamed(contract.columns, name);
    return own
      ? { ...own, references: undefined }
      : { name, type: present(parseType(type)), nullable: true, unique: false, at: contract.at };
  });
  const stage = { prefix: "In the kept partitions (`publish --afresh` starts without them)" };
  return enforce(build, withColumns(kept, columns), {
    contract: { ...contract, columns: wanted, allowEmpty: true },
    rules: [],
    stage,
  });
}

/** Fails the rows on both sides of a value that must be unique across the whole result. */
async function checkAcross({ session, product, verdict }: Build, delivery: Stored, kept: Flow): Promise<void> {
  const { contract, partitionBy = "" } = product;
  const sets = [
    ...(contract.key.length ? [["unique_key", contract.key] as const] : []),
    ...contract.columns.flatMap(({ name, unique }) => (unique ? [[`unique:${name}`, [name]] as const] : [])),
  ];
  for (const [name, columns] of sets.filter(([, names]) => !names.includes(partitionBy))) {
    const isSame = columns.map((column) => `other.${identifier(column)} = data.${identifier(column)}`).join(" and ");
    const matching = (other: Flow): string => `exists (select 1 from (${other.sql}) as other where ${isSame})`;
    // Counted first, since that reads only these columns of the kept files.
    const [[count] = []] = await session.engine.select(
      `select count(*) from ${from(kept)} where ${matching(delivery)}`,
    );
    if (!Number(count)) continue;
    const twins = await store(
      session.engine,
      flowOf(
        `select ${quoted(kept.columns.map((column) => column.name))} from ${from(kept)} where ${matching(delivery)}`,
        kept.columns,
      ),
    );
    const remedy = `Deliver the other date again without them, or add ${partitionBy} to the key.`;
    const failing = (fails: string, problem: string): ReturnType<typeof builtIn>[] => [
      builtIn(name, { form: "row", fails }, [...columns], `${list(columns)} ${problem}`, remedy),
    ];
    await verdict.judge(delivery, failing(matching(twins), "is also in a kept partition"));
    await verdict.judge(twins, failing("true", "of these kept rows is delivered again"));
  }
}

export async function joinPartitions(build: Build, delivery: Stored): Promise<Partitions> {
  const { session, product } = build;
  const column = identifier(present(product.partitionBy));
  const delivered = (
    await session.engine.select<[string]>(
      `select distinct cast(${column} as varchar) from ${from(delivery)} order by all`,
    )
  ).flat();
  const releases = session.store.releases(product.id);
  const current = build.afresh ? undefined : releases.current();
  if (!current) return { delivered };

  announce(build, "checking against the kept partitions");
  const isAligned = releases.manifest(current.id).definition.partition_by === product.definition.partition_by;
  const replaced = new Set(delivered);
  const stays = ({ partition = "", rows }: DataFile): boolean => rows > 0 && !(isAligned && replaced.has(partition));
  // Only what stays has to be sound, so a damaged partition is mended by delivering it again.
  const remedy =
    "Restore it from a backup, or deliver that partition again. --afresh starts without the kept partitions.";
  const manifest = await verifiedManifest(releases, current, session.signal, { remedy, only: stays });
  const kept = { ...manifest, files: manifest.files.filter(stays) };
  if (!kept.files.length) return { delivered, kept };

  const own = await releaseColumns(session.engine, delivery);
  const columns = [
    ...own,
    ...(product.contract.allowExtra ? manifest.columns.filter(({ name }) => !findNamed(own, name)) : []),
  ];
  const typesOf = (these: readonly ReleaseColumn[]): string[][] => these.map(({ name, type }) => [name, type]);
  const isSameTable = isAligned && isDeepStrictEqual(typesOf(own), typesOf(manifest.columns));
  let rows = releaseFlow(releases, kept);
  if (!isAligned && findNamed(manifest.columns, present(product.partitionBy)) && delivered.length) {
    rows = {
      ...rows,
      sql: `${rows.sql} where (cast(${column} as varchar) in (${delivered.map(literal).join(", ")})) is not true`,
    };
  }
  const hasSamePromises = contractChanges(manifest.definition.contract, product.definition.contract).every(
    ({ severity }) => severity === "safe",
  );
  const checked = isSameTable && hasSamePromises ? undefined : await migrate(build, rows, columns);
  await checkAcross(build, delivery, checked ?? rows);
  return isSameTable ? { delivered, kept } : { delivered, kept: { ...kept, files: [] }, rewritten: checked };
}
