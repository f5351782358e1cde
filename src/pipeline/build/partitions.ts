// A partitioned product's delivery replaces the partitions that it has, and keeps the rest of the current release.
import { isDeepStrictEqual } from "node:util";
import { assertPresent } from "../../base/errors.js";
import { identifier, literal } from "../../base/quote.js";
import { findNamed, list } from "../../base/words.js";
import { builtInCheck } from "../../compile/column-checks.js";
import { type Flow, flowOf, from, quoted, type StoredFlow } from "../../compile/flow.js";
import type { Partitions } from "../../engines/backend.js";
import { withColumns } from "../../engines/duckdb/release-files.js";
import { materialise, releaseColumns } from "../../engines/materialise.js";
import { releaseFlow } from "../../engines/release-rows.js";
import { contractChanges } from "../../governance/contract-changes.js";
import type { Column } from "../../spec/definitions.js";
import { verifiedManifest } from "../../store/integrity.js";
import type { DataFile, ReleaseColumn } from "../../store/records.js";
import { parseType } from "../../types/column-type.js";
import { type Build, reportStep } from "./context.js";
import { applyContract } from "./contract.js";

/** Checks the kept rows against a changed contract. Rules and references were checked when they were published. */
async function migrate(build: Build, kept: Flow, columns: readonly ReleaseColumn[]): Promise<StoredFlow> {
  const { contract } = build.product;
  const wanted = columns.map(({ name, type }): Column => {
    const own = findNamed(contract.columns, name);
    return own
      ? { ...own, references: undefined }
      : { name, type: assertPresent(parseType(type)), nullable: true, unique: false, at: contract.at };
  });
  const scope = { prefix: "In the kept partitions (`publish --afresh` starts without them)" };
  return applyContract(build, withColumns(kept, columns), {
    contract: { ...contract, columns: wanted, allowEmpty: true },
    rules: [],
    scope,
  });
}

/** Checks uniqueness across the delivery and the kept partitions. The duplicate rows on both sides fail. */
async function checkUniqueAcrossPartitions(
  { context, product, checker }: Build,
  delivery: StoredFlow,
  kept: Flow,
): Promise<void> {
  const { contract, partitionBy = "" } = product;
  const sets = [
    ...(contract.key.length ? [["unique_key", contract.key] as const] : []),
    ...contract.columns.flatMap(({ name, unique }) => (unique ? [[`unique:${name}`, [name]] as const] : [])),
  ];
  for (const [name, columns] of sets.filter(([, names]) => !names.includes(partitionBy))) {
    const isSame = columns.map((column) => `other.${identifier(column)} = data.${identifier(column)}`).join(" and ");
    const matching = (other: Flow): string => `exists (select 1 from (${other.sql}) as other where ${isSame})`;
    // Count first, because that reads only these columns of the kept files.
    const [[count] = []] = await context.engine.select(
      `select count(*) from ${from(kept)} where ${matching(delivery)}`,
    );
    if (!Number(count)) continue;
    const duplicates = await materialise(
      context.engine,
      flowOf(
        `select ${quoted(kept.columns.map((column) => column.name))} from ${from(kept)} where ${matching(delivery)}`,
        kept.columns,
      ),
    );
    const remedy = `Deliver the other date again without them, or add ${partitionBy} to the key.`;
    const failing = (fails: string, problem: string): ReturnType<typeof builtInCheck>[] => [
      builtInCheck(name, { form: "row", fails }, [...columns], `${list(columns)} ${problem}`, remedy),
    ];
    await checker.run(delivery, failing(matching(duplicates), "is also in a kept partition"));
    await checker.run(duplicates, failing("true", "of these kept rows is delivered again"));
  }
}

export async function joinPartitions(build: Build, delivery: StoredFlow): Promise<Partitions> {
  const { context, product } = build;
  const column = identifier(assertPresent(product.partitionBy));
  const delivered = (
    await context.engine.select<[string]>(
      `select distinct cast(${column} as varchar) from ${from(delivery)} order by all`,
    )
  ).flat();
  const releases = await context.store.releases(product.id);
  const current = build.afresh ? undefined : releases.current();
  if (!current) return { delivered };

  reportStep(build, "checking against the kept partitions");
  const hasSamePartitioning =
    (await releases.manifest(current.id)).definition.partition_by === product.definition.partition_by;
  const replaced = new Set(delivered);
  const isKept = ({ partition = "", rows }: DataFile): boolean =>
    rows > 0 && !(hasSamePartitioning && replaced.has(partition));
  // Only the kept files must be intact, so delivering a damaged partition again repairs it.
  const remedy =
    "Restore it from a backup, or deliver that partition again. --afresh starts without the kept partitions.";
  const manifest = await verifiedManifest(releases, current, context.signal, { remedy, only: isKept });
  const kept = { ...manifest, files: manifest.files.filter(isKept) };
  if (!kept.files.length) return { delivered, kept };

  const own = await releaseColumns(context.engine, delivery);
  const columns = [
    ...own,
    ...(product.contract.allowExtra ? manifest.columns.filter(({ name }) => !findNamed(own, name)) : []),
  ];
  const typesOf = (these: readonly ReleaseColumn[]): string[][] => these.map(({ name, type }) => [name, type]);
  const isSameTable = hasSamePartitioning && isDeepStrictEqual(typesOf(own), typesOf(manifest.columns));
  let rows = await releaseFlow(releases, kept);
  if (!hasSamePartitioning && findNamed(manifest.columns, assertPresent(product.partitionBy)) && delivered.length) {
    rows = {
      ...rows,
      sql: `${rows.sql} where (cast(${column} as varchar) in (${delivered.map(literal).join(", ")})) is not true`,
    };
  }
  const hasSameGuarantees = contractChanges(manifest.definition.contract, product.definition.contract).every(
    ({ severity }) => severity === "safe",
  );
  const checked = isSameTable && hasSameGuarantees ? undefined : await migrate(build, rows, columns);
  await checkUniqueAcrossPartitions(build, delivery, checked ?? rows);
  return isSameTable ? { delivered, kept } : { delivered, kept: { ...kept, files: [] }, rewritten: checked };
}
