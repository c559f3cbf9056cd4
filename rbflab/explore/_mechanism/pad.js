// The browser's half of pad.py. Points are [x, y] on a pad 100 units square.

const SIDE = 200; // CSS pixels
const STEP = 4; // how far an arrow key moves the pen
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// Dark ink on white paper in every theme, like the pictures below it.
const PAGE = `
  <div style="display: flex; flex-wrap: wrap; gap: 16px; margin: 4px; font-size: 14px;
              color: var(--jp-ui-font-color1)">
    <canvas class="rbflab-pad" width="${2 * SIDE}" height="${2 * SIDE}" tabindex="0" role="application"
      aria-label="Drawing pad. Arrow keys move the pen, Space lowers and lifts it, and Delete clears."
      style="width: var(--rbflab-pad-side, ${SIDE}px); height: var(--rbflab-pad-side, ${SIDE}px);
             background: white; box-shadow: 0 0 0 1px #767676;
             cursor: crosshair; touch-action: none; user-select: none; outline-offset: 2px"></canvas>
    <div style="max-width: 420px; line-height: 1.5">
      <p style="margin: 0 0 8px"><b>Draw one digit</b> with a mouse or a finger, at any size.</p>
      <p style="margin: 0 0 8px">By keyboard: the arrow keys move the pen, Space lowers and lifts it,
        and Delete clears.</p>
      <button type="button" class="jupyter-button" style="margin: 0; border: 1px solid #767676">Clear</button>
    </div>
  </div>`;

const isOurs = ({ key, ctrlKey, metaKey, altKey }) =>
  !(ctrlKey || metaKey || altKey) && (key in ARROWS || [" ", "Delete", "Backspace"].includes(key));
const onPad = (point) => point.map((v) => Math.round(10 * Math.min(100, Math.max(0, v))) / 10);

function render({ model, el }) {
  el.innerHTML = PAGE;
  const canvas = el.querySelector("canvas");
  const paper = canvas.getContext("2d");
  paper.scale(canvas.width / 100, canvas.height / 100);
  paper.lineCap = paper.lineJoin = "round";

  let pen = [30, 22];
  let stroke = null; // the stroke being drawn, while the pen is down
  let pointer = null; // the mouse or finger that is drawing it
  let showPen = false; // only the keyboard needs to be shown where the pen is

  const kept = () => (model.get("_shows_sample") ? [] : model.get("value"));

  function paint() {
    paper.clearRect(0, 0, 100, 100);
    paper.lineWidth = 5;
    paper.strokeStyle = model.get("_shows_sample") && !stroke ? "#949494" : "#222222";
    for (const points of stroke ? [...kept(), stroke] : model.get("value")) {
      paper.beginPath();
      paper.moveTo(points[0][0] + 0.01, points[0][1]); // a line of no length would not be drawn
      for (const point of points) paper.lineTo(...point);
      paper.stroke();
    }
    if (showPen) {
      paper.lineWidth = 1;
      paper.strokeStyle = paper.fillStyle = "#D55E00";
      paper.beginPath();
      paper.arc(...pen, 3.5, 0, 2 * Math.PI);
      stroke ? paper.fill() : paper.stroke();
    }
  }

  function send(drawing) {
    stroke = pointer = null;
    model.set("_shows_sample", false);
    model.set("value", drawing);
    model.save_changes();
    paint();
  }

  function move(point) {
    pen = onPad(point);
    stroke?.push(pen);
    paint();
  }

  function lift() {
    if (stroke) send([...kept(), stroke]);
  }

  function follow(event) {
    const box = canvas.getBoundingClientRect();
    move([(100 * (event.clientX - box.left)) / box.width, (100 * (event.clientY - box.top)) / box.height]);
  }

  canvas.onpointerdown = (event) => {
    if (event.button !== 0 || pointer !== null) return; // a right click, or a second finger
    lift();
    [pointer, stroke, showPen] = [event.pointerId, [], false];
    canvas.setPointerCapture(pointer);
    follow(event);
  };
  canvas.onpointermove = (event) => {
    if (event.pointerId === pointer) follow(event);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (event.pointerId === pointer) lift();
  };
  // Chromium takes a quick stroke for a fling, even with touch-action: none, and then drops the next tap.
  canvas.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });

  canvas.onkeydown = (event) => {
    const arrow = ARROWS[event.key];
    if (!isOurs(event)) return;
    event.preventDefault();
    event.stopPropagation();
    showPen = true;
    if (arrow) move([pen[0] + STEP * arrow[0], pen[1] + STEP * arrow[1]]);
    else if (event.key !== " ") send([]);
    else if (event.repeat) return;
    else if (stroke) lift();
    else {
      stroke = [];
      move(pen);
    }
  };
  canvas.onfocus = () => {
    showPen = pointer === null && canvas.matches(":focus-visible");
    paint();
  };
  canvas.onblur = () => {
    showPen = false;
    if (pointer === null) lift();
    paint();
  };

  const clear = el.querySelector("button");
  clear.onclick = () => send([]);
  model.on("change:value", paint);
  paint();
}
