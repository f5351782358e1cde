// Runs the command, and then saves the bytecode of every function that was called.
const { writeFileSync } = require("node:fs");
const { BYTECODE, run } = require("../bin/load.js");

const script = run();
process.on("exit", () => writeFileSync(BYTECODE, script.createCachedData()));
