// The exercises' editors. python.js runs the checks.
const CORRECT = "✓ Correct.";
const IN_A_FOLDER = location.protocol === "file:";
const SERVE = `A browser cannot start Python from a plain folder. To check your code, open a terminal in the site's folder and run
    ${navigator.platform.startsWith("Win") ? "py" : "python3"} -m http.server --bind 127.0.0.1
Then go to http://127.0.0.1:8000/${location.pathname.split("/").pop()}`;

document.addEventListener("DOMContentLoaded", () => document.querySelectorAll(".exercise").forEach(startExercise));

function startExercise(box) {
  const part = (selector) => box.querySelector(selector);
  const [editor, exercise] = [part("textarea"), JSON.parse(part("script").textContent)];
  const key = `rbflab ${new URL(".", location).pathname}${box.dataset.key}`; // several sites may share a host
  const accepted = (code) => `${exercise.stub}\n${code}`; // if the lecturer changes the stub, check again
  const kept = { code: exercise.stub, solved: null, ...quietly(() => JSON.parse(localStorage.getItem(key))) };
  let state = "idle"; // or typing, while Python loads; or waiting, for a turn; or running
  let turn = 0; // only the newest check may speak

  function say(verdict) {
    part(".verdict").textContent = IN_A_FOLDER ? SERVE : verdict.replace(/^(Your turn.*) run this cell again/, "$1 press Check");
    box.dataset.mark = IN_A_FOLDER ? "" : verdict.charAt(0);
  }

  function refresh() {
    // Hidden copies of the lines lie under the editor and wrap as it does. They give it its height and its numbers.
    part(".lines").replaceChildren();
    for (const line of editor.value.split("\n")) part(".lines").appendChild(document.createElement("div")).dataset.text = line;
    box.classList.toggle("solved", kept.solved === accepted(editor.value));
    const count = (selector) => document.querySelectorAll(selector).length;
    document.querySelector(".tally").textContent = `Exercises solved: ${count(".exercise.solved")} of ${count(".exercise")}`;
  }

  function keep() {
    kept.code = editor.value;
    quietly(() => (kept.code === exercise.stub ? localStorage.removeItem(key) : localStorage.setItem(key, JSON.stringify(kept))));
    refresh();
  }

  async function check() {
    if (IN_A_FOLDER || state === "waiting") return;
    const mine = ++turn;
    let code;
    const answer = () => {
      if (mine === turn) (state = "running"), say("Checking…");
      return { ...exercise, code: (code = editor.value) };
    };
    state = "waiting";
    say("Waiting for Python…");
    part(".printed").replaceChildren();
    const verdict = await python.check(answer, (text) => mine === turn && part(".printed").append(text));
    if (mine !== turn) return;
    state = "idle";
    say(verdict);
    if (verdict === CORRECT) kept.solved = accepted(code);
    else if (kept.solved === accepted(code)) kept.solved = null;
    keep();
  }

  let resetting = false;
  editor.addEventListener("input", () => {
    keep();
    if (box.dataset.mark === "✓") say("");
    if (IN_A_FOLDER || resetting || python.ready) return;
    if (state === "idle") state = "typing";
    python.start().catch(() => {}); // Check tries again, and says so
  });
  document.addEventListener("python-loading", ({ detail }) => {
    if (["typing", "waiting"].includes(state) && detail !== part(".verdict").textContent) say(detail);
    if (state === "typing" && !detail) state = "idle";
  });
  part(".check").addEventListener("click", check);
  part(".reset").addEventListener("click", () => {
    [resetting, state, turn] = [true, "idle", turn + 1];
    replace(editor, 0, editor.value.length, exercise.stub);
    resetting = false;
    part(".printed").replaceChildren();
    say("The code is as it was at the start. Undo brings yours back.");
  });
  addKeys(editor, check);
  editor.value = kept.code;
  refresh();
  say(box.matches(".solved") ? CORRECT : "");
}

// A browser may forbid storage, or have no room left. The editor works without it.
function quietly(action) {
  try {
    return action();
  } catch {}
}

// Unlike setting the value, this can be undone.
function replace(editor, start, end, text) {
  editor.focus({ preventScroll: true });
  editor.setSelectionRange(start, end);
  document.execCommand(text ? "insertText" : "delete", false, text);
}

function addKeys(editor, check) {
  let leaving = false;
  editor.addEventListener("blur", () => (leaving = false));
  editor.addEventListener("keydown", (event) => {
    const { key, shiftKey } = event;
    if (key === "Shift" || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "Tab" && leaving) return;
    leaving = key === "Escape";
    const { value, selectionStart: start, selectionEnd: end } = editor;
    const before = value.slice(0, start).split("\n").pop(); // on the cursor's line
    const first = start - before.length;

    if (key === "Enter" && shiftKey) check();
    else if (key === "Enter") replace(editor, start, end, `\n${before.match(/^[ \t]*/)}${/^[^#]*:\s*(#.*)?$/.test(before) ? "    " : ""}`);
    else if (key === "Backspace" && start === end && /^( {4})+$/.test(before)) replace(editor, start - 4, end, "");
    else if (key === "Tab" && start === end && !shiftKey) replace(editor, start, end, " ".repeat(4 - (before.length % 4)));
    else if (key === "Tab") {
      const lines = value.slice(first, end) + (start < end && value[end - 1] === "\n" ? "" : value.slice(end).split("\n")[0]);
      const moved = shiftKey ? lines.replace(/^( {1,4}|\t)/gm, "") : lines.replace(/^(?=.)/gm, "    ");
      if (moved !== lines) replace(editor, first, first + lines.length, moved);
      const last = Math.max(first, end + moved.length - lines.length);
      editor.setSelectionRange(start === end ? last : first, last);
    } else return;
    event.preventDefault();
  });
}
