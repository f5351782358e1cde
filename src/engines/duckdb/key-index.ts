// Deliveries keep a hash of each key, so that later ones can be checked against them without reading their rows.
import { mapConcurrently } from "../../base/async.js";
import { assertPresent } from "../../base/errors.js";
import { identifier } from "../../base/quote.js";
import { findNamed } from "../../base/words.js";
import { type Flow, from } from "../../compile/flow.js";
import { parquetTable } from "../../formats/parquet/parquet.js";
import { releaseShape } from "../../project/shape.js";
import type { NewRelease } from "../../store/commit.js";
import { checkFiles } from "../../store/integrity.js";
import { INTERNAL } from "../../store/product.js";
import type { ReleaseColumn, StoredDelivery } from "../../store/records/manifest.js";
import type { Releases } from "../../store/releases.js";
import type { DeliverySet } from "../../store/standing-deliveries.js";
import type { Increment, KeyHashes } from "../backend.js";
import type { LocalEngine } from "../engine.js";

/** A smaller delivery is read about as fast as its index. */
export const INDEXED_FROM = 10_000;
/** This many smaller deliveries get one index together, because each file costs a request in a bucket. */
const SHARED_BY = 32;

/** Hashes do not compress, and plain ones are read fastest. */
const PARQUET = "format parquet, compression uncompressed, dictionary_size_limit 0, write_bloom_filter false";

export type { KeyHashes };

/** MD5 gives the same hashes in every version of the engine. Undefined if equal values may differ as text. */
export function keyHashes(flow: Flow, types: readonly ReleaseColumn[], sets: string[][]): KeyHashes | undefined {
  const fields = releaseShape(types).columns;
  const typeOf = (name: string): string => findNamed(fields, name)?.type ?? "";
  if (!sets.length || sets.flat().some((name) => typeOf(name) === "DOUBLE")) return undefined;
  const hashes = sets.map((names, index) => {
    const texts = names.map((name) => flow.dialect.textOf(identifier(name), typeOf(name)));
    return `md5_number_lower(${texts.join(" || '|' || ")}) as h${index}`;
  });
  return { columns: sets, query: `select ${hashes.join(", ")} from ${from(flow)}` };
}

function hasIndexFor({ key_index }: StoredDelivery, { columns }: KeyHashes): boolean {
  return JSON.stringify(key_index?.columns) === JSON.stringify(columns);
}

/**
 * The small deliveries that get one index now, and the hashes for it. It takes in each shared index that serves no more
 * deliveries than it does, so there are only about log2(n) of them.
 */
export async function sharedIndex(
  releases: Releases,
  { manifest: { release }, deliveries }: DeliverySet,
  own: KeyHashes,
  hashesOf: (due: readonly StoredDelivery[]) => Promise<KeyHashes>,
): Promise<Increment["sharedIndex"]> {
  const small = deliveries.filter(({ rows }) => rows && rows < INDEXED_FROM);
  const due = small.filter((one) => !hasIndexFor(one, own));
  if (due.length < SHARED_BY) return undefined;
  const [queries, dates] = [[(await hashesOf(due)).query], new Set(due.map(({ date }) => date))];
  const paths = new Set(small.flatMap((one) => (hasIndexFor(one, own) && one.key_index?.path) || []));
  const earlier = [...paths].map((path) => small.filter(({ key_index }) => key_index?.path === path));
  for (const served of earlier.sort((a, b) => a.length - b.length)) {
    const files = [assertPresent(served[0]?.key_index)];
    if (served.length > dates.size || (await checkFiles(releases, release, files, {})).status !== "verified") continue;
    queries.push(`select * from ${parquetTable(await releases.paths({ release, files }))}`);
    for (const { date } of served) dates.add(date);
  }
  return { dates, hashes: { ...own, query: queries.map((query) => `(${query})`).join(" union all ") } };
}

export async function writeKeyIndex(
  engine: LocalEngine,
  release: NewRelease,
  name: string,
  hashes?: KeyHashes,
): Promise<StoredDelivery["key_index"]> {
  if (!hashes) return undefined;
  const write = (path: string): Promise<number> => engine.write(hashes.query, path, PARQUET);
  return { ...(await release.addFile(`${INTERNAL}/keys-${name}.parquet`, write)), columns: hashes.columns };
}

/** The deliveries that may have one of the hashed keys of set number `index`. Only these need their rows read. */
export async function mayShareKeys(
  engine: LocalEngine,
  releases: Releases,
  { manifest: { release }, deliveries }: DeliverySet,
  hashes: KeyHashes,
  index: number,
): Promise<StoredDelivery[]> {
  const all = deliveries.flatMap((one) => (hasIndexFor(one, hashes) && one.key_index) || []);
  const files = [...new Map(all.map((file) => [file.path, file])).values()];
  const sizes = await mapConcurrently(files, ({ path }) => releases.objects.size(releases.fileKey(release, path)));
  const indexed = files.filter(({ bytes }, position) => bytes === sizes[position]);
  if (!indexed.length) return deliveries;
  const paths = await releases.paths({ release, files: indexed });
  const found = await engine.select<[string]>(
    `select distinct file_index from ${parquetTable(paths)} where h${index} in (select h${index} from (${hashes.query}))`,
  );
  const hits = new Set(found.flat().map(Number));
  const ruledOut = new Set(indexed.flatMap(({ path }, position) => (hits.has(position) ? [] : path)));
  return deliveries.filter(({ key_index }) => !ruledOut.has(key_index?.path ?? ""));
}
