// Runs the command from the bytecode that the build saved, which is faster than compiling it.
const { existsSync, readFileSync } = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

const filename = join(__dirname, "../dist/cli.cjs");

/** Help has its own small bytecode file, because loading the full one takes longer than printing the help. */
const purpose = process.argv.some((word) => /^(--help|--version|-h|-V)$/.test(word)) ? "help" : "work";

/** Bytecode is only safe on the Node version and platform that made it. Elsewhere, the script is compiled. */
exports.BYTECODE = `${filename}.${purpose}-${process.version}-${process.platform}-${process.arch}`;

/** Returns the script, so that the build can save its bytecode. */
exports.run = () => {
  // DuckDB starts on another thread while the script loads. Completion runs for each Tab, and does not need it.
  if (purpose === "work" && !/^(completion|__complete)$/.test(process.argv[2])) {
    const { warmUp, ANALYSER_SETTINGS } = require("../dist/instances.cjs");
    warmUp(ANALYSER_SETTINGS);
  }
  const cachedData = existsSync(exports.BYTECODE) ? readFileSync(exports.BYTECODE) : undefined;
  // The bundle is ASCII, which is quickest to read as Latin-1.
  const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData });
  script.runInThisContext()(require, filename, (module) => import(module));
  return script;
};
