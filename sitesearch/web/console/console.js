// Every screen works without this script. It adds live updates, copy buttons and busy indicators.
"use strict";

const SERVICE_URL = new URL("../..", document.currentScript.src).href.replace(/\/$/, "");
const queryAll = (selector, within = document) => [...within.querySelectorAll(selector)];

// Behind a proxy, only the browser is sure of the address that reaches the service.
for (const code of queryAll("[data-service]")) {
  code.textContent = code.textContent.replaceAll(code.dataset.service, SERVICE_URL);
}
if (/^(localhost|127\.|\[::1])/.test(location.hostname)) {
  for (const note of queryAll("[data-if-local]")) note.hidden = false;
}

// Take the notice out of the URL, so that a reload or a bookmark does not show it again.
const pageUrl = new URL(location.href);
if (pageUrl.searchParams.has("seal")) {
  for (const name of ["notice", "seal"]) pageUrl.searchParams.delete(name);
  history.replaceState(null, "", pageUrl);
}

// Bring the first invalid field, or else a preview's result, into view.
const focusTarget = document.querySelector("[aria-invalid=true], [data-result]");
focusTarget?.focus({ preventScroll: true });
if (focusTarget) scrollBy(0, Math.max(0, focusTarget.getBoundingClientRect().top - 0.65 * innerHeight));
// A field that opens with some text is there to be continued.
for (const field of queryAll("input[autofocus]")) {
  field.setSelectionRange(field.value.length, field.value.length);
}
for (const current of queryAll(".scroll-x [aria-current]")) {
  const strip = current.closest(".scroll-x");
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
  label.dataset.originalText ??= label.textContent;
  label.textContent = "Copied";
  setTimeout(() => (label.textContent = label.dataset.originalText), 1500);
});

let submitting = false;
document.addEventListener("submit", (event) => {
  if (event.submitter?.ariaBusy) return event.preventDefault();
  if (event.submitter) event.submitter.ariaBusy = "true";
  submitting = true;
});
addEventListener("pageshow", () => {
  submitting = false;
  for (const button of queryAll("[aria-busy]")) button.ariaBusy = null;
});

// Fetch a screen again, and replace each [data-live] region whose content has changed.
let currentRequest = new AbortController();
async function refresh(url, regions = queryAll("[data-live]")) {
  currentRequest.abort();
  currentRequest = new AbortController();
  const response = await fetch(url, { signal: currentRequest.signal });
  if (submitting) return document;
  if (response.redirected || response.status === 404) return location.assign(url);
  if (!response.ok) throw new Error(response.statusText);
  const fetched = new DOMParser().parseFromString(await response.text(), "text/html");
  if (regions.some(({ id }) => !fetched.getElementById(id))) return location.assign(url);
  for (const region of regions) {
    const other = fetched.getElementById(region.id);
    const selection = getSelection();
    const selected = !selection.isCollapsed && region.contains(selection.anchorNode);
    if (submitting || selected || region.matches(":active")) continue;
    if (other.innerHTML === region.innerHTML) continue;
    const focused = queryAll("a, button", region).indexOf(document.activeElement);
    region.replaceChildren(...other.childNodes);
    queryAll("a, button", region)[focused]?.focus({ preventScroll: true });
  }
  return fetched;
}

// Refresh the screen as often as its <body> asks. A screen that asks for no refreshes still updates
// its heading while a crawl runs.
async function poll() {
  let interval = Number(document.body.dataset.refreshSeconds);
  const heading = interval ? null : document.querySelector("[data-watch]");
  if (heading) interval = 2;
  let elapsed = 0;
  while (interval) {
    // A service that answers slowly is polled less often.
    await new Promise((resume) => setTimeout(resume, Math.max(interval * 1000, 4 * elapsed)));
    if (document.hidden || submitting || searchesInFlight) continue;
    const startedAt = Date.now();
    const offline = document.getElementById("offline");
    try {
      const url = heading?.dataset.watch ?? location.href;
      const fetched = await refresh(url, queryAll("[data-live]", heading ?? document));
      interval = Number(fetched?.body.dataset.refreshSeconds);
      offline.hidden = true;
    } catch (error) {
      offline.hidden = submitting || error.name === "AbortError";
    }
    elapsed = Math.min(Date.now() - startedAt, 5000);
  }
}

let searchesInFlight = 0;
for (const form of queryAll("form[data-search-as-you-type]")) {
  let timer;
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(async () => {
      history.replaceState(null, "", `?${new URLSearchParams(new FormData(form))}`);
      searchesInFlight++;
      await refresh(location.href).catch((error) => error.name === "AbortError" || form.submit());
      searchesInFlight--;
    }, 120);
  });
}
poll();
