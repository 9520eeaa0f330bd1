// Makes IDs in each form, and takes one apart.

import { Generator } from "driftflake";

await using ids = await Generator.open({ worker: 1 });

const id = ids.nextId();
console.log(id);
console.log(JSON.stringify({ id: ids.nextString() }));

const batch = await ids.nextIdsAsync(1000);
console.log(`${batch.length} IDs, from ${batch[0]} to ${batch.at(-1)}`);

const { time, worker } = ids.decode(id);
console.log(`made at ${time.toISOString()} by worker ${worker}`);
