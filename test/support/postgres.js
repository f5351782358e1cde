// A real PostgreSQL on loopback, in a temporary folder.
import { execFileSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "./ports.js";

export const PASSWORD = "p@ss/w0rd:canary#1";

/** Debian keeps the server's programs off PATH. */
export function program(name) {
  const debian = "/usr/lib/postgresql";
  const [version] = existsSync(debian) ? readdirSync(debian).sort((a, b) => b - a) : [];
  return version ? join(debian, version, "bin", name) : name;
}

/** `files` are written into the data folder before the server starts, by name. */
export async function startPostgres(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "dataraft-postgres-"));
  // The server refuses to run as root.
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"]));
  const user = process.getuid() === 0 ? { uid: id("-u"), gid: id("-g") } : {};
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const run = (name, ...args) => execFileSync(program(name), args, { ...user, cwd: folder, stdio: "pipe" });
  const [data, port] = [join(folder, "data"), await freePort()];
  writeFileSync(join(folder, "password"), PASSWORD);
  run(
    "initdb",
    "-D",
    data,
    "-U",
    "owner",
    "--pwfile=password",
    "--auth=scram-sha-256",
    "-E",
    "UTF8",
    "--no-locale",
    "--no-sync",
  );
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(data, name), content, { mode: 0o600 });
    if (user.uid) chownSync(join(data, name), user.uid, user.gid);
  }
  run("pg_ctl", "start", "-w", "-D", data, "-l", "log", "-o", `-p ${port} -h 127.0.0.1 -k ${folder}`);
  return {
    port,
    socketFolder: folder,
    url: `postgres://owner:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}/postgres`,
    stop() {
      run("pg_ctl", "stop", "-w", "-m", "immediate", "-D", data);
      rmSync(folder, { recursive: true });
    },
  };
}
