// Resolves connection parameters as psql does: the URL first, then the service file, then the PG* variables.
import { existsSync } from "node:fs";
import { isIP } from "node:net";
import { userInfo } from "node:os";
import { type DataRaftError, unavailable } from "../../base/errors.js";
import { withoutSecrets } from "../../base/secrets.js";
import { list, nearest } from "../../base/words.js";
import { serviceParameters } from "./service-file.js";
import { urlParameters } from "./url.js";

interface Rule {
  variable?: string;
  /** The values that DataRaft supports, where they are a fixed list. An empty list refuses the parameter. */
  values?: string[];
  isInteger?: boolean;
}

const TLS_VERSIONS = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];

const RULES = {
  service: { variable: "PGSERVICE" },
  host: { variable: "PGHOST" },
  hostaddr: { variable: "PGHOSTADDR" },
  port: { variable: "PGPORT" },
  dbname: { variable: "PGDATABASE" },
  user: { variable: "PGUSER" },
  password: { variable: "PGPASSWORD" },
  passfile: { variable: "PGPASSFILE" },
  options: { variable: "PGOPTIONS" },
  application_name: { variable: "PGAPPNAME" },
  fallback_application_name: {},
  connect_timeout: { variable: "PGCONNECT_TIMEOUT", isInteger: true },
  keepalives: { isInteger: true },
  keepalives_idle: { isInteger: true },
  target_session_attrs: {
    variable: "PGTARGETSESSIONATTRS",
    values: ["any", "read-write", "read-only", "primary", "standby", "prefer-standby"],
  },
  require_auth: { variable: "PGREQUIREAUTH" },
  channel_binding: { variable: "PGCHANNELBINDING", values: ["disable", "prefer", "require"] },
  sslmode: { variable: "PGSSLMODE", values: ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"] },
  sslnegotiation: { variable: "PGSSLNEGOTIATION", values: ["postgres", "direct"] },
  sslrootcert: { variable: "PGSSLROOTCERT" },
  sslcrl: { variable: "PGSSLCRL" },
  sslcert: { variable: "PGSSLCERT" },
  sslkey: { variable: "PGSSLKEY" },
  sslpassword: {},
  ssl_min_protocol_version: { variable: "PGSSLMINPROTOCOLVERSION", values: TLS_VERSIONS },
  ssl_max_protocol_version: { variable: "PGSSLMAXPROTOCOLVERSION", values: TLS_VERSIONS },

  // These have further values in libpq, which the client library cannot honour.
  sslcertmode: { variable: "PGSSLCERTMODE", values: ["disable", "allow"] },
  sslsni: { variable: "PGSSLSNI", values: ["1"] },
  gssencmode: { variable: "PGGSSENCMODE", values: ["disable", "prefer"] },
  load_balance_hosts: { variable: "PGLOADBALANCEHOSTS", values: ["disable"] },
  min_protocol_version: { variable: "PGMINPROTOCOLVERSION", values: ["3.0"] },
  replication: { values: ["0", "false", "off", "no"] },
  sslcrldir: { variable: "PGSSLCRLDIR", values: [] },
  requirepeer: { variable: "PGREQUIREPEER", values: [] },

  // These are accepted and not used. None changes which database is reached, how safely, or the values that are read.
  client_encoding: {},
  keepalives_interval: { isInteger: true },
  keepalives_count: { isInteger: true },
  tcp_user_timeout: { isInteger: true },
  sslcompression: {},
  max_protocol_version: {},
  krbsrvname: {},
  gsslib: {},
  gssdelegation: {},
} satisfies Record<string, Rule>;

type Name = keyof typeof RULES;
export type ConnectionParameters = Partial<Record<Name, string>>;

const rules = Object.entries(RULES) as [Name, Rule][];

/** `requiressl` is the old spelling of `sslmode`. */
function checkedParameter([name, value]: [string, string]): [Name, string] {
  if (name === "requiressl") return ["sslmode", value.startsWith("1") ? "require" : "prefer"];
  if (Object.hasOwn(RULES, name)) return [name as Name, value];
  const meant = nearest(name, Object.keys(RULES));
  throw unavailable(
    `The PostgreSQL connection parameter ${withoutSecrets(name)} is not supported.`,
    meant ? `Did you mean ${meant}?` : "Remove it. Write a server setting as options=-c%20name%3Dvalue.",
  );
}

/** An empty value overrides the service file and the environment variable, and means the default. */
export function resolveParameters(url: string): ConnectionParameters {
  const parameters: ConnectionParameters = Object.fromEntries(urlParameters(url).map(checkedParameter));
  const service = parameters.service ?? process.env.PGSERVICE;
  for (const [name, value] of service ? serviceParameters(service).map(checkedParameter) : [])
    parameters[name] ??= value;
  for (const [name, { variable }] of rules) if (variable) parameters[name] ??= process.env[variable];
  if (process.env.PGREQUIRESSL?.startsWith("1")) parameters.sslmode ??= "require";
  return parameters;
}

/** The message leaves out the value, which may be part of a secret. */
export function badParameter(name: Name, problem: string, remedy: string): DataRaftError {
  const { variable }: Rule = RULES[name];
  const label = variable ? `${name} (or ${variable})` : name;
  return unavailable(`The PostgreSQL connection parameter ${label} ${problem}.`, remedy);
}

export function checkValues(parameters: ConnectionParameters): void {
  for (const [name, { values, isInteger }] of rules) {
    const value = parameters[name];
    if (value === undefined) continue;
    if (isInteger && !/^\s*[+-]?\d+\s*$/.test(value))
      throw badParameter(name, "is not a whole number", "Correct it, or remove it.");
    if (values?.length === 0 && value) throw badParameter(name, "is not supported", "Remove it.");
    if (values?.length && !values.includes(value))
      throw badParameter(name, "has an unsupported value", `Use ${list(values, "or")}.`);
  }
}

/** The folder of the local server's socket: Linux packages of psql use the first, and other builds /tmp. */
export function defaultHost(): string {
  if (process.platform === "win32") return "localhost";
  return existsSync("/var/run/postgresql") ? "/var/run/postgresql" : "/tmp";
}

export interface DatabaseAddress {
  /** A name, an IP address, or the folder of a Unix socket. */
  host: string;
  port: number;
  database: string;
  user: string;
  /** Server settings. They can set `search_path`, and so decide which table a name means. */
  options?: string;
}

export function addressOf(parameters: ConnectionParameters): DatabaseAddress {
  const { host, hostaddr, dbname, options } = parameters;
  if (host?.includes(","))
    throw badParameter("host", "lists several servers", "Name one server, or a proxy that chooses among them.");
  if (host?.startsWith("@")) throw badParameter("host", "is an abstract socket", "Name a socket folder or a host.");
  if (hostaddr && !isIP(hostaddr)) throw badParameter("hostaddr", "is not one IP address", "Correct it, or use host.");
  const port = parameters.port || "5432";
  if (!/^\s*\d+\s*$/.test(port) || Number(port) < 1 || Number(port) > 65_535)
    throw badParameter("port", "is not one port number", "Use a number from 1 to 65535.");
  const user = parameters.user || userInfo().username;
  const address = { host: hostaddr || host || defaultHost(), port: Number(port), database: dbname || user, user };
  return options ? { ...address, options } : address;
}

/** The address that a URL resolves to in this environment. This reads the service file, but does not connect. */
export function databaseAddress(url: string): DatabaseAddress {
  return addressOf(resolveParameters(url));
}
