"use strict";

// Enough rows to scroll through, and few enough to redraw on every key.
const PAGE = 200;
const SUGGESTED_TAGS = 500;

const form = byId("filters");
const verdictBoxes = [...form.elements.verdict];
const knownTags = new Set(traces.flatMap((trace) => trace.tags));
const fold = (text) => text.normalize("NFKC").toLowerCase();
let matches = [];

function row(trace) {
  const tags = trace.tags.toSorted().map((tag) => (
    element("a", { className: "tag", href: `#${new URLSearchParams({ tag })}` }, tag)
  ));
  return element("tr", {},
    element("td", {}, ...verdictBadges(trace)),
    element("td", { className: "text" },
      element("a", { href: traceLink(trace.name) }, trace.name), element("p", {}, ...tags)),
    element("td", { className: "text" }, trace.summary),
    element("td", { className: "number" }, trace.pairs && `${number(trace.drifted)} of ${number(trace.pairs)}`));
}

function showMore() {
  const shown = byId("rows").children.length;
  byId("rows").append(...matches.slice(shown, shown + PAGE).map(row));
  byId("more").hidden = shown + PAGE >= matches.length;
}

function filter() {
  const words = fold(form.elements.search.value).split(/\s+/);
  const tag = form.elements.tag.value;
  const verdicts = verdictBoxes.filter((box) => box.checked).map((box) => box.value);
  // A whole tag matches only itself, so that suite=a does not bring suite=ab. Anything else matches a part.
  const fits = knownTags.has(tag) ? (own) => own === tag : (own) => fold(own).includes(fold(tag));
  matches = traces.filter((trace) => {
    trace.text ??= fold(`${trace.name} ${trace.summary}`);
    return (!verdicts.length || verdicts.includes(trace.verdict))
      && (!tag || trace.tags.some(fits))
      && words.every((word) => trace.text.includes(word) || trace.fingerprints.split(" ").includes(word));
  });
  byId("matches").textContent = `${number(matches.length)} of ${number(traces.length)} traces`;
  byId("rows").replaceChildren();
  showMore();
  return { search: form.elements.search.value, tag, verdict: verdicts.join(",") };
}

function readAddress() {
  const wanted = address();
  form.elements.search.value = wanted.get("search") ?? "";
  form.elements.tag.value = wanted.get("tag") ?? "";
  for (const box of verdictBoxes) box.checked = (wanted.get("verdict") ?? "").split(",").includes(box.value);
  filter();
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  history.replaceState(null, "", `#${new URLSearchParams(Object.entries(filter()).filter(([, value]) => value))}`);
});
byId("more").addEventListener("click", showMore);
byId("known-tags").append(...[...knownTags].sort().slice(0, SUGGESTED_TAGS).map((value) => element("option", { value })));
addEventListener("hashchange", readAddress);
readAddress();
