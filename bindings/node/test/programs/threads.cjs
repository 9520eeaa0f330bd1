// 5 rounds of 4 threads draw IDs. Between rounds, no thread has the addon loaded.

const assert = require("node:assert/strict");
const { once } = require("node:events");
const { readFileSync } = require("node:fs");
const { Worker } = require("node:worker_threads");

async function main() {
  const draw = () => new Worker(require.resolve("./draw.cjs"), { argv: process.argv.slice(2) });
  for (let round = 0; round < 5; round++) {
    await Promise.all(Array.from({ length: 4 }, () => once(draw(), "exit")));
    // A thread of the library's own, such as a lease's, would crash if it were unloaded.
    if (process.platform === "linux")
      assert.match(readFileSync("/proc/self/maps", "utf8"), /\.node$/m);
  }
}

main();
