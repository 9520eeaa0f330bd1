// Compiles js/ into lib/. Most of it becomes one file, because each file slows a program's start.

import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const shared = {
  absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
  platform: "node",
  target: "node26",
  keepNames: true,
};

await Promise.all([
  // The loader stays apart, so that its path to the binaries reaches users' bundlers as written.
  build({
    ...shared,
    entryPoints: ["js/index.ts"],
    outfile: "lib/index.js",
    bundle: true,
    external: ["./loader.js"],
  }),
  build({ ...shared, entryPoints: ["js/loader.ts"], outfile: "lib/loader.js", format: "cjs" }),
  build({ ...shared, entryPoints: ["js/import.mts"], outfile: "lib/import.mjs" }),
]);
