// Times `dataraft validate` on 500 .sql products: a chain of 250, and 250 that each join two links of it.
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
for (let n = 1; n <= 250; n++) {
  write(`link_${n}.sql`, `select id + 1 as id, region, amount, day\nfrom link_${n - 1}\nwhere amount > ${n}\n`);
  write(
    `mart_${n}.sql`,
    `select a.region, sum(b.amount) as total, count(*) as n\nfrom link_0 a join link_${n} b using (id)\ngroup by 1\n`,
  );
}
const script = 'TIMEFORMAT="%R s elapsed, %U s user, %S s system"; for _ in 1 2 3; do time "$@" validate --quiet; done';
execFileSync("bash", ["-c", script, "bash", process.execPath, BIN], { cwd: root, stdio: "inherit" });
rmSync(root, { recursive: true });
