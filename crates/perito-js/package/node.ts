// Node cannot fetch a file, so the module is read from the disk.
import { readFile } from "node:fs/promises";
import { useModule } from "./index.js";

useModule(() => readFile(new URL("perito_bg.wasm", import.meta.url)));

export * from "./index.js";
