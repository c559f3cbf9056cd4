const PRINTING = /print-pdf/.test(location.search);

document.addEventListener("typeset", async () => {
  // Each equation is a step, and so is each row of a derivation. A slide opens with its first step showing.
  for (const body of document.querySelectorAll(".body")) {
    const steps = [...body.querySelectorAll("div.math")].flatMap((equation) => {
      const rows = equation.querySelectorAll("mjx-math > mjx-mtable > mjx-table > mjx-itable > mjx-mtr");
      return rows.length ? [...rows] : [equation];
    });
    steps.slice(1).forEach((step) => step.classList.add("fragment"));
  }
  for (const stage of document.querySelectorAll(".stage")) stage.hidden = false; // the slide before has asked
  // The speaker's window has no MathJax, but a browser can show MathML by itself.
  for (const formula of document.querySelectorAll(".notes .math")) {
    formula.innerHTML = MathJax.tex2mml(formula.textContent.trim().slice(2, -2), { display: formula.matches("div") });
  }

  if (PRINTING) {
    document.querySelectorAll(".explorer").forEach((explorer) => explorer.tell());
    await Promise.allSettled([...document.images].map(loaded));
  }

  Reveal.on("pdf-ready", offerToPrint);
  await Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0,
    center: false,
    hash: true,
    slideNumber: "c/t",
    transition: "none",
    controlsTutorial: false,
    scrollActivationWidth: null,
    pdfSeparateFragments: false,
    pdfMaxPagesPerSlide: 1,
    pdfPageHeightOffset: 0,
    plugins: [RevealNotes],
  });
  if (PRINTING) return;
  for (const event of ["slidechanged", "fragmentshown"]) Reveal.on(event, presentSlide);
  presentSlide();
  allowPrinting();
});

function loaded(picture) {
  picture.loading = "eager"; // a printer never scrolls to it
  return picture.complete || new Promise((done) => (picture.onload = picture.onerror = done));
}

function presentSlide() {
  const slide = Reveal.getCurrentSlide();
  if (slide.querySelector(".answer.visible")) slide.querySelector(".explorer").tell();
  slide.querySelectorAll(".body").forEach(fit);
}

// Printing from the browser's own menu gives the pages of ?print-pdf, and then the deck is as it was.
// A browser waits for nothing after "beforeprint", so each picture is loaded in advance.
function allowPrinting() {
  const explorers = [...document.querySelectorAll(".explorer")];
  const classes = ["print-pdf", "reveal-print", "from-menu"]; // the first two are reveal.js's own
  [...document.images].forEach(loaded);
  explorers.forEach((explorer) => explorer.loadAnswer());
  addEventListener("beforeprint", () => {
    const undo = explorers.map((explorer) => explorer.showAnswerNow());
    document.documentElement.classList.add(...classes);
    document.querySelectorAll(".body").forEach(fit);
    addEventListener("afterprint", () => {
      document.documentElement.classList.remove(...classes);
      undo.forEach((restore) => restore());
      Reveal.layout();
    }, { once: true });
  });
}

function offerToPrint() {
  document.querySelectorAll(".body").forEach(fit);
  const bar = document.querySelector(".print-bar");
  bar.querySelector("button").addEventListener("click", () => print());
  bar.hidden = false;
}

// Scale a slide's body to the room under its heading, and again whenever a caption changes its height.
const resizes = new ResizeObserver((changes) => changes.forEach(({ target }) => fit(target)));
function fit(body) {
  const room = body.parentElement;
  if (!room.clientHeight) return; // not on screen
  body.style.scale = Math.min(1.25, room.clientHeight / body.offsetHeight, room.clientWidth / body.scrollWidth);
  if (!body.dataset.watched) resizes.observe(body);
  body.dataset.watched = true;
}

// The keys belong to the deck. A control that was reached by keyboard keeps those that move it.
const ARROWS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Home", "End"];
const KEPT = { range: ARROWS, radio: [...ARROWS, " "], checkbox: [" "], "select-one": [...ARROWS, " ", "Enter"] };
let pointed = false;
addEventListener("pointerdown", () => (pointed = true), true);
addEventListener("keydown", (event) => {
  const control = document.activeElement;
  if (event.key === "p" && (event.ctrlKey || event.metaKey) && !PRINTING) {
    event.preventDefault();
    location.search = "print-pdf";
  } else if (event.key === "Tab") {
    pointed = false;
  } else if (KEPT[control.type]?.includes(event.key)) {
    event.stopImmediatePropagation();
    if (!pointed) return;
    event.preventDefault(); // the key is already on its way to the control, so the deck gets a copy
    control.blur();
    document.dispatchEvent(new KeyboardEvent("keydown", event));
  } else if (event.key !== "Shift" && (control.type in KEPT || ["PageDown", "PageUp", "Escape"].includes(event.key))) {
    control.blur();
  }
}, true);
