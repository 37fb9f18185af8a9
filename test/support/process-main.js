const loaded = import(process.argv[2]);

process.on("message", async ({ name, args }) => {
  try {
    process.send({ result: await (await loaded)[name](...args) });
  } catch (error) {
    process.send({ error: error.stack });
  }
});
process.on("disconnect", () => process.exit());
