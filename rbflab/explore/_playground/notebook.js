// The browser's half of widget.py. The model holds the state, and every view of it follows the model.

function render({ model, el }) {
  const start = model.get("_start");
  let writing = false; // this view need not follow its own changes

  function write({ own, ...settings }, network) {
    writing = true;
    model.set("_settings", settings);
    model.set(
      "_kernels",
      network.c.map((c_k, k) => [...c_k, network.sigma[k]]),
    );
    model.set("_own_points", own.points); // only what has changed is sent
    if (settings.data !== "own") model.set("_sampled_points", network.data.points);
    writing = false;
    model.save_changes();
  }

  function follow() {
    const own = { ...start.own, points: model.get("_own_points") };
    if (!writing) made.open({ ...model.get("_settings"), own });
  }

  const made = playground(el.appendChild(document.createElement("div")), start, write);
  model.on("change:_settings", follow);
  model.on("change:_own_points", follow);
  follow();
  return made.close;
}

export default { render };
