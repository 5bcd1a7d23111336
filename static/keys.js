// Keyboard shortcuts. None approves, decides or writes anything.

const PLACES = { i: "/", h: "/-/history/" };
const currentRow = () => document.activeElement.closest("[data-row]");
const listedRows = () => all("[data-row]").filter((row) => row.querySelector("a"));
let lastKey = "";

function goTo(row) {
  if (!row) return;
  row.querySelector("a").focus({ preventScroll: true });
  const isOpen = row.querySelector(".opened:not([hidden])");
  row.scrollIntoView({ block: isOpen ? "start" : "nearest" });
}

function step(by) {
  const rows = listedRows();
  goTo(rows[Math.max(0, rows.indexOf(currentRow()) + by)]);
}

async function nextOfMine() {
  const rows = listedRows();
  const next = rows.indexOf(currentRow()) + 1;
  const row = [...rows.slice(next), ...rows.slice(0, next)].find((each) => each.matches(".mine"));
  if (!row) return;
  goTo(row);
  await setOpen(row, true);
  if (currentRow() === row) goTo(row);
}

function tickRow() {
  const boxes = all(".sheet tr:first-child [type=checkbox]:enabled", currentRow() ?? document.head);
  const ticked = !boxes.every((box) => box.checked);
  boxes.filter((box) => box.checked !== ticked).forEach((box) => box.click());
}

async function typeIn(selector) {
  const row = currentRow();
  if (!row?.closest(".sheet")) return;
  await setOpen(row, true);
  all(selector, row).pop()?.focus();
}

const SHORTCUTS = {
  j: () => step(1),
  k: () => step(-1),
  n: nextOfMine,
  o: () => currentRow()?.querySelector("a").click(),
  x: tickRow,
  e: () => typeIn("[name^=text-]"),
  d: () => typeIn("[name^=note-]"),
  a: () => currentRow()?.querySelector("a.button")?.click(),
  b: () => document.querySelector(".bar :is(button, textarea)")?.focus(),
  w: () => document.getElementById("watch")?.focus(),
  "/": () => document.querySelector("input[type=search]")?.focus(),
  "?": () => document.getElementById("keys").togglePopover(),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) {
    if (event.key !== "Escape") return;
    const row = currentRow();
    event.target.blur();
    row?.querySelector("a").focus({ preventScroll: true });
  } else if (lastKey === "g" && PLACES[event.key]) {
    leaveFor(PLACES[event.key]);
  } else if (Object.hasOwn(SHORTCUTS, event.key)) {
    event.preventDefault();
    SHORTCUTS[event.key]();
  }
  lastKey = event.key;
});

// After a decision, the address names the next row.
addEventListener("load", () => goTo(document.querySelector("[data-row]:target")));
