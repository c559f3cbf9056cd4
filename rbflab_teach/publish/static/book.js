// What the theme leaves undone for small screens, keyboards and screen readers.
document.addEventListener("DOMContentLoaded", () => {
  document.querySelector(".sidebar-drawer").setAttribute("aria-label", "The course");
  document.querySelector(".toc-drawer").setAttribute("aria-label", "On this page");
  document.querySelectorAll("p[role=heading]").forEach((caption) => caption.setAttribute("aria-level", 2));
  document.querySelectorAll("label[for] > .icon").forEach(makeDrawerButton);
  for (const header of document.querySelectorAll("th")) {
    if (!header.textContent.trim()) header.replaceWith(document.createElement("td"));
  }
  // After a search Sphinx marks the words on the page. A mark breaks an icon or a formula.
  document.querySelectorAll("svg title, .math, script").forEach((it) => it.classList.add("nohighlight"));
  fitToWidth();
});

// A search for "k-means" would mark every letter k.
const marked = localStorage.getItem("sphinx_highlight_terms");
if (marked) localStorage.setItem("sphinx_highlight_terms", marked.split(" ").filter((word) => word.length > 1).join(" "));

document.addEventListener("typeset", fitToWidth);
document.addEventListener("toggle", fitToWidth, true);
addEventListener("resize", fitToWidth);

function makeDrawerButton(icon) {
  const drawer = icon.parentElement.control;
  Object.assign(icon, { role: "button", tabIndex: 0, ariaLabel: drawer.ariaLabel, ariaExpanded: false });
  drawer.addEventListener("change", () => (icon.ariaExpanded = drawer.checked));
  icon.addEventListener("keydown", (event) => {
    if (!["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    drawer.click();
  });
}

// Shrink whatever is too wide, but to no less than 12 pixels. If that is not enough, printed sentences wrap, and the
// rest scrolls in its own box.
function fitToWidth() {
  for (const box of document.querySelectorAll("div.math, .output, .table-wrapper")) {
    box.style.fontSize = "";
    box.classList.remove("narrow");
    const ratio = box.clientWidth / box.scrollWidth;
    const letters = parseFloat(getComputedStyle(box.querySelector("pre, table") ?? box).fontSize);
    if (ratio < 1) box.style.fontSize = `${Math.max(0.97 * ratio, Math.min(12.1 / letters, 1))}em`;
    box.classList.toggle("narrow", box.scrollWidth > box.clientWidth);
    if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  }
}
