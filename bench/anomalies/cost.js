// The CPU time of a publication with the anomaly checks, against the same one without them.
import { writeFileSync } from "node:fs";
import { insurance } from "../peer/workloads.js";
import { addDays, Bench, DAY, PUBLISH, printRatio } from "../support.js";

const HISTORY = 35;

async function table(width, rows, bench = new Bench()) {
  const names = Array.from({ length: width }, (_, index) => `c${index}`);
  const values = names.map((name, index) => {
    const random = `hash(i, ${index}) % 100000`;
    return `${index % 2 ? `'name ' || ${random}` : `cast(${random} / 100 as decimal(12, 2))`} as ${name}`;
  });
  await bench.write("t.csv", `select ${values} from range(${rows}) r(i)`);
  const columns = Object.fromEntries(names.map((name, index) => [name, index % 2 ? "string" : "decimal(12,2)"]));
  return { bench: bench.product("t", { source: { file: "t.csv" }, contract: { columns } }), product: "t" };
}

/** Each makes a project of some size, and has a small and a large one. */
const CASES = {
  narrow: [(rows) => table(6, rows), 1000, 2_000_000],
  wide: [(rows) => table(300, rows), 50, 20_000],
  insurance: [insurance, 1000, 1_000_000],
};

export async function anomalyCost([only, pairs = 15] = []) {
  for (const [name, [make, ...sizes]] of Object.entries(CASES).filter(([name]) => !only || name === only)) {
    const small = await make(sizes[0]);
    for (let day = -HISTORY; day < 0; day++)
      small.bench.once(`publish --business-date ${addDays(DAY, day)} ${small.product}`);
    for (const size of sizes) {
      const { bench, product } = await make(size);
      // The large delivery is unlike the small history, so every statistic is forecast. That is the slowest case.
      const publish = (anomalies) => {
        writeFileSync(
          bench.path("dataraft.yaml"),
          JSON.stringify({ anomalies, releases: small.bench.path("releases") }),
        );
        return bench.once(`${PUBLISH} --force ${product}`).cpuSeconds;
      };
      const times = Array.from({ length: pairs }, () => [publish("warn"), publish("off")]);
      printRatio(`${name}, size ${size.toLocaleString("en")}, CPU time with statistics against without`, times);
      bench.remove(".");
    }
  }
}
