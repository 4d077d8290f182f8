// The behaviour that every page shares. Each page works from its markup alone.

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A second click while the next page loads would start a second run or post a second comment.
const sent = new WeakMap();
const REPEAT_MILLISECONDS = 3000;
document.addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.method !== "post") return;
  if (event.timeStamp - (sent.get(event.target) ?? -Infinity) < REPEAT_MILLISECONDS) {
    event.preventDefault();
  } else {
    sent.set(event.target, event.timeStamp);
  }
});

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-print]")) print();
});

// Paper cannot be clicked, so it shows what is folded away on the screen.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details.prints:not([open])");
  folded.forEach((details) => (details.open = true));
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), {
    once: true,
  });
});

// htmx is silent when a request fails. The server's error page, if it sent one, names the cause.
const NO_ANSWER = "The server did not answer. Check your connection, and reload the page if this stays.";
for (const name of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(name, ({ detail }) => {
    const page = new DOMParser().parseFromString(detail.xhr.responseText, "text/html");
    const [heading, reason] = page.querySelectorAll("main h1, main h1 + p");
    const notice = document.getElementById("trouble");
    notice.textContent = reason ? `${heading.textContent}. ${reason.textContent}` : NO_ANSWER;
    notice.hidden = false;
  });
}
document.addEventListener("htmx:afterRequest", (event) => {
  if (event.detail.successful) document.getElementById("trouble").hidden = true;
});
