// A large delivery keeps a hash of each key, so that later ones can be checked against it without reading its rows.
import { filterAsync } from "../../base/async.js";
import { identifier } from "../../base/quote.js";
import { findNamed } from "../../base/words.js";
import { type Flow, from } from "../../compile/flow.js";
import { parquetTable } from "../../formats/parquet/parquet.js";
import { releaseShape } from "../../project/shape.js";
import type { NewRelease } from "../../store/commit.js";
import { INTERNAL } from "../../store/product.js";
import type { ReleaseColumn, StoredDelivery } from "../../store/records.js";
import type { Releases } from "../../store/releases.js";
import type { DeliverySet } from "../../store/standing-deliveries.js";
import type { KeyHashes } from "../backend.js";
import type { LocalEngine } from "../engine.js";

/** A smaller delivery is read about as fast as its index. */
const INDEXED_FROM = 10_000;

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

export async function writeKeyIndex(
  engine: LocalEngine,
  release: NewRelease,
  { date, rows }: Pick<StoredDelivery, "date" | "rows">,
  hashes?: KeyHashes,
): Promise<StoredDelivery["key_index"]> {
  if (!hashes || rows < INDEXED_FROM) return undefined;
  const write = (path: string): Promise<number> => engine.write(hashes.query, path, PARQUET);
  return { ...(await release.addFile(`${INTERNAL}/keys-${date}.parquet`, write)), columns: hashes.columns };
}

/** The deliveries that may have one of the hashed keys of set number `index`. Only these need their rows read. */
export async function mayShareKeys(
  engine: LocalEngine,
  releases: Releases,
  { manifest: { release }, deliveries }: DeliverySet,
  hashes: KeyHashes,
  index: number,
): Promise<StoredDelivery[]> {
  const indexed = await filterAsync(
    deliveries,
    async ({ key_index }) =>
      key_index &&
      JSON.stringify(key_index.columns) === JSON.stringify(hashes.columns) &&
      (await releases.objects.size(releases.fileKey(release, key_index.path))) === key_index.bytes,
  );
  if (!indexed.length) return deliveries;
  const paths = await releases.paths({ release, files: indexed.flatMap(({ key_index }) => key_index ?? []) });
  const found = await engine.select<[string]>(
    `select distinct file_index from ${parquetTable(paths)} where h${index} in (select h${index} from (${hashes.query}))`,
  );
  const hits = new Set(found.flat().map(Number));
  const ruledOut = new Set(indexed.filter((_, position) => !hits.has(position)));
  return deliveries.filter((delivery) => !ruledOut.has(delivery));
}
