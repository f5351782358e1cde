// Loaded ahead of a timed process: its last words are its CPU time in microseconds, and its peak memory in KiB.
process.on("exit", () => {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  process.stderr.write(`\ncpu ${userCPUTime + systemCPUTime} peak ${maxRSS}`);
});
