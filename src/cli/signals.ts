/** One Ctrl-C can arrive twice: from the terminal, and passed on by npm. */
const ECHO_MILLISECONDS = 2000;

/** The first signal lets a run clean up and close its record. A later one kills it, which is safe too. */
export function stopOnSignals(): AbortSignal {
  const stopping = new AbortController();
  let first: number | undefined;
  // The listeners stay: without another, the one that ink installs would end the process at once.
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(name, () => {
      first ??= performance.now();
      if (performance.now() - first > ECHO_MILLISECONDS) process.kill(process.pid, "SIGKILL");
      stopping.abort();
    });
  }
  return stopping.signal;
}
