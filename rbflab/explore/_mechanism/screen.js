// The browser's half of screen.py.

const REST = 500; // milliseconds without a new picture, after which a sharp one is asked for
const HANDLE = ".noUi-handle, .ui-slider-handle"; // in ipywidgets 8 and 7
const CONTROL = `${HANDLE}, select, input, canvas[tabindex]`;
const ENDED = "Python has stopped or restarted: run this cell again, after the cells above it.";
const CUT_OFF = "The link to Python is lost. If it does not come back, run this cell again.";

/** Ask for a sharp picture when one rests on a screen with fine dots. */
function sharpenAtRest(model, picture, listen) {
  let timer;
  const sharpen = () => {
    const blurred = picture.naturalWidth <= model.get("width") && devicePixelRatio > 1;
    if (blurred && !picture.closest("[inert]")) model.send("rest");
  };
  const wait = () => {
    clearTimeout(timer);
    timer = setTimeout(sharpen, REST);
  };
  listen("keydown", wait); // a step may be on its way, and must not queue behind a sharp picture
  listen("pointermove", (event) => event.buttons && wait());
  matchMedia("(resolution <= 1dppx)").onchange = wait; // the page is zoomed, or moved to another screen
  picture.addEventListener("load", wait);
  wait();
}

/** See that the arrow keys reach a control. JupyterLab would take them to change cell or fold a section. */
function keepKeys(picture, listen) {
  let last = null; // the control that had the focus most recently
  let chosen = false; // a button has been pressed, and the controls are about to appear
  const refocus = () => {
    const explorer = picture.closest(".rbflab-explorer");
    (last ?? explorer.querySelector(CONTROL))?.focus({ preventScroll: true });
    explorer.scrollIntoView({ block: "nearest" });
  };
  listen("focusin", ({ target }) => target.matches(CONTROL) && (last = target));
  listen("click", ({ target }) => {
    if (target.closest(".rbflab-options button")) chosen = true;
    else if (target === picture || target.closest(".rbflab-reveal")) refocus(); // that button is about to go
    else if (!target.isContentEditable) target.closest(".widget-slider")?.querySelector(HANDLE).focus();
  });
  new ResizeObserver(() => {
    if (chosen && picture.offsetHeight) refocus();
    chosen = false;
  }).observe(picture);
  listen("keydown", ({ target, key, shiftKey, ctrlKey, metaKey, altKey }) => {
    const shortcut = shiftKey || ctrlKey || metaKey || altKey || key === "Escape";
    if (target.matches(`${CONTROL}, button`)) {
      target.toggleAttribute("data-lm-suppress-shortcuts", !shortcut);
    }
  });
}

/** Reply to a prediction at once. Python's reply has to wait for any cells that are still running. */
function acknowledge(listen) {
  listen("click", ({ target }) => {
    const button = target.closest(".rbflab-options button, .rbflab-reveal");
    if (button && !button.parentElement.querySelector(":scope > .rbflab-pressed")) {
      button.classList.add("rbflab-pressed");
    }
  });
}

/** Make a slider follow the number typed beside it, which ipywidgets lets one edit and then ignores. */
function takeEntries(listen, enter) {
  const readout = (target) => target.matches(".rbflab-slider .widget-readout");
  let before;
  listen("focusin", ({ target }) => readout(target) && (before = target.textContent));
  listen("keydown", (event) => {
    if (!readout(event.target) || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Escape") event.target.textContent = before;
    event.target.closest(".rbflab-slider").querySelector(HANDLE).focus();
  });
  listen("focusout", ({ target }) => {
    if (!readout(target) || target.textContent === before) return;
    const typed = target.textContent.trim();
    target.textContent = before; // it changes when the slider does
    enter(target.closest(".rbflab-slider"), typed);
  });
}

/** Colab's sliders report positions such as 4.000000000000001, and a slow one never reports a key. */
function roundPositions(listen, enter) {
  const round = ({ target }) => {
    const slider = target.closest(".rbflab-slider");
    const track = slider?.querySelector(".noUi-target")?.noUiSlider;
    if (!track || Number(track.options.format.to(0.25)) === 0) return;
    track.updateOptions({ format: { from: Number, to: Math.round } }, false);
    slider.addEventListener("keyup", (event) => {
      if (event.target.matches(HANDLE)) enter(slider, slider.querySelector(".widget-readout").textContent);
    });
  };
  for (const type of ["pointerdown", "keydown"]) listen(type, round);
}

/** When the kernel has gone, say so and freeze the explorer. Only JupyterLab and Notebook 7 tell us. */
function watchKernel(model, picture, signal) {
  const kernel = model.widget_manager?.kernel;
  if (!kernel?.statusChanged) return;
  const notice = Object.assign(document.createElement("p"), { className: "rbflab-notice", role: "alert" });
  let ended = false;
  const look = () => {
    ended ||= kernel.isDisposed || ["restarting", "autorestarting", "dead"].includes(kernel.status);
    const explorer = picture.closest(".rbflab-explorer");
    if (!explorer || signal.aborted) return;
    notice.textContent = ended ? ENDED : kernel.connectionStatus === "connected" ? "" : CUT_OFF;
    notice.remove();
    for (const part of explorer.children) part.inert = Boolean(notice.textContent);
    if (notice.textContent) explorer.append(notice);
  };
  const changes = [kernel.statusChanged, kernel.connectionStatusChanged, kernel.disposed];
  for (const change of changes) change.connect(look);
  signal.addEventListener("abort", () => changes.forEach((change) => change.disconnect(look)));
}

function attend(model, picture, signal) {
  // On the window, which hears of a key before JupyterLab does.
  const listen = (type, act) => {
    const inside = (event) => picture.closest(".rbflab-explorer")?.contains(event.target) && act(event);
    window.addEventListener(type, inside, { capture: true, signal });
  };
  const enter = (slider, text) => {
    const sliders = [...picture.closest(".rbflab-explorer").querySelectorAll(".rbflab-slider")];
    model.send([sliders.indexOf(slider), text]);
  };
  sharpenAtRest(model, picture, listen);
  acknowledge(listen);
  takeEntries(listen, enter);
  roundPositions(listen, enter);
  keepKeys(picture, listen);
  watchKernel(model, picture, signal);
  picture.alt = model.get("description");
  picture.removeAttribute("title");
}

function render({ model, el }) {
  const life = new AbortController();
  const look = () => {
    if (life.signal.aborted) return;
    const picture = el.closest(".rbflab-explorer")?.querySelector(".rbflab-picture");
    if (picture) attend(model, picture, life.signal);
    else setTimeout(look, 20); // the explorer is still being put together
  };
  look();
  return () => life.abort();
}

export default { render };
