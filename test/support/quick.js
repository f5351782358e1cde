// Runs before each file of `npm run test:quick`.
import { beforeEach, vi } from "vitest";

// The files share a process, so each must start without the state that the one before left.
vi.resetModules();
vi.restoreAllMocks();
vi.unstubAllEnvs();
vi.useRealTimers();

let first;
beforeEach(({ task, skip }) => {
  first ??= task;
  skip(task !== first);
});
