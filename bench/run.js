// `npm run bench -- [SCENARIO [PART...]]`. Each figure is a ratio within one run: see docs/performance.md.
import { growth, start } from "./growth.js";
import { incremental } from "./incremental.js";
import { peer } from "./peer/compare.js";
import { postgres } from "./postgres.js";
import { trino } from "./trino.js";
import { wide } from "./wide/rank.js";

const usual = { peer, start, wide, growth, incremental };
/** The last two need their servers installed, and so run only by name. */
const scenarios = { ...usual, postgres, trino };

const [name, ...parts] = process.argv.slice(2);
if (name && !scenarios[name]) throw new Error(`Choose from ${Object.keys(scenarios).join(", ")}.`);
for (const scenario of name ? [scenarios[name]] : Object.values(usual)) await scenario(parts);
