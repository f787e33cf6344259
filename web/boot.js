
// Starts the WebAssembly module. The same script runs in the window and in each worker. The workers
// are classic scripts, because Chromium refuses module workers on a page opened from disk.
if (typeof document === "undefined") {
  self.onmessage = ({ data: module }) => wasm_bindgen.initSync({ module });
} else {
  // "Save this page" needs the page's HTML. The security policy forbids fetching it, so it is
  // copied here, before anything is drawn.
  const original = `<!DOCTYPE html>${document.documentElement.outerHTML}`;
  const script = URL.createObjectURL(new Blob([document.currentScript.textContent]));

  const bytesOf = (id) => {
    const binary = atob(document.getElementById(id).textContent);
    const bytes = new Uint8Array(binary.length);
    for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
    return bytes;
  };

  const filesUnder = async (entry) => {
    if (entry.isFile) {
      const file = await new Promise((done, fail) => entry.file(done, fail));
      return [[entry.fullPath.slice(1), file]];
    }
    if (entry.name === ".git") return [];
    const reader = entry.createReader();
    const next = () => new Promise((done, fail) => reader.readEntries(done, fail));
    const entries = [];
    for (let more = await next(); more.length; more = await next()) entries.push(...more);
    return (await Promise.all(entries.map(filesUnder))).flat();
  };

  // On a page opened from disk, Chromium cannot list a dropped folder through the entries API
  // above. It can through a FileSystemHandle.
  const filesUnderHandle = async (handle, path = handle.name) => {
    if (handle.kind === "file") return [[path, await handle.getFile()]];
    const children = handle.name === ".git" ? [] : await Array.fromAsync(handle.values());
    const lists = children.map((child) => filesUnderHandle(child, `${path}/${child.name}`));
    return (await Promise.all(lists)).flat();
  };

  // The browser inflates the unpacker, which knows LZMA, and that unpacks the page's module.
  const inflated = new Blob([bytesOf("unpacking-module")]).stream().pipeThrough(new DecompressionStream("gzip"));
  const unpacked = new Response(inflated).arrayBuffer()
    .then((bytes) => unpacker({ module_or_path: bytes }))
    .then(() => unpacker.unpack(bytesOf("module")));
  unpacked.then(WebAssembly.compile).then((module) => {
    self.perito = {
      original: () => original,
      startWorker() {
        const worker = new Worker(script);
        worker.postMessage(module);
        return worker;
      },
      readAll(blobs, done) {
        Promise.all(blobs.map((blob) => blob.arrayBuffer())).then(done, () => done(null));
      },
      // Calls `done` with a [path, file] pair for each dropped file, or with null if a folder
      // cannot be read.
      filesIn(transfer, done) {
        const found = [...transfer.items].filter((item) => item.kind === "file").map((item) => {
          const entry = item.webkitGetAsEntry();
          const file = item.getAsFile();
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
