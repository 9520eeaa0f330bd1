import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { test } from "node:test";
import * as imported from "driftflake";
import { newDirectory, node, program } from "./support.mjs";

const require = createRequire(import.meta.url);
const manifest = require("driftflake/package.json");
const installed = dirname(require.resolve("driftflake/package.json"));

/** Copies the package, and returns the copy and its folder of binaries. */
function copyPackage() {
  const copy = newDirectory();
  cpSync(installed, copy, { recursive: true });
  return [copy, join(copy, "bindings/node/native")];
}

const load = (path, before = "") => node(["-e", `${before}; require(${JSON.stringify(path)})`]);

function bundle(directory, ...settings) {
  const file = join(directory, settings.includes("--format=esm") ? "server.mjs" : "server.cjs");
  const always = ["--bundle", "--platform=node", "--log-level=error", `--outfile=${file}`];
  execFileSync("esbuild", [program("server.mjs"), ...always, ...settings]);
  return file;
}

async function assertServes(file) {
  assert.match((await node([file])).stdout, /^\{"id":"\d{19}"\}\n$/);
}

test("import and require give the same things", () => {
  const required = require("driftflake");
  assert.ok("Generator" in required);
  const named = { ...imported };
  for (const name of Object.keys(required)) assert.equal(named[name], required[name], name);
  assert.equal(imported.version, manifest.version);
});

test("the package has no script and no dependency", () => {
  assert.deepEqual(
    Object.keys(manifest).filter((key) => /scripts|dependencies/i.test(key)),
    [],
  );
});

test("the binary is never unloaded, since it has threads of its own", {
  skip: process.platform !== "linux",
}, () => {
  const loaded = Object.keys(require.cache).find((path) => path.endsWith(".node"));
  assert.match(String(execFileSync("readelf", ["-d", loaded])), /NODELETE/);
});

test("importing makes no state", async () => {
  const stateDir = newDirectory();
  const env = { DRIFTFLAKE_WORKER: "1", DRIFTFLAKE_STATE_DIR: stateDir };
  await node([require.resolve("driftflake")], env);
  assert.deepEqual(readdirSync(stateDir), []);
});

test("a test runner may load the package again", () => {
  const first = imported.Generator.repeatable();
  for (const path of Object.keys(require.cache)) {
    if (path.startsWith(installed) && path.endsWith(".js")) delete require.cache[path];
  }
  const again = require("driftflake");
  assert.notEqual(again.Generator, imported.Generator);
  assert.equal(again.Generator.repeatable().nextId(), first.nextId());
  assert.throws(() => again.decode(-1), again.DriftflakeError);
  assert.throws(() => imported.decode(-1), imported.DriftflakeError);
});

test("a damaged binary shows the system's reason", async () => {
  const [copy, native] = copyPackage();
  for (const name of readdirSync(native)) writeFileSync(join(native, name), "damaged");
  await assert.rejects(load(copy), {
    stderr: /cannot load its binary for .*\.node[\s\S]*ERR_DLOPEN_FAILED/,
  });
});

test("a missing binary names the platform", async () => {
  const [copy, native] = copyPackage();
  rmSync(native, { recursive: true });
  for (const [platform, arch, target] of [
    ["darwin", "arm64", "aarch64-apple-darwin"],
    ["win32", "x64", "x86_64-pc-windows-msvc"],
    ["linux", "arm64", "aarch64-unknown-linux-"],
    ["freebsd", "riscv64", "riscv64-unknown-freebsd"],
  ]) {
    const pretend = `Object.defineProperties(process, ${JSON.stringify({ platform: { value: platform }, arch: { value: arch } })})`;
    const stderr = new RegExp(`cannot load its binary for ${target}.*Cannot find module`);
    await assert.rejects(load(copy, pretend), { stderr });
  }
});

test("a process that has musl loaded gets the musl binary", {
  skip: process.platform !== "linux",
}, async () => {
  const [copy, native] = copyPackage();
  rmSync(native, { recursive: true });
  for (const [linker, libc] of [
    ["ld-musl-x86_64.so.1", "musl"],
    ["ld-linux-x86-64.so.2", "gnu"],
  ]) {
    const pretend = `const read = fs.readFileSync;
      fs.readFileSync = (path, how) => path === "/proc/self/maps" ? "/lib/${linker}" : read(path, how)`;
    await assert.rejects(load(copy, pretend), {
      stderr: new RegExp(`binary for .*-linux-${libc}:`),
    });
  }
});

for (const format of ["cjs", "esm"]) {
  test(`a server bundled as ${format} works with the package external`, async () => {
    const directory = newDirectory();
    cpSync(installed, join(directory, "node_modules/driftflake"), { recursive: true });
    await assertServes(bundle(directory, `--format=${format}`, "--external:driftflake"));
  });
}

test("a server bundled with its binaries needs no node_modules", async () => {
  await assertServes(bundle(newDirectory(), "--minify", "--loader:.node=copy"));
});
