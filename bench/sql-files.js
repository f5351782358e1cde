// Times `dataraft validate` on 500 .sql products, in layers that each read the layer before.
// `node bench/sql-files.js DEPTH` sets the number of layers.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const BIN = fileURLToPath(new URL("../bin/dataraft.js", import.meta.url));
const root = mkdtempSync(join(tmpdir(), "dataraft-bench-"));
const write = (name, text) => writeFileSync(join(root, "specs", name), text);

mkdirSync(join(root, "specs"));
const columns = { id: "integer", region: "string", amount: "decimal(12,2)", day: "date" };
write(
  "link_0.yaml",
  JSON.stringify({ kind: "Product", id: "link_0", source: { file: "a.csv" }, contract: { columns } }),
);
const width = Math.ceil(500 / Number(process.argv[2] ?? 20));
for (let n = 1; n <= 500; n++) {
  const [first, second] = [n - width, n - width - 1].map((other) => `link_${Math.max(0, other)}`);
  const query =
    n % 2
      ? `select id + 1 as id, region, amount, day\nfrom ${first}\nwhere amount > ${n}\n`
      : `select id, a.region, max(b.amount) as amount, min(b.day) as day\nfrom ${first} a join ${second} b using (id)\nwhere id > ${n}\ngroup by all\n`;
  write(`link_${n}.sql`, query);
}
const script = 'TIMEFORMAT="%R s elapsed, %U s user, %S s system"; for _ in 1 2; do time "$@" validate --quiet; done';
execFileSync("bash", ["-c", script, "bash", process.execPath, BIN], { cwd: root, stdio: "inherit" });
rmSync(root, { recursive: true });
