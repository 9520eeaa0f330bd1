// Yitter's layout fits a JavaScript number, so its IDs can go into JSON as they are.

const { Generator } = require("driftflake");

using ids = new Generator({ layout: "yitter", worker: 1 });
console.log(JSON.stringify({ id: ids.nextNumber() }));
