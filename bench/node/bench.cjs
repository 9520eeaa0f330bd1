// Prints one line for each workload and subject: interface, workload, subject, value and unit.

const { execFileSync } = require("node:child_process");
const { randomUUID } = require("node:crypto");
const { writeFileSync } = require("node:fs");
const { TwitterSnowflake: sapphire } = require("@sapphire/snowflake");
const driftflake = require("driftflake");
const { uuidv7 } = require("uuidv7");

const { Generator, Sequence } = driftflake;

const PEER = "@sapphire/snowflake";
const UNTHROTTLED = { worker: 1, workerBits: 1, sequenceBits: 21 };
const ONE_SEGMENT = { step: 1_000_000_000, maxStep: 1_000_000_000 };
const REST_MS = 1100;

const wide = new Generator(UNTHROTTLED);
const ids = new Generator({ worker: 1 });
const orders = new Sequence("orders", { store: "sqlite:ids.db", create: true, ...ONE_SEGMENT });
const buffer = new BigInt64Array(1000);
const scope = {
  wide,
  ids,
  orders,
  sapphire,
  peerBatch,
  times: Array.from({ length: 100_000 }, (_, seconds) => new Date(1704067200000 + seconds * 1000)),
  ...driftflake,
  uuidv7,
  randomUUID,
  mask: new driftflake.Mask("ab".repeat(32)),
  buffer,
  samples: Array.from(ids.nextIds(8)),
};

const sleeper = new Int32Array(new SharedArrayBuffer(4));
const sleep = (ms) => Atomics.wait(sleeper, 0, 0, ms);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function report(workload, subject, value, unit) {
  console.log(["node", workload, subject, Number(value.toPrecision(4)), unit].join("\t"));
}

/**
 * Gives each subject a loop of its own, so that none spoils the compiler's guesses for another.
 * Results are kept, so that the compiler cannot skip making them.
 */
function compileLoop(expression) {
  const loop = `(calls) => { for (let i = 0; i < calls; i++) kept[i & 7] = ${expression}; }`;
  const body = `const kept = new Array(8).fill(null); return ${loop};`;
  return new Function(...Object.keys(scope), body)(...Object.values(scope));
}

function elapsedMs(action) {
  const start = performance.now();
  action();
  return performance.now() - start;
}

/** Interleaves the subjects, and reports the best round of each. */
function race(workload, subjects, { calls, idsPerCall = 1, rounds = 200, restMs = 0 }) {
  const runners = Object.entries(subjects).map(([name, expression]) => {
    return { name, loop: compileLoop(expression), bestMs: Infinity };
  });
  for (let round = 0; round < rounds; round++) {
    sleep(restMs);
    for (const runner of runners) {
      const ms = elapsedMs(() => runner.loop(calls));
      runner.bestMs = Math.min(runner.bestMs, ms);
    }
  }
  for (const { name, bestMs } of runners) {
    report(workload, name, (bestMs * 1e6) / (calls * idsPerCall), "ns");
  }
}

function peerBatch(size) {
  const batch = new BigInt64Array(size);
  for (let i = 0; i < size; i++) batch[i] = sapphire.generate();
  return batch;
}

function batch(size) {
  const subjects = {
    driftflake: `wide.nextIds(${size})`,
    floor: `new BigInt64Array(${size}).fill(1n)`,
    [PEER]: `peerBatch(${size})`,
  };
  race(`batch-${size}`, subjects, {
    calls: Math.ceil(20_000 / size),
    idsPerCall: size,
    rounds: Math.min(100, Math.ceil(10_000_000 / size)),
  });
}

/** The peer has no such figure: past 4,096 IDs in a millisecond it repeats them and never waits. */
function sustained(workload, expression, idsPerCall) {
  const loop = compileLoop(expression);
  const calls = Math.ceil(10_000 / idsPerCall);
  // Borrowed time is no part of a sustained rate, so use it up first.
  const { waits } = ids.status();
  while (ids.status().waits < waits + 10) loop(calls);
  const [start, cpuAtStart] = [performance.now(), process.cpuUsage()];
  let made = 0;
  for (; performance.now() - start < 10_000; made += calls * idsPerCall) loop(calls);
  const seconds = (performance.now() - start) / 1000;
  const { user, system } = process.cpuUsage(cpuAtStart);
  report(workload, "driftflake", made / seconds, "ids/s");
  report(`${workload}-cpu`, "driftflake", (user + system) / 1e4 / seconds, "cpu%");
}

function cold() {
  const word = new Int32Array(new SharedArrayBuffer(4));
  const subjects = Object.entries({
    driftflake: () => ids.nextId(),
    floor: () => Date.now() + Date.now() + Atomics.compareExchange(word, 0, 0, 0),
    [PEER]: () => sapphire.generate(),
  }).map(([name, call]) => ({ name, call, times: [] }));
  // A server that has run for a while has compiled these, however seldom it calls them.
  for (let i = 0; i < 100_000; i++) for (const { call } of subjects) elapsedMs(call);
  for (let i = 0; i < 150; i++) {
    for (const { call, times } of subjects) {
      sleep(10);
      times.push(elapsedMs(call));
    }
  }
  for (const { name, times } of subjects) report("cold", name, median(times) * 1e6, "ns");
}

/** Each call on its own, with a pair of clock reads, for long enough to meet a sync. */
function tails() {
  const times = new Float64Array(50_000_000).fill(0);
  for (const [name, call] of Object.entries({ driftflake: () => wide.nextId(), floor: () => 0 })) {
    let count = 0;
    for (const end = performance.now() + 3000; count < times.length && performance.now() < end;) {
      times[count++] = elapsedMs(call);
    }
    const sorted = times.subarray(0, count).sort();
    report("tail-p99.9", name, sorted[Math.floor(count * 0.999)] * 1e6, "ns");
    report("tail-max", name, sorted[count - 1] * 1e3, "us");
  }
}

function importToFirstId(workload, file, load) {
  const subjects = [
    ["driftflake", "new module.Generator({ worker: 1 }).nextId()", []],
    [PEER, "module.TwitterSnowflake.generate()", []],
  ];
  for (let round = 0; round < 15; round++) {
    for (const [name, firstId, times] of subjects) {
      const program = `const start = performance.now();
        ((module) => ${firstId})(${load}("${name}"));
        console.log(performance.now() - start);`;
      writeFileSync(file, program);
      times.push(Number(execFileSync(process.execPath, [file])));
    }
  }
  for (const [name, , times] of subjects) report(workload, name, Math.min(...times), "ms");
}

const peerCall = "sapphire.generate()";
sleep(REST_MS);
race("call", { driftflake: "wide.nextId()", [PEER]: peerCall }, { calls: 20_000 });
race(
  "string",
  { driftflake: "wide.nextString()", [PEER]: `${peerCall}.toString()` },
  { calls: 20_000 },
);
race(
  "burst",
  { driftflake: "ids.nextId()", [PEER]: peerCall },
  { calls: 1_000_000, rounds: 5, restMs: REST_MS },
);
for (const size of [10, 1000, 1_000_000, 10_000_000]) batch(size);
race("fill-1000", { driftflake: "wide.fill(buffer)" }, { calls: 2000, idsPerCall: 1000 });
race(
  "decode",
  { driftflake: "ids.decode(samples[i & 7])", [PEER]: "sapphire.deconstruct(samples[i & 7])" },
  { calls: 20_000 },
);
race(
  "decode-with-options",
  { driftflake: "decode(samples[i & 7], { layout: 'twitter' })" },
  { calls: 500 },
);
orders.nextId();
race(
  "sequence-call",
  { driftflake: "orders.nextId()", generator: "wide.nextId()" },
  { calls: 20_000 },
);
race(
  "sequence-batch-1000",
  { driftflake: "orders.nextIds(1000)" },
  { calls: 20, idsPerCall: 1000 },
);
for (const [workload, subjects] of Object.entries({
  uuid7: { driftflake: "uuid7()", uuidv7: "uuidv7()" },
  uuid4: { driftflake: "uuid4()", "crypto.randomUUID": "randomUUID()" },
  "uuid7-bytes": { driftflake: "uuidBytes()" },
  objectid: { driftflake: "objectId()" },
  "format-base62": { driftflake: "formatId(samples[i & 7], 'base62')" },
  "parse-base62": { driftflake: "parseId('0LrHucXALbs', 'base62')" },
  mask: { driftflake: "mask.mask(samples[i & 7])" },
})) {
  race(workload, subjects, { calls: 5000, rounds: 100 });
}
race("uuid7-batch-1000", { driftflake: "uuids(1000)" }, { calls: 10, idsPerCall: 1000 });
for (const [workload, call] of Object.entries({
  try: "wide.tryNextId()",
  number: "orders.nextNumber()",
  status: "wide.status()",
  open: "new Generator({ worker: 1 }).close()",
  "id-range": "ids.layout.idRange(1704067200000, 1704067200000)",
  "sequence-status": "orders.status()",
  uuid1: "uuid1()",
  uuid5: "uuid5('dns', 'www.example.com')",
  "parse-uuid": "parseUuid('017f22e2-79b0-7cc3-98c4-dc0c0c07398f')",
  "uuid-time": "uuidTime('017f22e2-79b0-7cc3-98c4-dc0c0c07398f')",
  "objectid-time": "objectIdTime('62149b5e0102030405abcdef')",
  unmask: "mask.unmask(samples[i & 7])",
})) {
  race(workload, { driftflake: call }, { calls: 300, rounds: 30 });
}
race(
  "backfill-100000",
  { driftflake: "new Backfill({ worker: 1023 }).idsAt(times)" },
  { calls: 1, idsPerCall: scope.times.length, rounds: 1 },
);
tails();
cold();
importToFirstId("import", "first.cjs", "require");
importToFirstId("import-esm", "first.mjs", "await import");
sustained("sustained-batch", "ids.fill(buffer)", 1000);
sustained("sustained", "ids.nextId()", 1);
