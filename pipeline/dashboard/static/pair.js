"use strict";

// One aligned pair: its two screens with the changes boxed, the changes in words, and its scores.

const SIDES = ["baseline", "candidate"];
const NO_PICTURE = {
  missing: "An image of this pair is in no blob store",
  corrupt: "An image of this pair is corrupt",
  too_large: "An image of this pair is too large",
  skipped: "No picture: the run used --no-elements",
};

function whyNoPicture(step, side) {
  if (step[side].index === null) return `Not in the ${side}`;
  if (step.status === "not_image" || (step.mime && !step.mime.startsWith("image/"))) return step.mime ?? "Not an image";
  if (byId("no-pictures")) return NO_PICTURE.skipped;
  return NO_PICTURE[step.status] ?? (byId("picture-cap") ? "Left out to keep the dashboard small" : "No picture was found");
}

function picture(step, side, properties = {}) {
  const { file } = step[side];
  if (!file) return element("div", { className: "gap" }, whyNoPicture(step, side));
  return element("img", { ...properties, src: file, alt: `The ${side}'s screen` });
}

function boxOn(side, change) {
  const onlyBefore = change.change === "removed" || change.change === "scrolled_out";
  const box = onlyBefore ? (side === "baseline" ? change.box : []) : (side === "baseline" ? change.before_box : change.box);
  return typeof box[0] === "number" ? box : null;
}

const isQuiet = (change) => Boolean(change.ignored_by) || change.change.startsWith("scrolled");

function screen(step, side) {
  const image = picture(step, side);
  const frame = element("div", { className: `screen ${side}` }, image);
  image.addEventListener("load", () => {
    const percent = (pixels, whole) => `${(100 * pixels) / whole}%`;
    step.changes.forEach((change, index) => {
      const box = boxOn(side, change);
      if (!box || change.change.startsWith("scrolled")) return;
      const mark = element("div", { className: isQuiet(change) ? "mark quiet" : "mark" }, element("span", {}, String(index + 1)));
      mark.dataset.change = index;
      Object.assign(mark.style, {
        left: percent(box[0], image.naturalWidth),
        top: percent(box[1], image.naturalHeight),
        width: percent(box[2] - box[0], image.naturalWidth),
        height: percent(box[3] - box[1], image.naturalHeight),
      });
      frame.append(mark);
      // On a full-page screenshot the first change may be far below.
      if (index === 0 && mark.offsetTop > byId("viewer").clientHeight * 0.8) byId("viewer").scrollTop = mark.offsetTop - 200;
    });
  });
  return frame;
}

function caption(step, side) {
  const { index, action, file } = step[side];
  return element("figcaption", {},
    element("b", {}, side === "baseline" ? "Baseline" : "Candidate"),
    index !== null && action && element("code", { title: action }, action),
    file && element("a", { href: file }, "Full size"));
}

function sideBySide(step) {
  return element("div", { className: "side-by-side" },
    ...SIDES.map((side) => element("figure", {}, caption(step, side), screen(step, side))));
}

function slider(step) {
  const handle = element("input", { type: "range", min: 0, max: 100, step: 1, value: 50, ariaLabel: "Share of the baseline shown" });
  const stack = element("div", { className: "stack" }, ...SIDES.map((side) => screen(step, side)), handle);
  handle.addEventListener("input", () => stack.style.setProperty("--split", `${handle.value}%`));
  return element("figure", { className: "slider" },
    element("div", { className: "side-by-side" }, ...SIDES.map((side) => caption(step, side))), stack);
}

function changeLine(change, index) {
  const line = element("li", { className: isQuiet(change) ? "quiet" : "" },
    element("span", { className: "count" }, String(index + 1)),
    element("span", { className: "words" }, change.description),
    change.ignored_by
      ? element("span", { className: "state" }, change.ignored_by === "accepted" ? "accepted" : `ignored: ${change.ignored_by}`)
      : badge(change.drift),
    element("code", { className: "fingerprint" }, change.fingerprint));
  const point = (on) => () => {
    for (const mark of document.querySelectorAll(`[data-change="${index}"]`)) mark.classList.toggle("pointed", on);
  };
  line.addEventListener("mouseenter", point(true));
  line.addEventListener("mouseleave", point(false));
  line.addEventListener("click", ({ target }) => {
    if (target.tagName !== "CODE") document.querySelector(`[data-change="${index}"]`)?.scrollIntoView({ block: "center" });
  });
  return line;
}

function showPair(step, total) {
  const canSlide = SIDES.every((side) => step[side].file);
  const unlisted = step.changeCount - step.changes.length;
  const facts = {
    "Hamming distance": step.hamming ?? "–",
    "Cosine": step.cosine ?? "–",
    "Severity": `${step.severity} (${step.tier})`,
    "Screens": step.status,
    ...(step.scroll ? { "Scrolled": `${step.scroll} px` } : {}),
    ...(step.fingerprint ? { "Fingerprint": step.fingerprint } : {}),
  };
  byId("pair-title").replaceChildren(
    `Step ${step.index + 1} of ${total} `, badge(step.drift), element("span", { className: "muted" }, step.reason));
  byId("slider-mode").disabled = !canSlide;
  byId("viewer").replaceChildren(canSlide && byId("slider-mode").ariaPressed === "true" ? slider(step) : sideBySide(step));
  byId("viewer").scrollTop = 0;
  byId("viewer").classList.toggle("no-boxes", byId("show-boxes").ariaPressed === "false");
  byId("changes").replaceChildren(...step.changes.map(changeLine));
  if (unlisted) byId("changes").append(element("li", { className: "muted" }, `${number(unlisted)} more are in the changes view.`));
  byId("facts").replaceChildren(...Object.entries(facts).map(([name, value]) => (
    element("div", {}, element("dt", {}, name), element("dd", {}, String(value)))
  )));
}
