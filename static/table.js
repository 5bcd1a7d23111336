// The table of findings: rows open in place, and the bar says what Approve will write.

const opener = (row) => row.querySelector("[aria-expanded]");
const loading = new WeakMap();

async function loadDetails(row) {
  const url = new URL(row.closest(".sheet").dataset.details, location);
  url.searchParams.set("row", row.id);
  for (const box of all("[name=action]", row)) url.searchParams.append("action", box.value);
  const response = await fetch(url, { redirect: "manual" }).catch(() => null);
  if (response?.ok) row.insertAdjacentHTML("beforeend", await response.text());
  else await leaveFor(opener(row).href); // the page then says what is wrong
}

async function setOpen(row, open) {
  opener(row).ariaExpanded = open;
  if (open && !row.querySelector(".opened")) {
    if (!loading.has(row)) loading.set(row, loadDetails(row));
    await loading.get(row);
  }
  // A closed row keeps its fields, so that what was typed in them is still sent.
  row.querySelector(".opened")?.toggleAttribute("hidden", opener(row).ariaExpanded !== "true");
}

document.addEventListener("click", (event) => {
  const row = event.target.closest(".sheet [data-row] > tr:first-child")?.parentElement;
  const pressed = event.target.closest("a, button, label, input");
  if (!row || (pressed && pressed !== opener(row)) || !getSelection().isCollapsed && !pressed) return;
  event.preventDefault();
  setOpen(row, opener(row).ariaExpanded !== "true");
});

// A live update must bring the open rows open.
document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (!live()?.querySelector(".sheet")) return;
  const url = new URL(detail.path, location);
  url.searchParams.delete("open");
  for (const link of all(".sheet [aria-expanded=true]")) url.searchParams.append("open", link.closest("[data-row]").id);
  detail.path = url.pathname + url.search;
});

function summarise() {
  const label = document.querySelector("[data-verbs]");
  if (!label) return;
  const ticked = all("#scope [name=action]:checked");
  const versions = new Set(ticked.map((box) => box.value.split(":")[1].slice(0, 8)));
  const written = ticked.filter((box) => (box.dataset.needs?.split(" ") ?? []).every((commit) => versions.has(commit)));
  const sharing = document.querySelector("[name=confirmed_commits]")?.value === "one";
  const joined = written.filter((box) => "inOne" in box.dataset || (sharing && "mayShare" in box.dataset));
  const saved = joined.length - new Set(joined.map((box) => box.value.split(":")[0])).size; // one for each pull request
  const text = Object.entries(JSON.parse(label.dataset.verbs))
    .map(([kind, [verb, one, many]]) => {
      const count = written.filter((box) => box.className === kind).length - (kind === "commit" ? saved : 0);
      return count && `${verb} ${count} ${count === 1 ? one : many}`;
    })
    .filter(Boolean)
    .join(", ");
  label.textContent = text && `: ${text[0].toUpperCase()}${text.slice(1)}`;
  const left = ticked.length - written.length;
  const replies = `${left} ${left === 1 ? "reply" : "replies"}`;
  document.getElementById("left-out").textContent = left ? `Left out: ${replies} whose commit is not ticked.` : "";
}

document.addEventListener("change", ({ target }) => {
  if (target.name === "action") target.closest("[data-row]").classList.remove("mine");
  summarise();
});
addEventListener("pageshow", summarise);
