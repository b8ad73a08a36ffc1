"use strict";

// Adds the decisions to the overview, which reads whole without scripts.

// A card pictures the finding that is pointed at.
for (const card of document.querySelectorAll(".case:has(.crops + .crops)")) {
  const [lines, crops] = ["li", ".crops"].map((part) => [...card.querySelectorAll(part)]);
  const picture = (line) => lines.forEach((each, at) => { crops[at].hidden = !each.classList.toggle("pictured", each === line); });
  for (const line of lines) for (const type of ["mouseenter", "focusin"]) line.addEventListener(type, () => picture(line));
  picture(lines[0]);
}

for (const link of document.querySelectorAll(".words > a")) fill(link, ...differences(link.textContent));
for (const place of document.querySelectorAll("[data-open]")) {
  const slot = place.closest("li").querySelector(".slot");
  fill(place, ...findingButtons({ key: place.dataset.open, can_vary: "canVary" in place.dataset }, slot));
}
for (const place of document.querySelectorAll("[data-decided]")) {
  fill(place, decisionButton("Revoke", null, { verb: "revoke", findings: [place.dataset.decided] }, place.closest("li").querySelector(".slot")));
}
byId("run-decisions").append(...runButtons(byId("run-command")).filter(Boolean));
if (!session && run.open) fill(byId("review-hint"), element("p", { className: "muted" }, "To decide with buttons and keys:"), commandLine({ verb: "review" }));
