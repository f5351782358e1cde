// Opens a connection as psql would, from the same URL and environment.
import type { Duplex } from "node:stream";
import type { ConnectionOptions } from "node:tls";
import pg from "pg";
import { errorCode } from "../../base/errors.js";
import { Authentication } from "./authentication.js";
import { isTlsFailure, NO_TLS } from "./errors.js";
import { addressOf, badParameter, type ConnectionParameters, checkValues, resolveParameters } from "./parameters.js";
import { sslMode, tlsOptions } from "./tls.js";

export const DEFAULT_TIMEOUT_SECONDS = 60;

/** The SQLSTATE of a connection that pg_hba.conf does not allow. */
const NOT_AUTHORIZED = "28000";

/** pg throws from its socket's listener when the server asks for Kerberos, which would end the process. */
function reportProtocolErrors(connection: pg.Connection): void {
  const internal = connection as unknown as { attachListeners(stream: Duplex): void };
  const attach = internal.attachListeners.bind(connection);
  internal.attachListeners = (stream) => {
    attach(stream);
    const parse = stream.listeners("data").at(-1) as (chunk: Buffer) => void;
    stream.off("data", parse).on("data", (chunk: Buffer) => {
      try {
        parse(chunk);
      } catch (error) {
        stream.destroy(error as Error);
      }
    });
  };
}

async function checkSession(client: pg.Client, { target_session_attrs: wanted }: ConnectionParameters): Promise<void> {
  if (!wanted || wanted === "any" || wanted === "prefer-standby") return;
  const { rows } = await client.query(`select
    case when pg_catalog.pg_is_in_recovery() then 'standby' else 'primary' end as role,
    case pg_catalog.current_setting('transaction_read_only') when 'on' then 'read-only' else 'read-write' end as access`);
  const { role, access } = rows[0];
  if (wanted === role || wanted === access) return;
  const problem = `asks for ${wanted}, but the server is a ${access} ${role}`;
  throw badParameter("target_session_attrs", problem, "Name another server, or remove the parameter.");
}

async function attempt(
  parameters: ConnectionParameters,
  ssl: ConnectionOptions | false,
  seconds: number,
  signal: AbortSignal,
): Promise<pg.Client> {
  const authentication = new Authentication(parameters, ssl !== false);
  const config = {
    ...addressOf(parameters),
    // pg would replace an empty value with PGOPTIONS.
    options: parameters.options === "" ? " " : parameters.options,
    password: () => authentication.password(),
    enableChannelBinding: authentication.usesChannelBinding,
    ssl,
    sslnegotiation: (ssl && parameters.sslnegotiation) || "postgres",
    application_name: parameters.application_name || parameters.fallback_application_name || "dataraft",
    keepAlive: Number(parameters.keepalives ?? 1) !== 0,
    keepAliveInitialDelayMillis: Math.max(Number(parameters.keepalives_idle ?? 30), 0) * 1000,
    connectionTimeoutMillis: Math.min(seconds * 1000, 2 ** 31 - 1),
  };
  const client = new pg.Client(config as pg.ClientConfig);
  authentication.watch(client.connection);
  reportProtocolErrors(client.connection);
  // A lost connection also fails the running statement, and is reported there.
  client.on("error", () => undefined);
  const disconnect = (): unknown => client.connection.stream.destroy(new Error("interrupted"));
  signal.throwIfAborted();
  signal.addEventListener("abort", disconnect);
  client.once("end", () => signal.removeEventListener("abort", disconnect));
  try {
    await client.connect();
    authentication.checkOutcome();
    await checkSession(client, parameters);
    return client;
  } catch (error) {
    client.connection.stream.destroy();
    throw error;
  }
}

/** `timeout` is the spec's setting. If `connect_timeout` is set too, the shorter one applies. */
export async function connect(url: string, timeout: number | undefined, signal: AbortSignal): Promise<pg.Client> {
  const parameters = resolveParameters(url);
  checkValues(parameters);
  const mode = sslMode(parameters);
  const limits = [Number(timeout), Number(parameters.connect_timeout)].filter((limit) => limit > 0);
  const seconds = limits.length ? Math.min(...limits) : DEFAULT_TIMEOUT_SECONDS;
  const plain = (): Promise<pg.Client> => attempt(parameters, false, seconds, signal);
  const secure = (): Promise<pg.Client> => attempt(parameters, tlsOptions(parameters, mode), seconds, signal);

  // A Unix socket never uses TLS.
  if (mode === "disable" || addressOf(parameters).host.startsWith("/")) return plain();
  if (mode !== "allow" && mode !== "prefer") return secure();
  const [first, second] = mode === "allow" ? [plain, secure] : [secure, plain];
  try {
    return await first();
  } catch (error) {
    const hasNoTls = NO_TLS.test((error as Error).message);
    // psql also falls back to plain text when the certificate fails a named sslrootcert. That would hide the failure.
    const mayFallBack = isTlsFailure(error) && !parameters.sslrootcert;
    if (!hasNoTls && !mayFallBack && errorCode(error) !== NOT_AUTHORIZED) throw error;
    return second().catch((next: Error) => {
      const isLessInformative = NO_TLS.test(next.message) || (errorCode(next) === NOT_AUTHORIZED && !hasNoTls);
      throw isLessInformative ? error : next;
    });
  }
}
