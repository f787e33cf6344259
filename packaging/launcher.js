#!/usr/bin/env node
// @ts-check
// Starts the binary in the package for this platform. The hooks that `perito init` writes do not come through here.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";

/** @returns {string | undefined} */
function findBinary() {
  const name = process.platform === "win32" ? "perito.exe" : "perito";
  try {
    return createRequire(import.meta.url).resolve(`perito-${process.platform}-${process.arch}/${name}`);
  } catch {
    return undefined;
  }
}

/**
 * @param {string} reason
 * @returns {never}
 */
function fail(reason) {
  console.error(`perito: ${reason}`);
  process.exit(2);
}

const binary =
  findBinary() ??
  fail(`no binary for ${process.platform}-${process.arch} is installed. Allow optional dependencies, or build it with cargo.`);
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot start ${binary}: ${error.message}`));

// A terminal sends its own signals to the binary too, which must have the time to record them.
for (const signal of ["SIGINT", "SIGQUIT"]) process.on(signal, () => {});
for (const signal of /** @type {const} */ (["SIGTERM", "SIGHUP"])) process.on(signal, () => child.kill(signal));
child.on("exit", (code, signal) => {
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
  process.exitCode = code ?? 2;
});
