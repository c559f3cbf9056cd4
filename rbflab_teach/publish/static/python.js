// The page's side of python/worker.js. Python cannot be interrupted, so a check that goes on too long ends its worker.
const python = {
  SECONDS: 10,
  worker: null,
  ready: null,
  queue: Promise.resolve(),

  // Wait for a message that has this key. The others go to `listen`.
  until(key, listen) {
    return new Promise((done, fail) => {
      this.worker.onerror = (event) => (event.preventDefault(), fail(new Error(event.message ?? "worker.js")));
      this.worker.onmessage = ({ data }) =>
        key in data ? done(data[key]) : "fault" in data ? fail(new Error(data.fault)) : listen(data);
    });
  },

  // The document gets the event "python-loading", with the progress in words, and with none at the end.
  start() {
    if (this.ready) return this.ready;
    const tell = ({ loading = "" }) => document.dispatchEvent(new CustomEvent("python-loading", { detail: loading }));
    this.worker = new Worker("python/worker.js", { type: "module" });
    this.ready = this.until("ready", tell).then(
      () => tell({}),
      (error) => {
        this.stop();
        tell({});
        throw new Error(`Python did not load (${error.message}). Check your connection, and press Check again.`);
      },
    );
    return this.ready;
  },

  stop() {
    this.worker.terminate();
    this.ready = null;
  },

  // One check at a time. `answer` is called when its turn comes, and `print` with what the code prints.
  check(answer, print) {
    const verdict = this.queue.then(() => this.start()).then(() => this.run(answer(), print));
    return (this.queue = verdict.catch((error) => error.message));
  },

  async run(answer, print) {
    let timer;
    const late = new Promise((_, fail) => (timer = setTimeout(fail, 1000 * this.SECONDS)));
    this.worker.postMessage(answer);
    try {
      return await Promise.race([this.until("verdict", ({ printed }) => print(printed)), late]);
    } catch (crash) {
      this.stop();
      this.start().catch(() => {}); // the next check tries again, and says so
      if (crash) return "✗ Not yet: Python itself stopped. Does your code call itself for ever, or fill the memory?";
      return `✗ Not yet: your code was stopped after ${this.SECONDS} seconds. Does it have an endless loop?`;
    } finally {
      clearTimeout(timer);
    }
  },
};
