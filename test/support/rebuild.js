// Many tests start the built command, so watch mode builds it again before each run.
import { spawnSync } from "node:child_process";

export default function setup(project) {
  project.onTestsRerun(() => spawnSync(process.execPath, ["scripts/build.js"], { stdio: "inherit" }));
}
