// Puts the parts together: a change of state is fitted, drawn and reported.

/**
 * Fill `root` with a playground. `start` holds the settings that differ from START, and Reset goes back to it.
 * onChange(state, network) is told of the user's changes, a few times a second at most.
 */
function playground(root, start, onChange) {
  root.classList.add("rbf-playground");
  root.toggleAttribute("data-prevent-swipe", true); // for reveal.js
  root.innerHTML = layout(`pg${Math.random().toString(36).slice(2)}`);
  const form = root.querySelector("form");
  const canvas = form.querySelector(".pg-map canvas");
  const app = newApp(form, canvas, onChange);
  const edits = newEdits(app);
  const first = { ...START, ...start };

  followPointer(canvas, app, edits);
  followKeys(canvas, app, edits);
  followControls(form, app, { remove: edits.remove, clear: edits.clear, reset: () => reset(app, first) });
  app.load(first);

  const life = new AbortController();
  const size = new ResizeObserver(app.restyle);
  const theme = new MutationObserver(app.restyle);
  addEventListener("keydown", keepKeys(root), { capture: true, signal: life.signal });
  form.onpointerenter = app.restyle; // a theme's colours may arrive after the observer has looked
  size.observe(canvas);
  for (const node of [document.documentElement, document.body]) theme.observe(node, { attributes: true });
  for (const query of ["(prefers-color-scheme: dark)", "print"]) {
    matchMedia(query).addEventListener("change", app.restyle, { signal: life.signal });
  }
  return {
    link: () => toLink(app.state),
    open: (state) => app.load({ ...START, ...state }),
    load: (link) => loadLink(form, app, link, first),
    close() {
      app.stop();
      life.abort();
      for (const observer of [size, theme]) observer.disconnect();
    },
  };
}

/** Go back to the start of the challenge, or else to the first state. Points painted from nothing are kept. */
function reset(app, first) {
  const { challenge, data, own } = app.state;
  const painted = first.own.points.length ? {} : { own, data: data === "own" ? data : first.data };
  app.tool = "centres";
  app.replace(challenge ? challengeStart(challenge, own) : { ...first, ...painted });
}

function loadLink(form, app, link, first) {
  try {
    app.load(link ? fromLink(link) : first);
  } catch (error) {
    app.load(first);
    form.querySelector(".pg-notice").textContent =
      `This link cannot be opened, because ${error.message}. Here is the usual start. Ask for the link again.`;
  }
}

/** The state, its network, and what is only on screen: the tool, the centre chosen or shown, the brush. */
function newApp(form, canvas, onChange) {
  const fit = newFitter();
  const drawMap = newMap(canvas, form.querySelectorAll(".pg-outputs canvas"));
  const past = [];
  let before = null; // the state at the start of this gesture, until it has gone into `past`
  let frame = null; // the next step of learning
  const report = throttled(350, () => {
    const { validation, training } = app.network;
    const verdict = form.querySelector("[data-show=verdict]").textContent;
    const scores = `Validation ${percent(validation)}, training ${percent(training)}. ${verdict}`;
    if (frame === null) form.querySelector("[role=status]").textContent = scores;
    onChange(app.state, app.network);
  });

  const app = {
    tool: "centres",
    chosen: null,
    shown: null,
    pen: null,
    trails: [],
    progress: "",
    message: "",
    /** Take the page's theme and the map's size. That makes the browser lay the page out, so no step does it. */
    restyle() {
      app.theme = themeOf(form);
      app.dots = Math.round(Math.min(canvas.getBoundingClientRect().width * devicePixelRatio, 1400)) || 600;
      app.theme.colours.forEach((colour, j) => form.style.setProperty(`--pg-class-${j}`, colour));
      form.classList.toggle("pg-dark", app.theme === THEMES.dark);
      app.show();
    },
    show() {
      if (!app.theme) return app.restyle();
      for (const part of [showControls, showScores, showKernel, showHints]) part(form, app);
      setText(form.elements.learn, frame === null ? "Learn" : "Pause");
      form.elements.learn.classList.toggle("pg-running", frame !== null);
      form.elements.undo.setAttribute("aria-disabled", !past.length);
      const brush = app.tool === "centres" ? null : { at: app.pen, radius: BRUSH };
      drawMap(app.network, { ...app, brush, validation: app.state.validation || Boolean(brush) });
    },
    /** Show a state, and tell nobody. */
    load(state, keep = false) {
      if (!keep) {
        app.stop();
        app.chosen = app.shown = null;
      }
      [app.state, app.network, app.message] = [state, fit(state), ""];
      if (!app.network.c[app.chosen]) app.chosen = null;
      if (state.data !== "own" || app.tool >= state.own.names.length) app.tool = "centres";
      if (!app.network.data.points.length && typeof app.tool === "string") app.tool = 0;
      setText(form.querySelector(".pg-notice"), "");
      app.show();
    },
    /** A gesture starts. Undo will take back all that it changes. */
    begin() {
      app.stop();
      before = app.state;
    },
    set(change, keep = true) {
      if (before && past.push(before) > 100) past.shift();
      before = null;
      app.load({ ...app.state, ...change }, keep);
      report();
    },
    replace: (state) => app.set(state, false),
    undo() {
      before = null;
      if (past.length) app.replace(past.pop());
    },
    say(message) {
      form.querySelector("[role=status]").textContent = app.message = message;
      app.show();
    },
    stop() {
      cancelAnimationFrame(frame);
      [frame, app.trails, app.progress] = [null, [], ""];
    },
    learn() {
      if (frame !== null) return pause();
      if (!app.network.c.length) return app.say("Paint some points first.");
      app.begin();
      app.trails = app.network.c.map((c_k) => [c_k]);
      advance(learning(app.state, fit));
    },
  };

  function pause() {
    cancelAnimationFrame(frame);
    frame = null;
    app.show();
    report();
  }

  function advance(steps) {
    const { value, done } = steps.next();
    if (done)
      app.progress += value ? " Finished: no step lowers the loss." : " Still falling: press Learn again.";
    if (done || !canvas.offsetWidth) return pause(); // or its slide has been turned
    frame = requestAnimationFrame(() => advance(steps));
    app.progress = `Gradient descent, step ${value.step}: the loss is ${value.E.toFixed(2)}.`;
    value.change.hand.forEach(
      (kernel, k) => r2(kernel, app.trails[k].at(-1)) > 0.002 && app.trails[k].push(kernel),
    );
    app.set(value.change);
  }
  return app;
}

function followControls(form, app, buttons) {
  let sliding = null; // a slider's whole drag is one gesture
  const changes = {
    noise: ({ value }) => ({ noise: +value }),
    k: ({ value }) => resized(app.state, app.network, +value),
    sigma: ({ value }) => ({ sigma: WIDTHS[value] }),
    ridge: ({ value }) => ({ ridge: RIDGES[value] }),
    bias: ({ checked }) => ({ bias: checked }),
    validation: ({ checked }) => ({ validation: checked }),
    data: ({ value }) => ({
      data: value,
      challenge: "",
      centres: app.state.centres.replace("hand", "kmeans"),
    }),
    centres: ({ value }) =>
      value === "hand"
        ? app.network.c.length && byHand(kernelsOf(app.state, app.network))
        : { centres: value },
    challenge: ({ value }) => (value ? challengeStart(value, app.state.own) : { challenge: "" }),
    tool({ value }) {
      app.tool = isNaN(value) ? value : +value;
    },
  };
  form.oninput = ({ target }) => {
    if (target !== sliding) app.begin();
    sliding = target.type === "range" ? target : null;
    app.chosen = app.shown = null;
    const change = changes[target.name](target);
    change ? app.set(change) : app.show();
  };
  form.onchange = () => (sliding = null);
  form.onsubmit = (event) => event.preventDefault();
  form.elements.learn.onclick = app.learn;
  form.elements.undo.onclick = app.undo;
  for (const [name, act] of Object.entries(buttons)) {
    form.elements[name].onclick = () => {
      app.begin();
      act();
    };
  }
}

/** Every page sets its text's colour, so light text is the one sign of a dark theme that they all give. */
function themeOf(node) {
  const channels =
    getComputedStyle(node)
      .color.match(/[\d.]+/g)
      ?.slice(0, 3) ?? [];
  return sum(channels.map(Number)) > 3 * 128 ? THEMES.dark : THEMES.light;
}

/** Act at once, and then no more often than every `pause` milliseconds. The last call is never lost. */
function throttled(pause, act) {
  let resting = false;
  let wanted = false;
  const call = () => {
    wanted = resting;
    if (resting) return;
    resting = true;
    setTimeout(() => {
      resting = false;
      if (wanted) call();
    }, pause);
    act();
  };
  return call;
}
