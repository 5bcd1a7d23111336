// The tab's title counts the pull requests that wait for a person, and each new notice is shown once.

const newsUrl = document.currentScript.dataset.news;
const offer = document.getElementById("notify");
const canNotify = "Notification" in window;

async function readNews() {
  const response = await fetch(newsUrl, { redirect: "manual" }).catch(() => null);
  if (!response?.ok) return;
  const { waiting, notices } = await response.json();
  document.title = (waiting ? `(${waiting}) ` : "") + document.title.replace(/^\(\d+\) /, "");
  const seen = localStorage.getItem("notice"); // shared by all tabs
  localStorage.setItem("notice", notices[0]?.id ?? 0);
  if (seen === null || !canNotify || Notification.permission !== "granted") return;
  for (const notice of notices.filter((each) => each.id > seen)) {
    new Notification(notice.title, { body: notice.text, tag: notice.id }).onclick = () => open(notice.url);
  }
}

if (offer && canNotify && Notification.permission === "default") {
  offer.hidden = false;
  offer.addEventListener("click", () => Notification.requestPermission().then(() => (offer.hidden = true)));
}
readNews();
setInterval(readNews, 10_000);
