// Connects the project watcher, the dashboard view and the terminal.
import { problemOf } from "../base/errors.js";
import { detailsOf } from "../features/watch/details.js";
import { Watch } from "../features/watch/watch.js";
import type { RowsOptions } from "../operations/rows.js";
import type { LoadOptions } from "../project/project.js";
import type { Size } from "../views/dashboard/screens.js";
import { FullScreen } from "./full-screen.js";
import { forStream } from "./output.js";

/** Runs until the user quits or the signal aborts. */
export async function runDashboard(directory: string, options: RowsOptions, loadOptions: LoadOptions): Promise<void> {
  const quitting = new AbortController();
  const quit = (): void => quitting.abort();
  options.signal?.addEventListener("abort", quit);
  const watch = new Watch(directory, quitting.signal, loadOptions);
  process.env.NODE_ENV ??= "production";
  const { showDashboard } = await import("../views/dashboard/dashboard.js");
  if (options.signal?.aborted) return;

  const screen = new FullScreen(process.stdout);
  const size = (): Size => ({ columns: screen.columns, rows: screen.rows });
  const details = detailsOf(watch, { ...options, signal: quitting.signal });
  const { update, instance } = showDashboard(
    { size: size(), details, paint: (line) => forStream(line, process.stdout), problemOf, quit },
    screen as unknown as NodeJS.WriteStream,
  );
  const resized = (): void => {
    screen.invalidate();
    update({ size: size() });
  };
  process.stdout.on("resize", resized);
  // When the terminal is closed, reading from it and restoring its mode both fail.
  process.stdin.on("error", quit).on("end", quit);
  try {
    await Promise.race([watch.follow((snapshot) => update({ snapshot })), instance.waitUntilExit()]);
  } finally {
    quit();
    process.stdout.off("resize", resized);
    instance.unmount();
    screen.leave();
  }
}
