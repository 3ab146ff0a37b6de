// Every screen works without this. It adds live updates, copying and signs of waiting.
"use strict";

const SERVICE = new URL("../..", document.currentScript.src).href.replace(/\/$/, "");
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Behind a proxy, only the browser is sure of the address that reaches the service.
for (const code of all("[data-service]")) {
  code.textContent = code.textContent.replaceAll(code.dataset.service, SERVICE);
}
if (/^(localhost|127\.|\[::1])/.test(location.hostname)) {
  for (const note of all("[data-if-local]")) note.hidden = false;
}

// A notice is for once, and not for a reload or a bookmark.
const address = new URL(location.href);
if (address.searchParams.has("seal")) {
  for (const name of ["notice", "seal"]) address.searchParams.delete(name);
  history.replaceState(null, "", address);
}

const outcome = document.querySelector("[aria-invalid=true], [data-result]");
outcome?.focus({ preventScroll: true });
if (outcome) scrollBy(0, Math.max(0, outcome.getBoundingClientRect().top - 0.65 * innerHeight));
for (const current of all(".scrolls [aria-current]")) {
  const strip = current.closest(".scrolls");
  strip.scrollLeft = current.offsetLeft - strip.offsetLeft - strip.clientWidth / 3;
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  if (source.select) source.select();
  else getSelection().selectAllChildren(source);
  // Over plain http there is no clipboard API.
  if (navigator.clipboard) await navigator.clipboard.writeText(source.value ?? source.textContent);
  else document.execCommand("copy");
  const label = button.querySelector("span");
  label.dataset.was ??= label.textContent;
  label.textContent = "Copied";
  setTimeout(() => (label.textContent = label.dataset.was), 1500);
});

let leaving = false;
document.addEventListener("submit", (event) => {
  if (event.submitter?.ariaBusy) return event.preventDefault();
  if (event.submitter) event.submitter.ariaBusy = "true";
  leaving = true;
});
addEventListener("pageshow", () => {
  leaving = false;
  for (const button of all("[aria-busy]")) button.ariaBusy = null;
});

// Fetch a screen, and take over those of its [data-live] regions that differ.
let latest = new AbortController();
async function refresh(url, regions = all("[data-live]")) {
  latest.abort();
  latest = new AbortController();
  const response = await fetch(url, { signal: latest.signal });
  if (leaving) return document;
  if (response.redirected || response.status === 404) return location.assign(url);
  if (!response.ok) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (regions.some(({ id }) => !fresh.getElementById(id))) return location.assign(url);
  for (const region of regions) {
    const other = fresh.getElementById(region.id);
    const selection = getSelection();
    const selected = !selection.isCollapsed && region.contains(selection.anchorNode);
    if (leaving || selected || region.matches(":active")) continue;
    if (other.innerHTML === region.innerHTML) continue;
    const focused = all("a, button", region).indexOf(document.activeElement);
    region.replaceChildren(...other.childNodes);
    all("a, button", region)[focused]?.focus({ preventScroll: true });
  }
  return fresh;
}

// A screen that is not live itself still follows a crawl in its heading.
async function keepFresh() {
  let every = Number(document.body.dataset.every);
  const heading = every ? null : document.querySelector("[data-watch]");
  if (heading) every = 2;
  let took = 0;
  while (every) {
    // A service that answers slowly is asked less often.
    await new Promise((resume) => setTimeout(resume, Math.max(every * 1000, 4 * took)));
    if (document.hidden || leaving || typing) continue;
    const began = Date.now();
    const offline = document.getElementById("offline");
    try {
      const url = heading?.dataset.watch ?? location.href;
      const fresh = await refresh(url, all("[data-live]", heading ?? document));
      every = Number(fresh?.body.dataset.every);
      offline.hidden = true;
    } catch (error) {
      offline.hidden = leaving || error.name === "AbortError";
    }
    took = Math.min(Date.now() - began, 5000);
  }
}

let typing = 0;
for (const form of all("form[data-instant]")) {
  let timer;
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(async () => {
      history.replaceState(null, "", `?${new URLSearchParams(new FormData(form))}`);
      typing++;
      await refresh(location.href).catch((error) => error.name === "AbortError" || form.submit());
      typing--;
    }, 120);
  });
}
keepFresh();
