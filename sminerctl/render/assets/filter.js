"use strict";
const box = document.getElementById("filter");
const items = [...document.querySelectorAll("[data-filter]")].map((element) => ({
  element,
  text: element.textContent.toLowerCase(),
}));

function filter() {
  const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const { element, text } of items) {
    element.hidden = !words.every((word) => text.includes(word));
  }
  for (const section of document.querySelectorAll("section")) {
    section.hidden = words.length > 0 && !section.querySelector("[data-filter]:not([hidden])");
  }
  for (const folded of document.querySelectorAll(".folded")) {
    folded.open = words.length > 0;
  }
  const count = items.filter(({ element }) => !element.hidden).length;
  const found = count === 1 ? "1 match" : `${count || "No"} matches`;
  document.getElementById("matches").textContent = words.length ? `${found} for “${words.join(" ")}”.` : "";
}

box.hidden = false;
box.addEventListener("input", filter);
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && document.activeElement !== box) {
    event.preventDefault();
    box.focus();
  }
});
