// Sends a table's edits to the server as they are made, and lets no page go before they have arrived.

const SAVE_URL = document.currentScript.dataset.save;
const PAUSE = 600; // milliseconds after the last key
const RETRY = 5_000;
const keptForm = () => document.querySelector("form[data-kept]");
let editsMade = 0;
let editsSaved = 0;
let saveTimer;
let saving = Promise.resolve();
let leaving = false;

const isSaved = () => editsSaved === editsMade;

function tell(text, failed = false) {
  const status = document.getElementById("saved");
  if (!status) return;
  status.textContent = text;
  status.classList.toggle("error-text", failed);
}

// Signing in again, in any tab, changes the token.
function renewToken(form) {
  const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
  const field = form.querySelector("[name=csrfmiddlewaretoken]");
  if (token && field) field.value = token;
}

// A tick that has been saved is no news next time, so it cannot undo one made later in another tab.
function noteTicks(list, ticked) {
  const pull = list.name.replace("offered-", "");
  list.value = list.value.replace(/\.(\w+)\+?/g, (_, version) => `.${version}${ticked.has(`${pull}:${version}`) ? "+" : ""}`);
}

async function send() {
  const form = keptForm();
  if (isSaved() || !form) return;
  const upTo = editsMade;
  const typed = all("textarea, select", form).map((field) => [field, field.value]);
  const ticked = new Set(all("[name=action]:checked", form).map((box) => box.value.replace(/(:.{8}).*/, "$1")));
  renewToken(form);
  const request = { method: "POST", body: new URLSearchParams(new FormData(form)), headers: { Accept: "application/json" } };
  const response = await fetch(SAVE_URL, request).catch(() => null);
  if (response?.status === 401) {
    editsSaved = upTo;
    tell("Your sign-in has expired. Sign in again in this browser, and your edits are kept.", true);
  } else if (response?.ok && !response.redirected) {
    editsSaved = upTo;
    for (const [field, value] of typed) field.dataset.saved = value;
    all("[name^=offered-]", form).forEach((list) => noteTicks(list, ticked));
    for (const [name, html] of Object.entries((await response.json()).previews)) {
      const preview = document.getElementById(`preview-${name}`);
      if (preview) preview.innerHTML = html; // the server has sanitised it
    }
    if (isSaved()) tell("Saved");
  } else {
    tell("Your edits are not saved. Keep this page open; it keeps trying.", true);
    saveTimer = setTimeout(saveNow, RETRY);
  }
}

// One at a time, so that an older state cannot arrive last.
function saveNow() {
  clearTimeout(saveTimer);
  saving = saving.then(send, send);
  return saving;
}

async function leaveFor(url) {
  await saveNow();
  location.assign(url);
}

document.addEventListener("input", ({ target }) => {
  if (!keptForm() || target.form !== keptForm() || target.name === "selected") return;
  editsMade += 1;
  tell("Saving…");
  clearTimeout(saveTimer);
  saveTimer = setTimeout(saveNow, target.matches("textarea, [type=text]") ? PAUSE : 0);
});

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (link?.id === "load-scope" && keptForm()) editsMade += 1; // so that the rows which changed are marked
  if (!link || isSaved() || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  leaveFor(link.href);
});

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  renewToken(form);
  if (isSaved() || leaving || submitter?.formMethod === "dialog") return;
  event.preventDefault();
  await saveNow();
  leaving = form === keptForm(); // it carries the edits itself
  if (leaving || isSaved()) setTimeout(() => form.requestSubmit(submitter));
});

addEventListener("beforeunload", (event) => {
  if (isSaved() || leaving) return;
  saveNow();
  event.preventDefault();
});
