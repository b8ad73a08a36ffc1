"use strict";

// The film strip: the baseline's screens over the candidate's, with each harmless detour folded into one frame.

const isDetour = (step) => step.detour && ["none", "minor"].includes(step.drift);

// `click(target="Save")` as `click Save`: a frame has room for a dozen letters.
const brief = (action) => action?.replace(/^([\w.]+)\((?:\w+="?([^",)]*).*)?\)$/s, "$1 $2");

function thumbnail(step, side) {
  const { file, index } = step[side];
  if (file) return element("img", { loading: "lazy", src: file, alt: "" });
  return element("span", { className: index === null ? "gap absent" : "gap", title: whyNoPicture(step, side) }, index === null ? "–" : "?");
}

function frame(step, open) {
  const { action } = step.candidate.index === null ? step.baseline : step.candidate;
  const state = step.drift === "none" ? "clean" : step.drift;
  const words = [`Step ${step.index + 1}`, state, step.detour && "detour", step.milestone && "every baseline passes here", action];
  const ariaLabel = words.filter(Boolean).join(", ");
  return element("button", { className: `frame ${state}`, ariaLabel, title: ariaLabel, tabIndex: -1, step, onclick: () => open(step) },
    element("span", { className: "frame-head" }, element("b", {}, String(step.index + 1)), element("span", {}, brief(action))),
    ...SIDES.map((side) => thumbnail(step, side)), step.candidate.file && element("span", { className: "window" }));
}

function fold(steps, open) {
  const frames = element("div", { className: "unfolded" }, ...steps.map((step) => frame(step, open)));
  const button = element("button", { className: "folded", onclick: () => open(steps[0]) },
    element("b", {}, "Detour"), plural(steps.length, "step"));
  return element("div", { className: "detour" }, button, frames);
}

function showStrip(steps, open) {
  const runs = [];
  steps.forEach((step, at) => {
    if (at && isDetour(step) && isDetour(steps[at - 1])) runs.at(-1).push(step);
    else runs.push([step]);
  });
  fill(byId("strip"), ...runs.map((steps) => (isDetour(steps[0]) ? fold(steps, open) : frame(steps[0], open))));
}

// The style sheet unfolds the detour that holds the current frame.
function pointStrip(step) {
  const strip = byId("strip");
  for (const each of strip.querySelectorAll(".frame")) {
    each.ariaCurrent = each.step === step ? "step" : null;
    each.tabIndex = each.step === step ? 0 : -1;
  }
  const current = strip.querySelector("[aria-current]");
  const seen = current && current.offsetLeft >= strip.scrollLeft && current.offsetLeft + current.offsetWidth <= strip.scrollLeft + strip.clientWidth;
  if (current && !seen) strip.scrollLeft = current.offsetLeft - (strip.clientWidth - current.offsetWidth) / 2;
}
