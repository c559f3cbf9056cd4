// On a phone the theme's search box is in a closed drawer, so the results have one of their own.
document.addEventListener("DOMContentLoaded", () => {
  const results = document.querySelector("#search-results");
  results.insertAdjacentHTML("beforebegin", `<h1>Search</h1><form class="search-again" role="search" aria-label="Search again">
    <input type="search" name="q" aria-label="Words to search for"><button>Search</button></form>`);
  document.querySelector(".search-again input").value = new URLSearchParams(location.search).get("q");
  // Sphinx's words for a miss speak of categories, and this site has none.
  const translate = Documentation.gettext;
  const missed = () => `No page has all of “${new URLSearchParams(location.search).get("q")}”. Check the spelling, or try fewer words.`;
  Documentation.gettext = (words) => (words.startsWith("Your search did not match") ? missed() : translate(words));
});

// Put the glossary's definitions of what was searched for above Sphinx's own results. TERMS is in terms.js.
addEventListener("load", () => {
  const stemmer = new Stemmer();
  const words = (text) =>
    (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [])
      .map((word) => stemmer.stemWord(word.replace(/is(?=ation|e|ing)/, "iz").replace(/^centre/, "center")));
  const wanted = words(new URLSearchParams(location.search).get("q") ?? "");
  if (!wanted.length) return;

  // 0 for the very name, 1 for one that begins so, 2 for one that has all the words, and 3 for any other.
  function distance(name) {
    const has = words(name);
    if (has.join("") === wanted.join("")) return 0;
    if (wanted.every((word, i) => has[i] === word)) return 1;
    return wanted.every((word) => has.includes(word)) ? 2 : 3;
  }

  const found = Object.entries(TERMS)
    .map(([anchor, names]) => ({ anchor, names, rank: Math.min(...names.map((name, i) => distance(name) + (i ? 0.5 : 0))) }))
    .filter(({ rank }) => rank < 3)
    .sort((a, b) => a.rank - b.rank);
  const items = found.map(({ anchor, names: [term, ...others] }) => {
    const item = Object.assign(document.createElement("li"), { className: "term" });
    const link = Object.assign(document.createElement("a"), { href: `glossary.html#${anchor}`, textContent: term });
    item.append(link, `${others.length ? ` (${others.join(", ")})` : ""}: its definition, in the glossary`);
    return item;
  });
  document.querySelector("ul.search").prepend(...items);
});
