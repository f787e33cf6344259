import load, * as core from "./perito.js";
import type { Contents, Report, ReviewOptions, VerifyOptions } from "./types.js";

export type * from "./types.js";

/** An option may be left out, or be `undefined`. */
type Options<All> = { [Name in keyof All]?: Exclude<All[Name], null> | undefined };
export type ModuleSource = URL | string | Response | BufferSource | WebAssembly.Module;

/** The options whose values are files. The module gets each as an index into one list of bytes. */
const FILE_OPTIONS: readonly string[] = ["keys", "allowedSigners", "trustedRoot", "tsaCerts", "sig"];
const NAMED_FILE_OPTIONS: readonly string[] = ["with", "beside"];
/** Below this, asking the host for a digest takes longer than it saves. */
const LARGE_INPUT_BYTES: number = 1 << 20;

let source: (() => ModuleSource | Promise<ModuleSource>) | undefined;
let loading: Promise<unknown> | undefined;

/**
 * Says where the WebAssembly module is, if a bundler has not kept it beside this script. Call it before
 * anything is verified.
 */
export function useModule(find: () => ModuleSource | Promise<ModuleSource>): void {
  source = find;
}

/**
 * Verifies one file of evidence, as `perito verify --json` does. There is a report for each piece of evidence
 * in it. Bad evidence gets a report too, and only wrong usage throws.
 *
 * Evidence passes if `report.verdict === "verified" && report.gate.met`.
 */
export function verify(input: Contents, options: Options<VerifyOptions> = {}): Promise<Report[]> {
  return run(core.verify, input, options);
}

/** Reviews an agent's transcript or a ledger, as `perito review --json` does. Nobody signed those. */
export function review(input: Contents, options: Options<ReviewOptions> = {}): Promise<Report[]> {
  return run(core.review, input, options);
}

async function run(check: typeof core.verify, input: Contents, options: object): Promise<Report[]> {
  if (Object.prototype.toString.call(options) !== "[object Object]") {
    throw new TypeError("options must be an object");
  }
  const files: [name: string, contents: unknown][] = [["The input", input]];
  const plain: Record<string, unknown> = Object.create(null);
  for (const [name, value] of Object.entries(options)) {
    const index = (contents: unknown): number => files.push([name, contents]) - 1;
    const replaced = (item: { contents?: unknown }): unknown =>
      NAMED_FILE_OPTIONS.includes(name) ? { ...item, contents: index(item?.contents) } : index(item);
    if (value === undefined || !(FILE_OPTIONS.includes(name) || NAMED_FILE_OPTIONS.includes(name))) {
      plain[name] = value;
    } else if (name === "sig") {
      plain[name] = index(value);
    } else if (Array.isArray(value)) {
      plain[name] = value.map(replaced);
    } else {
      throw new TypeError(`${name} must be an array`);
    }
  }
  const bytes: Uint8Array[] = await Promise.all(files.map(([name, contents]) => bytesOf(name, contents)));
  await loaded();
  const digest: Promise<string> | undefined = bytes[0] && digestByHost(bytes[0]);
  try {
    const reports: Report[] = JSON.parse(check(bytes, JSON.stringify(plain), digest === undefined));
    const sha256: string | undefined = await digest;
    return sha256 === undefined ? reports : reports.map((report) => ({ ...report, sha256 }));
  } catch (error) {
    throw typeof error === "string" ? new TypeError(error) : error;
  }
}

/**
 * The SHA-256 by which a report names a large input. The host hashes it on another thread, and many times as
 * fast as the module would. Node 18, and a page that is served without TLS, cannot.
 */
function digestByHost(input: Uint8Array): Promise<string> | undefined {
  if (input.length < LARGE_INPUT_BYTES || !(input.buffer instanceof ArrayBuffer)) return undefined;
  const hex = (digest: ArrayBuffer): string =>
    Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
  return globalThis.crypto?.subtle?.digest("SHA-256", input as BufferSource).then(hex);
}

/** The module is loaded once. If that fails, the next call tries again. */
function loaded(): Promise<unknown> {
  loading ??= (async () => load(source && { module_or_path: await source() }))().catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

async function bytesOf(name: string, contents: unknown): Promise<Uint8Array> {
  if (typeof contents === "string") return new TextEncoder().encode(contents);
  if (ArrayBuffer.isView(contents)) return new Uint8Array(contents.buffer, contents.byteOffset, contents.byteLength);
  // `instanceof` would refuse a buffer from another frame.
  const kind: string = Object.prototype.toString.call(contents);
  if (kind === "[object ArrayBuffer]") return new Uint8Array(contents as ArrayBuffer);
  if (kind === "[object Blob]" || kind === "[object File]") return new Uint8Array(await (contents as Blob).arrayBuffer());
  throw new TypeError(`${name} must be given as a Uint8Array, an ArrayBuffer, a Blob or a string`);
}
