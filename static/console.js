// Every page works without this file. It keeps live updates out of the reader's way.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const live = () => document.getElementById("live");

function isEdited(field) {
  if (field.type === "hidden" || field.name === "selected") return false;
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  if ("saved" in field.dataset) return field.value !== field.dataset.saved;
  if (field.type === "select-one") return field.selectedIndex > 0 && !field.selectedOptions[0].defaultSelected;
  return field.value !== field.defaultValue;
}

const isTypedIn = (field) => field === document.activeElement && field.type !== "checkbox";

function isInUse(region) {
  const selection = getSelection();
  return (
    region.matches(":active") ||
    (!selection.isCollapsed && region.contains(selection.anchorNode)) ||
    all("input, textarea, select", region).some((field) => isTypedIn(field) || isEdited(field))
  );
}

// Returns a function that puts folds, selected rows, scroll positions and focus back after the region is replaced.
function remember(region) {
  const scrollers = "pre, .prose, .scrolls";
  const folds = (root) => all("details", root).map((fold) => [fold.id || fold.textContent, fold]);
  const open = new Map(folds(region).map(([key, fold]) => [key, fold.open]));
  const scrolled = all(scrollers, region)
    .filter((box) => box.scrollTop || box.scrollLeft)
    .map((box) => [box.textContent, box.scrollLeft, box.scrollTop]);
  const focused = region.contains(document.activeElement) && document.activeElement;
  const row = focused && focused.closest("[data-row][id]");
  const rowTop = row && row.getBoundingClientRect().top;
  const selected = new Set(all("[name=selected]:checked", region).map((box) => box.value));
  const following = region.querySelector("[data-follow]") && innerHeight + scrollY >= document.body.scrollHeight - 8;
  const [x, y] = [scrollX, scrollY];
  return (next) => {
    for (const [key, fold] of folds(next)) fold.open = open.get(key) ?? fold.open;
    for (const [text, left, top] of scrolled) all(scrollers, next).find((box) => box.textContent === text)?.scrollTo(left, top);
    for (const box of all("[name=selected]", next)) box.checked = selected.has(box.value);
    const sameRow = row && document.getElementById(row.id);
    const same = focused && all(focused.localName, sameRow || next).find((each) => each.isEqualNode(focused));
    (same || (sameRow && sameRow.querySelector("a")) || null)?.focus({ preventScroll: true });
    scrollTo(x, following ? document.body.scrollHeight : y);
    if (sameRow) scrollBy(0, sameRow.getBoundingClientRect().top - rowTop); // rows may have come above it
  };
}

const openRows = () => all("#live [aria-expanded=true]").join();
let openWhenAsked = "";
let restore = null;

document.addEventListener("htmx:beforeRequest", (event) => {
  if (event.target === live() && (document.hidden || isInUse(live()))) event.preventDefault();
  openWhenAsked = openRows();
});

document.addEventListener("htmx:beforeSwap", ({ target, detail }) => {
  if (target !== live() || !detail.shouldSwap) return;
  detail.shouldSwap = !isInUse(target) && openRows() === openWhenAsked;
  if (detail.shouldSwap) restore = remember(target);
});

document.addEventListener("htmx:afterSwap", () => {
  restore?.(live());
  restore = null;
});

// A page that has stopped updating must not pass for a current one.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  document.getElementById("offline").hidden = Boolean(detail.successful);
});

if (!location.hash) document.querySelector(".log .cited")?.scrollIntoView({ block: "center" });
