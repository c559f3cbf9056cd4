// Python, off the page's own thread. Each message that it sends has one of: loading, ready, printed, verdict, fault.
const FILES = ["pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json", "numpy.zip", "checks.zip"];
const download = fetch.bind(self);
let loaded = 0;

async function load(name) {
  const response = await download(name, { cache: "no-cache" }); // the site may have been published again
  if (!response.ok) throw new Error(`${name}: ${response.status}`);
  const counter = new TransformStream({
    transform(bytes, next) {
      postMessage({ loading: `Loading Python: ${((loaded += bytes.length) / 1e6).toFixed(0)} of 18 MB.` });
      next.enqueue(bytes);
    },
  });
  return [name, await new Response(response.body.pipeThrough(counter)).arrayBuffer()];
}

async function start() {
  const modules = [import("./pyodide.js"), import("./pyodide.asm.js")];
  const [{ loadPyodide }, { default: createPyodideModule }, ...pairs] = await Promise.all([...modules, ...FILES.map(load)]);
  postMessage({ loading: "Starting Python…" });
  // Pyodide gets its files from here. Left to fetch them, it waits for ever if one fails or has the wrong type.
  const files = Object.fromEntries(pairs);
  const headers = { "Content-Type": "application/wasm" };
  self.fetch = async (address) => new Response(files[`${address}`.split("/").pop()], { headers });
  const python = await loadPyodide({ indexURL: new URL(".", location).href, createPyodideModule });
  for (const name of ["numpy.zip", "checks.zip"]) python.unpackArchive(files[name], "zip");
  const checker = python.pyimport("checker");
  checker.start();
  onmessage = ({ data: { name, code, check, set_up } }) =>
    postMessage({ verdict: checker.run(name, code, check, set_up, (printed) => postMessage({ printed })) });
  postMessage({ ready: true });
}

start().catch((error) => postMessage({ fault: error.message }));
