import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { SftpFiles } from "../../src/storage/sftp/sftp-files.js";
import { freePort } from "../support/ports.js";
import { DAY, Sandbox } from "../support/sandbox.js";
import { manyRows, reader, sftpFolder, V, writer } from "./remotes.js";
import { PASSPHRASE, PASSWORD, Sshd, startPasswordServer, startRelay, USER } from "./sshd.js";

const sshd = new Sshd();
const ROWS = "id,v\n1,1.50\n";
const LARGE = manyRows(80_000);

/** A project that reads one small file with these settings, in place of the usual ones. */
function withLogin(settings, port) {
  const remote = sftpFolder(sshd, port);
  remote.write("a.csv", ROWS);
  return reader(remote, "a.csv", settings);
}

async function outcome(project, options) {
  const { status, error } = await project.check("t", options);
  return error ? `${error.message} ${error.remedy}` : status;
}

describe("the host's key", () => {
  const listed = (lines) => withLogin({ host_key: undefined, known_hosts: "hosts" }).write("hosts", lines.join("\r\n"));
  const line = (key, host = `[127.0.0.1]:${sshd.port}`) => `${host} ${sshd.read(`${key}.pub`)}`;

  test.each(["ed25519", "ecdsa", "rsa"])("may be of the type %s, as a key or a fingerprint", async (type) => {
    for (const host_key of [sshd.read(`${type}.pub`), [sshd.fingerprint("stranger"), sshd.fingerprint(type)]])
      expect(await outcome(withLogin({ host_key }))).toBe("completed");
  });

  test("is found in a hashed known_hosts, and by a pattern", async () => {
    const project = listed(["# A comment", line("stranger", "other.example"), line("ecdsa"), ""]);
    execFileSync("ssh-keygen", ["-q", "-H", "-f", project.path("hosts")], { stdio: "ignore" });
    expect(project.read("hosts")).not.toContain("127.0.0.1");
    expect(await outcome(project)).toBe("completed");
    expect(await outcome(listed([line("rsa", "other.example,[127.0.?.1]:*")]))).toBe("completed");
  });

  test.each([
    ["for another port", () => [line("ed25519", "127.0.0.1")], "is not known"],
    ["excluded", () => [line("ed25519", "*,![127.*")], "is not known"],
    ["a comment", () => [`#${line("ed25519", ",*")}`], "is not known"],
    ["an authority's", () => [`@cert-authority ${line("ed25519")}`], "is not known"],
    ["another key", () => [line("stranger")], "is not the expected one"],
    ["revoked", () => [line("ed25519"), `@revoked ${line("ed25519", "*")}`], "is revoked"],
  ])("is refused if its line is %s", async (_, lines, reason) => {
    expect(await outcome(listed(lines()))).toContain(`host key ${sshd.fingerprint("ed25519")} ${reason}`);
  });

  test("must be the one of host_key, whatever known_hosts says, unless that revokes it", async () => {
    const project = withLogin({ host_key: sshd.fingerprint("stranger"), known_hosts: "hosts" });
    expect(await outcome(project.write("hosts", line("ed25519")))).toContain("is not the expected one");
    const revoked = withLogin({ known_hosts: "hosts" }).write("hosts", `@revoked ${line("ed25519")}`);
    expect(await outcome(revoked)).toContain("is revoked");
  });

  test("is checked before a password is sent", async () => {
    const { port, received } = await startPasswordServer(sshd);
    for (const host_key of [undefined, sshd.fingerprint("stranger")])
      expect(await outcome(withLogin({ host_key, password: PASSWORD }, port))).toContain("host key");
    expect(received).toEqual([]);
  });
});

describe("the login", () => {
  test("takes a key's text from a variable, and a passphrase", async () => {
    vi.stubEnv("KEY", sshd.read("locked"));
    vi.stubEnv("PHRASE", PASSPHRASE);
    const project = withLogin({ private_key: "${KEY}", passphrase: "${PHRASE}" });
    expect(await project.publish()).toMatchObject({ status: "published" });
    expect(project.everything("releases")).not.toMatch(/PRIVATE KEY|made-up/);
    vi.stubEnv("HOME", sshd.folder);
    expect(await outcome(withLogin({ private_key: "~/rsa" }))).toBe("completed");
  });

  test.each([
    [() => ({ private_key: sshd.path("locked") }), "passphrase is missing or wrong"],
    [() => ({ private_key: sshd.path("locked"), passphrase: "mistaken" }), "passphrase is missing or wrong"],
    [() => ({ private_key: sshd.path("user.pub") }), "is not a private key"],
    [() => ({ private_key: "none" }), "cannot be read (ENOENT)"],
    [() => ({ private_key: sshd.path("stranger") }), "refused the login"],
    [() => ({ private_key: undefined }), "no key or password"],
  ])("says what is wrong: %#", async (settings, message) => {
    expect(await outcome(withLogin(settings()))).toContain(message);
  });

  test("uses an agent, and goes on to the usual keys if that is gone", async () => {
    const socket = sshd.path("agent");
    const agent = spawn("ssh-agent", ["-D", "-a", socket]);
    onTestFinished(() => agent.kill());
    await once(agent.stdout, "data");
    vi.stubEnv("SSH_AUTH_SOCK", socket);
    execFileSync("ssh-add", ["-q", sshd.path("stranger"), sshd.path("user")]);
    expect(await outcome(withLogin({ private_key: undefined }))).toBe("completed");
    vi.stubEnv("SSH_AUTH_SOCK", sshd.path("no-agent"));
    vi.stubEnv("HOME", new Sandbox().write(".ssh/id_rsa", sshd.read("rsa")).root);
    expect(await outcome(withLogin({ private_key: undefined }))).toBe("completed");
  });

  test.each([["password"], ["keyboard-interactive"], ["publickey", "password"], ["password", "publickey"]])(
    "by %s succeeds, case %#",
    async (...methods) => {
      const { port } = await startPasswordServer(sshd, methods);
      expect(await outcome(withLogin({ password: PASSWORD }, port))).toBe("completed");
    },
  );

  test("is made once for many inputs, and a wrong password is tried once", async () => {
    const { port, received } = await startPasswordServer(sshd);
    const remote = sftpFolder(sshd, port);
    remote.write("a.csv", ROWS);
    for (const password of [PASSWORD, "mistaken"]) {
      const input = { file: remote.url("a.csv"), ...remote.settings, password };
      const inputs = Object.fromEntries(Array.from({ length: 15 }, (_, index) => [`i${index}`, input]));
      await reader(remote, "a.csv", { password }, V, { inputs }).check();
    }
    expect(received).toEqual([PASSWORD, "mistaken"]);
  });

  test("of an input is not offered to another server that --source names", async () => {
    const [own, other] = [await startPasswordServer(sshd), await startPasswordServer(sshd)];
    vi.stubEnv("HOME", new Sandbox().write(".ssh/known_hosts", `* ${sshd.read("ed25519.pub")}`).root);
    const sources = { t: sshd.url("/a.csv", other.port) };
    expect(await outcome(withLogin({ password: PASSWORD }, own.port), { sources })).toContain("no key or password");
    expect(other.received).toEqual([]);
  });

  test("may change without a new release or a second delivery", async () => {
    const remote = sftpFolder(sshd);
    remote.write("a.csv", ROWS);
    const project = new Sandbox();
    const publish = (host_key) => {
      const login = { ...remote.settings, host_key };
      const outputs = [{ id: "p", target: { file: remote.url("out-{release}.csv"), ...login } }];
      return project.product(undefined, V, { file: remote.url("a.csv"), source: login, outputs }).publish();
    };
    await publish(sshd.read("rsa.pub"));
    const { ino } = statSync(remote.path("out-v000001.csv"));
    expect(await publish(sshd.read("ecdsa.pub"))).toMatchObject({ status: "cached" });
    expect(statSync(remote.path("out-v000001.csv")).ino).toBe(ino);
  });

  test("leaves its password in no output and no record, wherever it is written", async () => {
    const { port } = await startPasswordServer(sshd);
    const [remote, project, home] = [sftpFolder(sshd, port), new Sandbox(), new Sandbox()];
    const env = { HOME: home.write(".ssh/known_hosts", `* ${sshd.read("ed25519.pub")}`).root, SECRET: PASSWORD };
    const url = (name, password = encodeURIComponent(PASSWORD)) => remote.url(name).replace("@", `:${password}@`);
    remote.write("a.csv", ROWS);
    const targets = [{ file: url("b.csv", "${SECRET}") }, { file: remote.url("c.csv"), password: PASSWORD }];
    project.product(undefined, V, {
      file: url("a*.csv"),
      outputs: targets.map((target, n) => ({ id: `p${n}`, target })),
    });
    project.write("dataraft.yaml", "catalogs: [{ openlineage: events/all.jsonl }]");
    const commands = [
      ["publish", "t", "--business-date", DAY, "--json"],
      ["publish", "t", "--business-date", DAY, "--source", `t=${url("none.csv")}`],
      ["lineage", "t"],
      ["odcs", "export", "t"],
      ["docs", "--out", "site"],
      ["init", "--from", url("a.csv")],
    ];
    const said = [];
    for (const args of commands)
      said.push((await project.cli(args, { env, code: args.includes("--source") ? 3 : 0 })).said);
    expect(remote.list()).toEqual(["a.csv", "b.csv", "c.csv"]);
    expect(project.read("specs/a.yaml")).toContain(`${USER}:\${SFTP_PASSWORD}@`);
    expect(project.read("events/all.jsonl")).toContain(`"namespace":"sftp://127.0.0.1:${port}"`);
    for (const text of [...said, ...["releases", "events", "site"].map((folder) => project.everything(folder))])
      expect(text).not.toContain("made-up");
  });
});

describe("a download", () => {
  async function throughRelay(decide, settings) {
    const remote = sftpFolder(sshd, await startRelay(sshd.port, (carried) => decide(carried, remote)));
    remote.write("a.csv", LARGE);
    return reader(remote, "a.csv", settings);
  }

  test("that is cut starts again", async () => {
    let cuts = 0;
    const project = await throughRelay(({ down }) => down > 600_000 && cuts++ === 0 && "cut");
    expect(await project.acceptedText()).toBe(LARGE);
    expect(cuts).toBeGreaterThan(1);
  });

  test.each([
    ["cut", "the connection was lost"],
    ["drop", "did not answer for 2 s"],
  ])("that always meets a %s releases nothing", async (fault, message) => {
    const project = await throughRelay(({ down }) => down > 600_000 && fault, fault === "drop" && { timeout: 2 });
    expect((await project.publish()).error.message).toContain(message);
    expect(project.releases()).toEqual([]);
  });

  test.each([
    ["grows", (path) => appendFileSync(path, "1,1\n")],
    ["shrinks", (path) => truncateSync(path, 805)],
    ["is rewritten at the same size", (path) => writeFileSync(path, manyRows(300_000, "2.50"))],
  ])("fails if the file %s", async (_, change) => {
    let changes = 0;
    const remote = sftpFolder(
      sshd,
      await startRelay(sshd.port, ({ down }) => down > 100_000 && !changes++ && change(remote.path("a.csv"))),
    );
    remote.write("a.csv", manyRows(300_000));
    expect(await outcome(reader(remote, "a.csv"))).toContain("changed while it was being read");
  });

  test.each([{}, { settle: "1s" }])("with %j, sees an upload in progress by a clock that is behind", async (source) => {
    const remote = sftpFolder(sshd);
    const upload = (text) => {
      appendFileSync(remote.path("a.csv"), text);
      utimesSync(remote.path("a.csv"), Date.now() / 1000 - 36_000, Date.now() / 1000 - 36_000);
    };
    upload(ROWS);
    const { stat } = SftpFiles.prototype;
    const looks = vi.spyOn(SftpFiles.prototype, "stat").mockImplementationOnce(function (path) {
      return stat.call(this, path).finally(() => upload("2,2\n"));
    });
    onTestFinished(() => looks.mockRestore());
    expect(await reader(remote, "a.csv", source).check()).toMatchObject({ rows: 2 });
  });

  test("of a new file that is finished needs no --wait, and reports none", async () => {
    const [remote, waits] = [sftpFolder(sshd), []];
    writeFileSync(remote.path("a.csv"), ROWS);
    const onProgress = ({ isWaiting }) => isWaiting && waits.push(true);
    expect(await reader(remote, "a.csv").check("t", { wait: 0, onProgress })).toMatchObject({ rows: 1 });
    expect(waits).toEqual([]);
  });

  test("of a glob has every file of a listing that takes several pages", async () => {
    const remote = sftpFolder(sshd);
    for (let id = 0; id < 250; id++) remote.write(`${id}.csv`, `id,v\n${id},1\n`);
    expect(await reader(remote, "*.csv", {}, V, { key: "id" }).check()).toMatchObject({
      status: "completed",
      rows: 250,
    });
  });

  test("follows links once, and reports a broken one", async () => {
    const remote = sftpFolder(sshd);
    remote.write("in/a.csv", ROWS);
    symlinkSync("a.csv", remote.path("in/b.csv"));
    symlinkSync("..", remote.path("in/up"));
    const project = reader(remote, "in/**/*.csv");
    expect(await project.acceptedText()).toBe(ROWS);
    symlinkSync("gone", remote.path("in/c.csv"));
    expect(await outcome(project)).toContain("in/c.csv is a symbolic link whose target does not exist");
  });

  test("can be interrupted while the server is silent", async () => {
    const stop = new AbortController();
    const project = await throughRelay(({ down }) => down > 600_000 && (stop.abort() ?? "drop"), { timeout: 3600 });
    expect(JSON.stringify(await project.call("publish", { select: ["t"], signal: stop.signal }))).toContain(
      "interrupted",
    );
  });

  test("from a server that is down is an error, and not a file that is late", async () => {
    expect(await outcome(withLogin({}, await freePort()))).toContain("the connection failed (ECONNREFUSED)");
  });
});

describe("an upload", () => {
  const large = () => new Sandbox().write("t.csv", LARGE);

  test("goes to the home folder after /~/, and can be read from there", async () => {
    const home = { settings: sshd.settings, url: (name) => sshd.url(`/~/${name}`) };
    await writer(home, "new/a.csv").publish();
    await writer(home, "new/a.csv", { overwrite: true }).publish();
    expect(readdirSync(sshd.path("home/new"))).toEqual(["a.csv"]);
    expect(await reader(home, "*/*.csv", { check_complete: false }).acceptedText()).toBe(ROWS);
  });

  test("keeps a link, and the file's permissions", async () => {
    const remote = sftpFolder(sshd);
    remote.write("real.csv", "old");
    chmodSync(remote.path("real.csv"), 0o660);
    symlinkSync("real.csv", remote.path("out.csv"));
    await writer(remote, "out.csv", { overwrite: true }).publish();
    expect([String(remote.read("real.csv")), statSync(remote.path("real.csv")).mode & 0o777]).toEqual([ROWS, 0o660]);
    expect(lstatSync(remote.path("out.csv")).isSymbolicLink()).toBe(true);
  });

  test("that is cut leaves the old file, and the next one removes what is left", async () => {
    let isBroken = false;
    const remote = sftpFolder(sshd, await startRelay(sshd.port, ({ up }) => isBroken && up > 600_000 && "cut"));
    const project = writer(remote, "out.csv");
    await project.publish();
    isBroken = true;
    expect((await project.write("t.csv", LARGE).publish()).ports[0].error.message).toContain("connection was lost");
    expect([String(remote.read("out.csv")), remote.list().length]).toEqual([ROWS, 2]);
    isBroken = false;
    await project.call("retry", {});
    expect([String(remote.read("out.csv")), remote.list()]).toEqual([LARGE, ["out.csv"]]);
  });

  test("whose last reply is lost is not sent again to a consumer who has collected it", async () => {
    let collected = 0;
    const collect = () =>
      existsSync(remote.path(`${DAY}.csv`)) && ++collected && (remote.remove(`${DAY}.csv`) ?? "cut");
    const remote = sftpFolder(sshd, await startRelay(sshd.port, ({ direction }) => direction === "down" && collect()));
    expect(await writer(remote, "{business_date}.csv").publish()).toMatchObject({ status: "published" });
    expect([collected, remote.list()]).toEqual([1, []]);
  });

  test("keeps a file that appears meanwhile", async () => {
    const appear = ({ up }) => void (up > 600_000 && remote.write("out.csv", "theirs"));
    const remote = sftpFolder(sshd, await startRelay(sshd.port, appear));
    expect((await writer(remote, "out.csv", {}, large()).publish()).ports[0].error.message).toContain("Someone else");
    expect([String(remote.read("out.csv")), remote.list()]).toEqual(["theirs", ["out.csv"]]);
  });

  test("of a large file is checked without a download, until its time changes or verify reads it", async () => {
    let received = 0;
    const count = ({ direction, size }) => {
      if (direction === "down") received += size;
    };
    const remote = sftpFolder(sshd, await startRelay(sshd.port, count));
    const project = writer(remote, "out.csv", {}, large());
    const verify = async () => (await project.call("verify")).ports[0].status;
    await project.publish();
    expect([(await project.publish()).status, received < 50_000]).toEqual(["cached", true]);
    const { mtime } = statSync(remote.path("out.csv"));
    writeFileSync(remote.path("out.csv"), manyRows(80_000, "2.50"));
    utimesSync(remote.path("out.csv"), mtime, mtime);
    expect(await verify()).toBe("modified");
    await project.publish({ redeliver: true });
    expect(await verify()).toBe("verified");
    remote.write("out.csv", LARGE);
    expect(await verify()).toBe("verified");
    remote.write("out.csv", manyRows(80_000, "2.50"));
    expect(await verify()).toBe("modified");
  });

  describe("to a drop folder that allows no extension, listing or reading", () => {
    const plain = new Sshd("-P posix-rename,fsync,opendir,read,fsetstat");

    test("replaces a file only with overwrite", async () => {
      const remote = sftpFolder(plain);
      const project = writer(remote, "out.csv");
      expect(await project.publish()).toMatchObject({ status: "published" });
      expect((await project.call("verify")).ports).toMatchObject([{ status: "verified" }]);
      const { ports } = await project.write("t.csv", "id,v\n2,2.00\n").publish();
      expect(ports[0].error.message).toContain("cannot replace a file in one step");
      expect([String(remote.read("out.csv")), remote.list()]).toEqual([ROWS, ["out.csv"]]);
      await writer(remote, "out.csv", { overwrite: true }, project).call("retry", {});
      expect([String(remote.read("out.csv")), remote.list()]).toEqual(["id,v\n2,2.00\n", ["out.csv"]]);
    });
  });
});
