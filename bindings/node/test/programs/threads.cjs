// 5 rounds of 4 threads draw IDs. Between rounds, no thread has the addon loaded.

const { once } = require("node:events");
const { Worker } = require("node:worker_threads");

async function main() {
  const draw = () => new Worker(require.resolve("./draw.cjs"), { argv: process.argv.slice(2) });
  for (let round = 0; round < 5; round++) {
    await Promise.all(Array.from({ length: 4 }, () => once(draw(), "exit")));
  }
}

main();
