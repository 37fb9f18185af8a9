// Loaded into a server under test, to tell the benchmark its CPU time and, when asked, its live heap.
process.on("message", ({ collect }) => {
  if (collect) globalThis.gc();
  const { user, system } = process.cpuUsage();
  process.send({ cpuMicroseconds: user + system, ...process.memoryUsage() });
});
process.on("disconnect", () => process.exit());
