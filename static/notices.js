// The tab's title counts the pull requests that wait for this person, and each new notice is shown once.

const newsUrl = document.currentScript.dataset.news;
const offer = document.getElementById("notify");
const canNotify = "Notification" in window;
const REMEMBERED = 200; // of what was for this person alone

async function readNews() {
  const response = await fetch(newsUrl, { redirect: "manual" }).catch(() => null);
  if (!response?.ok) return;
  const { waiting, notices, latest, yours } = await response.json();
  document.title = (waiting ? `(${waiting}) ` : "") + document.title.replace(/^\(\d+\) /, "");
  const unseen = [...unseenNotices(notices, latest), ...unseenOfYours(yours)];
  if (!canNotify || Notification.permission !== "granted") return;
  for (const notice of unseen) {
    new Notification(notice.title, { body: notice.text, tag: notice.id }).onclick = () => open(notice.url);
  }
}

// What was seen is shared by all tabs. At a browser's first look, nothing is news.
function unseenNotices(notices, latest) {
  const seen = localStorage.getItem("notice");
  localStorage.setItem("notice", Math.max(latest, notices[0]?.id ?? 0));
  return seen === null ? [] : notices.filter((each) => each.id > seen);
}

function unseenOfYours(yours) {
  const seen = JSON.parse(localStorage.getItem("yours"));
  const ids = new Set([...yours.map((each) => each.id), ...(seen ?? [])]);
  localStorage.setItem("yours", JSON.stringify([...ids].slice(0, REMEMBERED)));
  return seen === null ? [] : yours.filter((each) => !seen.includes(each.id));
}

if (offer && canNotify && Notification.permission === "default") {
  offer.hidden = false;
  offer.addEventListener("click", () => Notification.requestPermission().then(() => (offer.hidden = true)));
}
readNews();
setInterval(readNews, 10_000);
