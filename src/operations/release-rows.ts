import { parquetTable } from "../adapters/file/parquet.js";
import { present } from "../base/errors.js";
import { typeHolding } from "../compile/engine-types.js";
import { type Flow, flowOf } from "../compile/flow.js";
import type { Engine } from "../engine/engine.js";
import { fieldsOf } from "../engine/storing.js";
import { typeName } from "../spec/column-type.js";
import type { Manifest, ReleaseColumn } from "../store/records.js";
import type { Releases } from "../store/releases.js";

/** A release's rows, or those of some of its files, as the engine reads them: nothing is loaded. */
export function releaseFlow(releases: Releases, manifest: Manifest, files = manifest.files): Flow {
  return flowOf(
    `select * from ${parquetTable(releases.paths({ release: manifest.release, files }))}`,
    manifest.columns,
  );
}

/** The columns that a release of these rows would have. */
export async function releaseColumns(engine: Engine, flow: Flow): Promise<ReleaseColumn[]> {
  const fields = await fieldsOf(engine, flow);
  return flow.columns.map(({ name, masked }, index) => ({
    name,
    type: typeName(typeHolding(present(fields[index]).type)),
    masked,
  }));
}
