// @ts-check
"use strict";

const tip = /** @type {HTMLElement} */ (document.getElementById("tip"));

// A chart gives a point's values as its SVG title, which a touch screen never
// shows. Move them to a tip of our own.
for (const title of document.querySelectorAll(".point > title")) {
  title.parentElement?.setAttribute("aria-label", title.textContent ?? "");
  title.remove();
}

/**
 * Shows the values of the point under the pointer, or hides the tip.
 * @param {PointerEvent} event
 * @returns {void}
 */
function point(event) {
  const target = event.target instanceof Element ? event.target.closest(".point") : null;
  tip.hidden = target === null;
  if (target === null) return;
  tip.textContent = target.getAttribute("aria-label");
  tip.style.left = "0";
  const room = document.documentElement.clientWidth - tip.offsetWidth - 8;
  tip.style.left = `${Math.max(8, Math.min(event.clientX + 12, room))}px`;
  tip.style.top = `${Math.max(8, event.clientY - tip.offsetHeight - 12)}px`;
}

/**
 * Keeps the entries of the contents that hold the typed text.
 * @param {Event} event
 * @returns {void}
 */
function filter(event) {
  const text = /** @type {HTMLInputElement} */ (event.target).value.toLowerCase();
  for (const entry of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("nav li"))) {
    entry.hidden = !(entry.textContent ?? "").toLowerCase().includes(text);
  }
}

document.addEventListener("pointermove", point);
document.addEventListener("pointerdown", point);
document.addEventListener("scroll", () => { tip.hidden = true; }, { passive: true });
document.getElementById("filter")?.addEventListener("input", filter);
