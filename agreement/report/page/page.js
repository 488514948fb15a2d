"use strict";

const REACH = 14; // pixels
const tip = document.getElementById("tip");
const ring = document.getElementById("ring");

function hideTip() {
  tip.hidden = ring.hidden = true;
}

function showNearest(svg, spots, event) {
  const toScreen = svg.getScreenCTM();
  const pointer = new DOMPoint(event.clientX, event.clientY).matrixTransform(toScreen.inverse());
  const distance = ([x, y]) => Math.hypot(x - pointer.x, y - pointer.y) * toScreen.a;
  const nearest = spots.reduce((best, spot) => (distance(spot) < distance(best) ? spot : best));
  if (distance(nearest) > REACH) return hideTip();

  const [x, y, subjects, mean, difference] = nearest;
  const at = new DOMPoint(x, y).matrixTransform(toScreen);
  tip.firstElementChild.textContent = subjects;
  tip.lastElementChild.textContent = `mean ${mean}, difference ${difference}`;
  tip.hidden = ring.hidden = false;
  ring.style.translate = `${at.x}px ${at.y}px`;
  const left = Math.min(at.x + REACH, document.documentElement.clientWidth - tip.offsetWidth - 4);
  const above = at.y - tip.offsetHeight - REACH;
  tip.style.translate = `${left}px ${above < 0 ? at.y + REACH : above}px`;
}

for (const data of document.querySelectorAll("figure > script")) {
  const svg = data.parentElement.querySelector("svg");
  let spots;
  const follow = (event) => showNearest(svg, (spots ??= JSON.parse(data.textContent)), event);
  svg.addEventListener("pointermove", follow);
  svg.addEventListener("pointerdown", follow);
  svg.addEventListener("mouseleave", hideTip);
}
addEventListener("scroll", hideTip);

// Folded plots are printed too.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const group of folded) group.open = true;
});
addEventListener("afterprint", () => {
  for (const group of folded) group.open = false;
});
