// Keyboard shortcuts. They only move about; none approves or writes anything.

const PLACES = { i: "/", h: "/-/history/" };
const currentRow = () => document.activeElement.closest("[data-row]");
let lastKey = "";

function step(by) {
  const rows = [...document.querySelectorAll("[data-row]")].filter((row) => row.querySelector("a"));
  rows[Math.max(0, rows.indexOf(currentRow()) + by)]?.querySelector("a").focus();
}

const SHORTCUTS = {
  j: () => step(1),
  k: () => step(-1),
  a: () => currentRow()?.querySelector("a.button")?.click(),
  w: () => document.getElementById("watch")?.focus(),
  "/": () => document.querySelector("input[type=search]")?.focus(),
  "?": () => document.getElementById("keys").togglePopover(),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  if (lastKey === "g" && PLACES[event.key]) {
    location.assign(PLACES[event.key]);
  } else if (Object.hasOwn(SHORTCUTS, event.key)) {
    event.preventDefault();
    SHORTCUTS[event.key]();
  }
  lastKey = event.key;
});
