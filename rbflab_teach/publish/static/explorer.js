// Swap an explorer's picture and caption as its controls move. No fetch: it must work from a plain folder.
document.addEventListener("DOMContentLoaded", () => document.querySelectorAll(".explorer").forEach(startExplorer));

function startExplorer(explorer) {
  const part = (selector) => explorer.querySelector(selector);
  const { controls, frames, question, telling } = JSON.parse(part(":scope > script").textContent);
  const inputs = [...explorer.querySelectorAll(".stage > .panel :is(input, select)")];
  const picture = part(".stage > img");
  let shown = null; // the frame's key, which lists the controls' positions
  const position = (input) => input.selectedIndex ?? Number(input.type === "range" ? input.value : input.checked);
  const setting = () => inputs.map(position);
  const address = (at) => explorer.dataset.frames + frames[at][0];
  const announce = () => explorer.dispatchEvent(new CustomEvent("explorer-change", { bubbles: true, detail: shown }));

  function label() {
    inputs.forEach((input, i) => {
      if (input.type !== "range") return;
      input.nextElementSibling.textContent = controls[i].options[input.value];
      input.setAttribute("aria-valuetext", controls[i].options[input.value]);
    });
  }

  // Load and decode the frames that are one step away. One that fails is reported when it is shown.
  function lookAhead() {
    for (const i of inputs.keys()) {
      for (const step of [-1, 1]) {
        const near = setting();
        near[i] += step;
        if (frames[near]) Object.assign(new Image(), { src: address(near) }).decode().catch(() => {});
      }
    }
  }

  // Move the controls to a frame, and show it.
  explorer.show = (key) => {
    if (!picture || !Object.hasOwn(frames, key)) return;
    shown = key;
    inputs.forEach((input, i) => {
      const property = { range: "value", checkbox: "checked" }[input.type] ?? "selectedIndex";
      input[property] = Number(key.split(",")[i]);
    });
    label();
    picture.loading = "eager";
    picture.src = address(key);
    lookAhead();
  };
  explorer.tell = () => {
    explorer.show(telling);
    announce();
  };

  // For a printer, which does not wait for a picture to load. The second returns a function that undoes it.
  explorer.loadAnswer = () => picture && (explorer.answerPicture = Object.assign(new Image(), { src: address(telling) }));
  explorer.showAnswerNow = () => {
    if (!picture) return () => {};
    const before = shown ?? setting().join();
    explorer.show(telling);
    part(".caption").textContent = frames[telling][1];
    return () => explorer.show(before);
  };

  label();
  explorer.addEventListener("focusin", lookAhead);
  for (const input of inputs) {
    input.addEventListener("input", () => {
      explorer.show(setting().join());
      announce();
    });
  }
  picture?.addEventListener("load", () => shown !== null && (part(".caption").textContent = frames[shown][1]));
  picture?.addEventListener("error", () => (part(".caption").textContent = "This picture did not load. Check your connection."));
  if (question) ask(explorer, question);
}

// As in the notebook: the answer comes only on request, and moves the controls to the setting that it describes.
function ask(explorer, { answer, why }) {
  const part = (selector) => explorer.querySelector(selector);
  const buttons = [...explorer.querySelectorAll(".question button")];
  let chosen;

  for (const button of buttons) {
    button.addEventListener("click", () => {
      chosen = button;
      button.classList.add("chosen");
      buttons.forEach((other) => Object.assign(other, { disabled: true, hidden: !other.matches(".option.chosen") }));
      part(".stage").hidden = false;
      (part(".panel :is(input, select)") ?? part(".stage")).focus({ preventScroll: true });
    });
  }
  part(".tell").addEventListener("click", () => {
    const missed = chosen.matches(".skip") ? "" : "✗ Your prediction did not hold. ";
    const right = buttons[answer].textContent.replace(/\.$/, "");
    const verdict = document.createElement("strong");
    verdict.textContent = chosen === buttons[answer] ? "✓ Your prediction held." : `${missed}The answer is ${right}.`;
    part(".verdict").replaceChildren(verdict, ` ${why}`);
    part(".tell").hidden = true;
    explorer.tell();
    part(".stage").focus({ preventScroll: true });
  });
}
