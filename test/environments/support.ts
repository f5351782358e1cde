import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as dataraft from "../../src/index.js";
import { Sandbox } from "../support/sandbox.js";

export const COLUMNS = { id: "integer", v: "integer" };

/** `t` reads a file, and `u` computes from it. Library calls use the environment of the last `in`. */
export class Team extends Sandbox {
  options = {};

  constructor(settings = {}) {
    super();
    this.settings(settings).product("id,v\n1,1\n2,2\n", COLUMNS, { key: "id" }).compute("v * 2");
  }

  settings({ prod = {}, dev = {}, ...rest }: Record<string, object | string> = {}) {
    const environments = {
      prod: { vars: { out: "prod" }, ...(prod as object) },
      dev: { vars: { out: "dev" }, defer: "prod", ...(dev as object) },
    };
    return this.write("dataraft.yaml", JSON.stringify({ environments, ...rest }));
  }

  compute(v, fields = {}) {
    return this.spec("Product", "u", {
      source: { product: "t" },
      recipe: [{ mutate: { v } }],
      contract: { key: "id", columns: COLUMNS },
      outputs: [{ id: "p", target: { file: "{out}/u.csv" } }],
      ...fields,
    });
  }

  in(env, vars?) {
    this.options = { env, vars };
    return this;
  }

  override async call(operation, ...args) {
    const project = await dataraft.loadProject(this.root, this.options);
    try {
      return await dataraft[operation](project, ...args);
    } finally {
      project.close();
    }
  }

  async release(select = "+u", businessDate = "2026-10-02") {
    return this.call("publish", { select: [select], businessDate });
  }

  /** The name, time and content of everything below a folder. */
  snapshot(folder = "releases-prod") {
    return ["", ...readdirSync(this.path(folder), { recursive: true, encoding: "utf8" })].sort().map((name) => {
      const path = join(this.path(folder), name);
      const stats = statSync(path);
      return [name, stats.mtimeMs, stats.isFile() && createHash("sha256").update(readFileSync(path)).digest("hex")];
    });
  }
}
