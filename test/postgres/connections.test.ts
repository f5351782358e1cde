// Gives psql and DataRaft the same URL and environment, and compares where and how each of them connects.
import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, inject, onTestFinished, test, vi } from "vitest";
import { Transaction } from "../../src/adapters/postgres/connection.js";
import { databaseAddress } from "../../src/adapters/postgres/parameters.js";
import { DataRaftError } from "../../src/base/errors.js";
import { PASSWORD, program, startPostgres } from "../support/postgres.js";
import { COLUMNS, PUBLISH } from "../support/publishing.js";
import { Sandbox } from "../support/sandbox.js";

const HBA = `
local all all trust
hostssl all by_cert 127.0.0.1/32 cert
hostssl all tls_only 127.0.0.1/32 scram-sha-256
hostnossl all plain_only 127.0.0.1/32 scram-sha-256
host all trusted 127.0.0.1/32 trust
host all by_md5 127.0.0.1/32 md5
host all by_cleartext 127.0.0.1/32 password
host all by_kerberos 127.0.0.1/32 gss
host all owner 127.0.0.1/32 scram-sha-256
`;

const SESSION = `select concat_ws(' ', current_database(), current_user, case when ssl then version else 'plain' end,
  case when inet_server_port() is null then 'socket' end, nullif(current_setting('search_path'), '"$user", public'),
  nullif(nullif(application_name, 'psql'), 'dataraft')) as session
  from pg_stat_ssl join pg_stat_activity using (pid) where pid = pg_backend_pid()`;

const keys = mkdtempSync(join(tmpdir(), "dataraft-keys-"));
const pem = (name) => readFileSync(join(keys, name), "utf8");
let server: Awaited<ReturnType<typeof startPostgres>>;

function makeCertificates() {
  const openssl = (words) => execFileSync("openssl", words.split(" "), { cwd: keys, stdio: "pipe" });
  const make = (name, subject, more = "") =>
    openssl(
      `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${subject} -keyout ${name}.key -out ${name}.crt${more}`,
    );
  make("ca", "authority");
  make("other", "stranger");
  const signed = " -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:false";
  make("server", "127.0.0.1", signed);
  make("client", "by_cert", signed);
  openssl("pkey -in client.key -aes256 -passout pass:phrase -out encrypted.key");
  writeFileSync(join(keys, "index"), "");
  writeFileSync(join(keys, "ca.conf"), "[ca]\ndefault_ca=own\n[own]\ndatabase=index\ndefault_md=sha256\n");
  const authority = "ca -config ca.conf -cert ca.crt -keyfile ca.key";
  openssl(`${authority} -gencrl -crldays 2 -out empty.crl`);
  openssl(`${authority} -revoke server.crt`);
  openssl(`${authority} -gencrl -crldays 2 -out revoked.crl`);
}

async function psql(url, sql, env = {}) {
  const options = { env: { HOME: keys, ...env } };
  return (await promisify(execFile)(program("psql"), ["-XAtw", "-d", url, "-c", sql], options)).stdout.trim();
}

beforeAll(async () => {
  makeCertificates();
  server = await startPostgres({
    "pg_hba.conf": HBA,
    "postgresql.auto.conf": "ssl = on\nssl_ca_file = 'ca.crt'\n",
    ...Object.fromEntries(["server.crt", "server.key", "ca.crt"].map((name) => [name, pem(name)])),
  });
  for (const name of ["a", "b", "a+b#c"]) await psql(server.url, `create database "${name}"`);
  const create = (name) => `create user ${name} password '${PASSWORD}';`;
  const users = ["by_cert", "tls_only", "plain_only", "trusted", "by_cleartext", "by_kerberos"].map(create);
  await psql(server.url, `${users.join("")} set password_encryption = md5; ${create("by_md5")}`);
}, 120_000);

afterAll(() => {
  server?.stop();
  rmSync(keys, { recursive: true });
});

/** Sets up a home folder and an environment in which every default leads to this file's server. */
function prepare(written, { files = {}, mode = 0o600, ...variables } = {}) {
  const home = new Sandbox();
  const filled = (text) =>
    text
      .replaceAll("<server>", `127.0.0.1:${server.port}`)
      .replaceAll("<port>", server.port)
      .replaceAll("<port without TLS>", new URL(inject("postgres")).port)
      .replaceAll("<socket>", encodeURIComponent(server.socketFolder))
      .replaceAll("<password>", encodeURIComponent(PASSWORD))
      .replaceAll("<keys>", keys)
      .replaceAll("<home>", home.root);
  for (const [name, text] of Object.entries(files)) {
    home.write(name, "").remove(name);
    writeFileSync(home.path(name), /^\w+\.(crt|key|crl)$/.test(text) ? pem(text) : filled(text), { mode });
  }
  const all = {
    HOME: "<home>",
    PGSYSCONFDIR: "<home>/etc",
    PGHOST: "127.0.0.1",
    PGPORT: "<port>",
    PGUSER: "owner",
    PGPASSWORD: PASSWORD,
    PGDATABASE: "a",
    ...variables,
  };
  const env = Object.fromEntries(
    Object.entries(all).flatMap(([name, value]) => (value === null ? [] : [[name, filled(value)]])),
  );
  for (const name of Object.keys(process.env)) if (name.startsWith("PG")) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  return { url: `postgres://${filled(written)}`, env, home };
}

function ours(postgres) {
  const context = { timezone: "UTC", signal: new AbortController().signal };
  return Transaction.begin({ postgres }, "read only", context, async (transaction) => {
    const [{ session }] = await transaction.rows(SESSION);
    await transaction.close();
    return session;
  });
}

async function refusal(url) {
  const error = await ours(url).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(DataRaftError);
  expect(error.remedy).toBeTruthy();
  expect(error.message + error.remedy).not.toContain("canary");
  return `${error.message} ${error.remedy}`;
}

const SERVICES = {
  ".pg_service.conf": "# comment\n[other]\ndbname=postgres\n\n[s]\r\n  dbname=b\r\ndbname=a\n[t]\nuser=x\n",
};
const PGPASS = `#*:*:*:*:no\n*:*:b:*:no\n127.0.0.1:<port>:a:owner:${PASSWORD.replace(":", "\\:")}\r\n*:*:*:*:no\n`;
const CLIENT = "sslcert=<keys>/client.crt&sslkey=<keys>";
const TLS = "a owner TLSv1.3";

test.each([
  ["", {}, TLS],
  ["owner:<password>@<server>/b", { PGPASSWORD: "no", PGUSER: "no" }, "b owner TLSv1.3"],
  ["<server>/a?dbname=b", {}, "b owner TLSv1.3"],
  ["/a+b#c", {}, "a+b#c owner TLSv1.3"],
  ["?dbname=a&dbname=a+b%23c&", {}, "a+b#c owner TLSv1.3"],
  ["no@<server>?user=trusted", {}, "a trusted TLSv1.3"],
  [":<port without TLS>/b?port=<port>", {}, "b owner TLSv1.3"],
  ["<socket>/b?sslmode=verify-full", {}, "b owner plain socket"],
  ["<server>?host=<socket>", {}, "a owner plain socket"],
  ["<socket>?hostaddr=127.0.0.1", {}, TLS],
  ["?service=s", { files: SERVICES }, "b owner TLSv1.3"],
  ["", { PGSERVICE: "s", files: SERVICES }, "b owner TLSv1.3"],
  ["/a?service=s", { PGSERVICE: "other", files: SERVICES }, TLS],
  ["?service=s", { PGSERVICEFILE: "<home>/f", files: { ...SERVICES, f: "[s]\nuser=trusted" } }, "a trusted TLSv1.3"],
  ["?service=u", { files: { ...SERVICES, "etc/pg_service.conf": "[u]\nsslmode=disable" } }, "a owner plain"],
  ["?options=-c%20search_path%3Dx", { PGOPTIONS: "-c search_path=y" }, `${TLS} x`],
  ["", { PGOPTIONS: "-c search_path=y", PGAPPNAME: "app" }, `${TLS} y app`],
  ["?options=", { PGOPTIONS: "-c search_path=y" }, TLS],
  ["", { PGPASSWORD: null, files: { ".pgpass": PGPASS } }, TLS],
  ["", { PGPASSWORD: "", PGPASSFILE: "<home>/f", files: { f: PGPASS } }, TLS],
  ["?passfile=<home>/f", { PGPASSWORD: null, files: { f: PGPASS } }, TLS],
  ["", { PGSSLMODE: "require" }, TLS],
  ["?ssl=true", { PGSSLMODE: "disable" }, TLS],
  ["?sslmode=allow", {}, "a owner plain"],
  ["tls_only@?sslmode=allow", {}, "a tls_only TLSv1.3"],
  ["plain_only@", {}, "a plain_only plain"],
  [":<port without TLS>/postgres", {}, "postgres owner plain"],
  ["", { PGSSLMODE: "verify-full", PGSSLROOTCERT: "<keys>/ca.crt" }, TLS],
  ["?sslmode=verify-full", { files: { ".postgresql/root.crt": "ca.crt", ".postgresql/root.crl": "empty.crl" } }, TLS],
  ["", { files: { ".postgresql/root.crt": "other.crt" } }, "a owner plain"],
  ["localhost?hostaddr=127.0.0.1&sslmode=verify-ca&sslrootcert=<keys>/ca.crt", {}, TLS],
  ["?ssl_max_protocol_version=TLSv1.2", {}, "a owner TLSv1.2"],
  [`by_cert@?${CLIENT}/encrypted.key&sslpassword=phrase`, {}, "a by_cert TLSv1.3"],
  ["by_cert@", { PGSSLCERT: "<keys>/client.crt", PGSSLKEY: "<keys>/client.key" }, "a by_cert TLSv1.3"],
  [
    "by_cert@",
    { files: { ".postgresql/postgresql.crt": "client.crt", ".postgresql/postgresql.key": "client.key" } },
    "a by_cert TLSv1.3",
  ],
  ["?channel_binding=require", {}, TLS],
  ["?channel_binding=disable", {}, TLS],
  ["by_md5@", {}, "a by_md5 TLSv1.3"],
  ["by_cleartext@", {}, "a by_cleartext TLSv1.3"],
  ["?target_session_attrs=read-write&gssencmode=disable&connect_timeout=30", {}, TLS],
  ["?keepalives=1&keepalives_idle=5&keepalives_count=3&client_encoding=LATIN1", {}, TLS],
])("both connect with postgres://%s and %j", async (written, setting, session) => {
  const { url, env } = prepare(written, setting);
  expect([await psql(url, SESSION, env), await ours(url)]).toEqual([session, session]);
  const { database, user } = databaseAddress(url);
  expect([database, user]).toEqual(session.split(" ").slice(0, 2));
});

test.each([
  ["?db_name=b", {}, "Did you mean dbname?"],
  ["?statement_timeout=5", {}, "statement_timeout is not supported"],
  ["?dbname", {}, "malformed"],
  ["?options=-c search_path=x", {}, "%3D"],
  ["owner:canary%zz@", {}, "percent-encode"],
  ["?port=<port>x", {}, "PGPORT"],
  ["?connect_timeout=soon", {}, "whole number"],
  ["?dbname=", {}, "database does not exist"],
  ["?service=absent", { files: SERVICES }, "not defined"],
  ["?service=s", { files: { ".pg_service.conf": "[s]\ndbname = b" } }, "Line 2"],
  ["", { PGSSLMODE: "verify_full" }, "verify-full"],
  ["", { PGSSLMODE: "" }, "PGSSLMODE"],
  ["?sslmode=no-verify", {}, "PGSSLMODE"],
  ["?sslmode=verify-full", {}, "no trusted TLS"],
  ["?sslmode=verify-ca", {}, "verify-ca needs it"],
  ["?sslmode=require", { PGSSLROOTCERT: "<keys>/other.crt" }, "no trusted TLS"],
  ["?sslmode=require", { files: { ".postgresql/root.crt": "other.crt" } }, "no trusted TLS"],
  ["tls_only@", { files: { ".postgresql/root.crt": "other.crt" } }, "no trusted TLS"],
  ["localhost?hostaddr=127.0.0.1&sslmode=verify-full&sslrootcert=<keys>/ca.crt", {}, "another name"],
  ["?sslmode=verify-ca&sslrootcert=<keys>/ca.crt&sslcrl=<keys>/revoked.crl", {}, "revoked"],
  [":<port without TLS>/postgres", { PGSSLMODE: "require" }, "does not offer TLS"],
  [":<port without TLS>/postgres", { PGREQUIRESSL: "1" }, "does not offer TLS"],
  ["tls_only@?sslmode=disable", {}, "pg_hba.conf"],
  ["by_cert@", {}, "sslcert"],
  [`by_cert@?${CLIENT}/encrypted.key&sslpassword=wrong`, {}, "sslpassword"],
  [`by_cert@?sslcert=<keys>/client.crt&sslkey=<home>/k`, { files: { k: "client.key" }, mode: 0o644 }, "chmod 600"],
  ["?channel_binding=require&sslmode=disable", {}, "no channel binding"],
  ["trusted@?channel_binding=require", {}, "no channel binding"],
  ["by_md5@", { PGCHANNELBINDING: "require" }, "no channel binding"],
  ["by_cleartext@?channel_binding=require", { PGPASSWORD: "wrong" }, "no channel binding"],
  ["?channel_binding=required", {}, "PGCHANNELBINDING"],
  ["", { PGPASSWORD: null }, "none was found"],
  ["", { PGPASSWORD: null, files: { ".pgpass": PGPASS }, mode: 0o644 }, "chmod 600"],
  ["by_kerberos@", {}, "Kerberos"],
  ["", { PGGSSENCMODE: "require" }, "PGGSSENCMODE"],
  ["", { PGTARGETSESSIONATTRS: "standby" }, "read-write primary"],
  ["?target_session_attrs=read-write", { PGOPTIONS: "-c default_transaction_read_only=on" }, "read-only primary"],
])("both refuse postgres://%s with %j", async (written, setting, reason) => {
  const { url, env } = prepare(written, setting);
  await expect(psql(url, SESSION, env)).rejects.toMatchObject({ code: 2 });
  expect(await refusal(url)).toContain(reason);
});

test.each([
  ["<server>,<server>", {}, "several servers"],
  ["<socket>?requirepeer=", { PGSSLCRLDIR: "<keys>" }, "PGSSLCRLDIR"],
  ["?sslsni=0", {}, "PGSSLSNI"],
  ["?replication=database", {}, "replication"],
  ["?sslmode=require&sslrootcert=<keys>/absent.crt", {}, "does not exist"],
  ["", { PGSSLROOTCERT: "<keys>/other.crt" }, "no trusted TLS"],
])("only psql connects with postgres://%s and %j", async (written, setting, reason) => {
  const { url, env } = prepare(written, setting);
  expect(await psql(url, SESSION, env)).toContain("a owner");
  expect(await refusal(url)).toContain(reason);
});

// Older versions of psql do not have these parameters, so there is nothing to compare with.
test.each([
  ["?require_auth=md5,scram-sha-256", TLS],
  ["trusted@?require_auth=!password", "a trusted TLSv1.3"],
])("postgres://%s connects", async (written, session) => {
  expect(await ours(prepare(written).url)).toBe(session);
});

test.each([
  ["trusted@?require_auth=scram-sha-256", "method, none"],
  ["by_cleartext@?require_auth=!password,!md5", "method, password"],
  ["?require_auth=md5,!password", "unsupported value"],
  ["?sslrootcert=system", "no trusted TLS"],
  ["?sslrootcert=system&sslmode=require", "too weak"],
  ["?sslnegotiation=direct", "too weak"],
  [`by_cert@?${CLIENT}/client.key&sslcertmode=disable`, "pg_hba.conf"],
])("postgres://%s is refused", async (written, reason) => {
  expect(await refusal(prepare(written).url)).toContain(reason);
});

test("a port writes to the service's database, with the password from ~/.pgpass and no warning", async () => {
  const files = { ...SERVICES, ".pgpass": PGPASS.replace("*:*:b:*:no\n", "").replace(":a:", ":b:") };
  const { url, env, home } = prepare("?service=s", { PGPASSWORD: null, files });
  home.product("id,v\n1,a\n", COLUMNS, { outputs: [{ id: "p", target: { postgres: url, table: "t" } }] });
  expect((await home.cli(PUBLISH, { env })).said).not.toMatch(/warning/i);
  expect(await psql(url, "select current_database(), v from t", env)).toBe("b|a");
});
