/** One Ctrl-C can arrive twice: once from the terminal, and once forwarded by npm. */
const DUPLICATE_SIGNAL_MILLISECONDS = 2000;

/** The first signal lets a run clean up and close its record. A later one kills it, which is safe too. */
export function stopOnSignals(): AbortSignal {
  const stopping = new AbortController();
  let first: number | undefined;
  // The listeners are never removed, because ink's listener ends the process at once if it is the only one.
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(name, () => {
      first ??= performance.now();
      if (performance.now() - first > DUPLICATE_SIGNAL_MILLISECONDS) process.kill(process.pid, "SIGKILL");
      stopping.abort();
    });
  }
  return stopping.signal;
}
