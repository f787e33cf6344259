
// Starts the one WebAssembly module in the page, and in workers made from this same script.
// Browsers refuse module workers from file://, so they are classic ones.
if (typeof document === "undefined") {
  self.onmessage = ({ data: module }) => wasm_bindgen.initSync({ module });
} else {
  // The page may not fetch itself, so it notes its own text before anything changes it.
  const original = "<!DOCTYPE html>" + document.documentElement.outerHTML;
  const script = URL.createObjectURL(new Blob([document.currentScript.textContent]));
  const packed = Uint8Array.from(atob(document.getElementById("module").textContent), (byte) => byte.charCodeAt(0));
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));

  const filesUnder = async (entry) => {
    if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))]];
    if (entry.name === ".git") return [];
    const reader = entry.createReader();
    const next = () => new Promise((done, fail) => reader.readEntries(done, fail));
    const entries = [];
    for (let more = await next(); more.length; more = await next()) entries.push(...more);
    return (await Promise.all(entries.map(filesUnder))).flat();
  };

  // Chromium refuses a folder's entries to a page that was opened from disk, but gives it the folder's handle.
  const filesUnderHandle = async (handle, path = handle.name) => {
    if (handle.kind === "file") return [[path, await handle.getFile()]];
    const children = handle.name === ".git" ? [] : await Array.fromAsync(handle.values());
    return (await Promise.all(children.map((child) => filesUnderHandle(child, `${path}/${child.name}`)))).flat();
  };

  new Response(unpacked).arrayBuffer().then(WebAssembly.compile).then((module) => {
    self.perito = {
      original: () => original,
      startWorker() {
        const worker = new Worker(script);
        worker.postMessage(module);
        return worker;
      },
      // Calls back with pairs of a path and a file, or with null if a folder cannot be read.
      filesIn(transfer, done) {
        const found = [...transfer.items].filter((item) => item.kind === "file").map((item) => {
          const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
          if (!entry?.isDirectory) return [[file.name, file]];
          const handle = location.protocol === "file:" && item.getAsFileSystemHandle?.();
          return handle ? handle.then(filesUnderHandle) : filesUnder(entry);
        });
        Promise.all(found).then((lists) => done(lists.flat()), () => done(null));
      },
    };
    return wasm_bindgen({ module_or_path: module });
  });
}
