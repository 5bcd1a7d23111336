// Every page works without this file. It keeps live updates out of the reader's way.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const live = () => document.getElementById("live");

function isEdited(field) {
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  if (field.type === "select-one") return field.selectedIndex > 0 && !field.selectedOptions[0].defaultSelected;
  return field.value !== field.defaultValue;
}

function isInUse(region) {
  const selection = getSelection();
  return (
    region.matches(":active") ||
    (!selection.isCollapsed && region.contains(selection.anchorNode)) ||
    all("input, textarea, select", region).some((field) => field === document.activeElement || isEdited(field))
  );
}

// Returns a function that puts folds, scroll positions and focus back after the region is replaced.
function remember(region) {
  const scrollers = "pre, .prose, .scrolls";
  const folds = (root) => all("details", root).map((fold) => [fold.id || fold.textContent, fold]);
  const open = new Map(folds(region).map(([key, fold]) => [key, fold.open]));
  const scrolled = all(scrollers, region)
    .filter((box) => box.scrollTop || box.scrollLeft)
    .map((box) => [box.textContent, box.scrollLeft, box.scrollTop]);
  const focused = region.contains(document.activeElement) && document.activeElement;
  const following = region.querySelector("[data-follow]") && innerHeight + scrollY >= document.body.scrollHeight - 8;
  const [x, y] = [scrollX, scrollY];
  return (next) => {
    for (const [key, fold] of folds(next)) fold.open = open.get(key) ?? fold.open;
    for (const [text, left, top] of scrolled) all(scrollers, next).find((box) => box.textContent === text)?.scrollTo(left, top);
    if (focused) all(focused.localName, next).find((each) => each.isEqualNode(focused))?.focus({ preventScroll: true });
    scrollTo(x, following ? document.body.scrollHeight : y);
  };
}

let restore = null;

document.addEventListener("htmx:beforeRequest", (event) => {
  if (event.target === live() && (document.hidden || isInUse(live()))) event.preventDefault();
});

document.addEventListener("htmx:beforeSwap", ({ target, detail }) => {
  if (target !== live() || !detail.shouldSwap) return;
  detail.shouldSwap = !isInUse(target);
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

// The Approve button says what will happen.

function summarise() {
  const label = document.querySelector("[data-verbs]");
  if (!label) return;
  const sharing = document.querySelector("[name=confirmed_commits]")?.value === "one";
  const saved = sharing ? Math.max(0, all("#scope [data-may-share]:checked").length - 1) : 0;
  const text = Object.entries(JSON.parse(label.dataset.verbs))
    .map(([kind, [verb, one, many]]) => {
      const count = all(`#scope [data-kind="${kind}"]:checked`).length - (kind === "commit" ? saved : 0);
      return count && `${verb} ${count} ${count === 1 ? one : many}`;
    })
    .filter(Boolean)
    .join(", ");
  label.textContent = text && `: ${text[0].toUpperCase()}${text.slice(1)}`;
}

document.addEventListener("change", summarise);
addEventListener("pageshow", summarise);

if (!location.hash) document.querySelector(".log .cited")?.scrollIntoView({ block: "center" });
