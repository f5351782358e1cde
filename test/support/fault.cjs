// Loaded into the command with --require. It counts the steps that change the store or a file, or reach the engine.
// At the step FAULT_AT it does FAULT: a signal's name, or a system error's code. With FAULT_AT=0 it lists the steps.
// An operation of the ObjectStore is called `store.put`, `store.delete` and so on, whatever storage is behind it.
const fs = require("node:fs");
const bindingsPath = require.resolve("@duckdb/node-bindings");

const { FAULT, FAULT_AT, FAULT_STEPS = "" } = process.env;
const steps = [];

function before(name, subject) {
  const step = `${name} ${String(subject).slice(0, 200).replace(/\s+/g, " ")}`;
  if (!new RegExp(FAULT_STEPS).test(step) || steps.push(step) !== Number(FAULT_AT)) return;
  if (FAULT.startsWith("SIG")) process.kill(process.pid, FAULT);
  else if (FAULT.startsWith("append:")) appendFileSync(FAULT.slice("append:".length), "9,late\n");
  else throw Object.assign(new Error(FAULT), { code: FAULT, syscall: name, path: String(subject) });
}

// The first file call of an operation that was just counted is the same step.
let isCounted = false;

require("node:diagnostics_channel").subscribe("dataraft:object-store", (message) => {
  // A kill before a read leaves the same state as a kill before the next write. So does one before `flush`, which always
  // starts together with the write of the run's record.
  if (message.isRead || message.operation === "flush") return;
  const count = steps.length;
  try {
    before(`store.${message.operation}`, message.location);
  } catch (error) {
    message.error = error;
    return;
  }
  isCounted = steps.length > count;
  queueMicrotask(() => {
    isCounted = false;
  });
});

function watch(object, name, subjectAt = 0) {
  const original = object[name];
  object[name] = (...args) => {
    if (!isCounted) before(name, args[subjectAt]);
    isCounted = false;
    return original(...args);
  };
}

const { appendFileSync } = fs;
for (const name of ["writeFileSync", "renameSync", "linkSync", "rmSync", "mkdirSync"]) watch(fs, name);
watch(fs.promises, "copyFile");
require("node:module").syncBuiltinESMExports();

const real = require(bindingsPath);
const bindings = Object.fromEntries(Object.getOwnPropertyNames(real).map((name) => [name, real[name]]));
watch(bindings, "query", 1);
require.cache[bindingsPath].exports = bindings;

if (FAULT_AT === "0") process.on("exit", () => process.stderr.write(JSON.stringify(steps)));
