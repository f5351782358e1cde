// Where a product's data is: what each port has delivered, and the release itself.
import { mapAsync } from "../../base/async.js";
import { projectPath } from "../../base/files.js";
import { withoutSecrets } from "../../base/secrets.js";
import { splitTableName } from "../../base/table-name.js";
import { count } from "../../base/words.js";
import type { Graph } from "../../graph/graph.js";
import type { Product, Sla, TargetSpec } from "../../spec/definitions.js";
import { Endpoint } from "../../spec/endpoint.js";
import { formatOf } from "../../spec/file-format.js";
import type { Settings } from "../../spec/project-settings.js";
import { withoutConnection } from "../../spec/remote-file.js";
import { CURRENT } from "../../store/current-file.js";
import { recordedPorts } from "../../store/port-records.js";
import { compareRank } from "../../store/rank.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { Releases } from "../../store/releases.js";
import { MAX_SHOWN } from "./past.js";
import type { ReadErrors } from "./read-errors.js";
import type { Manifests } from "./released.js";
import {
  deltaSnippets,
  duckDbSnippets,
  type FileStyle,
  fileSnippets,
  listedFilesSnippets,
  postgresSnippets,
  type Snippet,
  trinoSnippets,
} from "./snippets.js";

export interface Place {
  /** Such as `CSV file`. */
  kind: string;
  /** With `${NAME}` as the spec writes it, and without a password. */
  location: string;
  release: string;
  business_date: string;
  snippets: Snippet[];
  /** Snippets that read whichever release is current when they run. */
  following?: Snippet[];
}

export interface CatalogPort {
  id: string;
  description?: string;
  access?: string;
  version?: number;
  sla?: Sla;
  /** As today's spec has it, without secrets. Absent if the port is the release itself. */
  target?: TargetSpec;
  /** What it delivered last. */
  place?: Place;
}

const FORMAT_NAMES = { csv: "CSV", tsv: "TSV", parquet: "Parquet", jsonl: "JSON Lines", xlsx: "Excel" };

/** The password is hidden already. This also removes what stands for it, which a reader could not use. */
function withoutPassword(location: string): string {
  return location.replace(/(?<=^\w+:\/\/[^/:]*):[^/]*(?=@)/, "");
}

function trinoUrl({ engine }: Settings): string {
  return engine?.trino ?? "URL";
}

/** Call this before any port is opened. A port's variable may have a short value that is also part of this path. */
export function storeFolder({ root }: Settings, releases: Releases): string {
  const location = withoutSecrets(releases.objects.describe(releases.key()));
  return location.includes("://") || location.includes("${") ? location : projectPath(root, location);
}

export async function releasePlace(
  settings: Settings,
  releases: Releases,
  folder: string,
  manifest: Manifest,
): Promise<Place> {
  const { release, business_date, files, table } = manifest;
  const about = { release, business_date };
  if (table) {
    const parts = [table.catalog, table.schema, table.name];
    return {
      ...about,
      kind: "Trino table",
      location: parts.join("."),
      snippets: trinoSnippets(trinoUrl(settings), parts),
    };
  }
  // A store that an earlier version wrote has no such record until its next publication.
  const following = (await releases.objects.exists(releases.key(CURRENT))) && listedFilesSnippets(folder, CURRENT);
  const [only] = files;
  // A partition's name is a value from the rows.
  if (only && files.length === 1 && !only.partition) {
    const location = folder + releases.fileKey(release, only.path).slice(releases.key().length);
    const snippets = fileSnippets(location, { format: "parquet" }, []);
    return { ...about, kind: "Parquet file", location, snippets, following: following || undefined };
  }
  return {
    ...about,
    kind: `${count(files.length, "Parquet file")}, listed in`,
    location: following ? `${folder}/${CURRENT}` : `${folder}/${release}/manifest.json`,
    snippets: following || listedFilesSnippets(`${folder}/${release}`, "manifest.json"),
  };
}

function targetPlace(settings: Settings, target: TargetSpec, { release, business_date, columns }: Manifest): Place {
  const endpoint = new Endpoint(settings.adapters, "target", target);
  const described = endpoint.describe(settings.root, { businessDate: business_date, release });
  const [place, table = ""] = [withoutPassword(described.place), described.table];
  const about = { release, business_date, location: table ? `${table} in ${place}` : place };
  const date = target.mode === "append" ? business_date : undefined;
  switch (endpoint.name) {
    case "file":
    case "group-folder": {
      const style = { ...target, format: target.format ?? formatOf(place) } as FileStyle;
      return { ...about, kind: `${FORMAT_NAMES[style.format]} file`, snippets: fileSnippets(place, style, columns) };
    }
    case "delta":
      return { ...about, kind: "Delta table", snippets: deltaSnippets(place) };
    case "duckdb":
      return { ...about, kind: "DuckDB table", snippets: duckDbSnippets(place, table, date) };
    case "postgres":
      return { ...about, kind: "PostgreSQL table", snippets: postgresSnippets(place, table, date) };
    case "trino":
      return { ...about, kind: "Trino view", snippets: trinoSnippets(trinoUrl(settings), splitTableName(place)) };
    default:
      return { ...about, kind: `Written by the adapter ${endpoint.name} to`, snippets: [] };
  }
}

/** The highest-ranked release that the port has delivered, with the target that it had then. */
async function deliveredPlace(settings: Settings, manifests: Manifests, port: string): Promise<Place | undefined> {
  const { releases } = manifests;
  const ranked = releases.notWithdrawn().toSorted((a, b) => compareRank(b, a));
  for (const { id } of ranked.slice(0, MAX_SHOWN)) {
    const record = (await recordedPorts(releases, id)).find((one) => one.id === port && one.status === "published");
    const target = record?.definition.target;
    if (target) return targetPlace(settings, target, await manifests.of(id));
  }
  return undefined;
}

export function catalogPorts(
  settings: Settings,
  { ports, definition }: Product,
  manifests: Manifests,
  damage: ReadErrors,
): Promise<CatalogPort[]> {
  return mapAsync(ports, async ({ id, sla, target }) => {
    const { description, access, version } = definition.outputs?.find((output) => output.id === id) ?? {};
    const shown = target && withoutConnection(new Endpoint(settings.adapters, "target", target).shown);
    const place = target && (await damage.attempt("its ports", () => deliveredPlace(settings, manifests, id)));
    return { id, description, access, version, sla, target: shown, place };
  });
}

/** The products downstream that have ports, nearest first. */
export function consumersWithPorts(graph: Graph, id: string): string[] {
  return [...graph.downstream([id])].filter((other) => other !== id && graph.product(other).ports.length);
}
