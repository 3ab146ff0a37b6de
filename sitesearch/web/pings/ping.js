// Reports each view of a page to sitesearch. It sends the page's URL and a signature of its content,
// and nothing about the visitor.
(() => {
  "use strict";
  const script = new URL(document.currentScript.src);
  const endpoint = new URL("api/v1/ping" + script.search, script);
  const parametersByHost = new Map(Object.entries(PARAMETERS_BY_HOST));
  const allowed = parametersByHost.get(location.host.replace(/^www\./, "")) || [];
  // These say nothing of the page: tracking parameters, and the state of the search box's dialog.
  const IGNORED = /^(utm_\w+|gclid|fbclid|msclkid|mc_[ce]id|_ga|_gl|site-search(-\w+)?)$/i;
  const METADATA =
    "meta[name=description],meta[name=keywords],meta[name$=robots i],meta[property]," +
    "meta.swiftype,meta.elastic,link[rel=canonical]";
  const NOT_CONTENT =
    "script,style,noscript,template,nav,aside,footer,dialog,iframe,textarea,select,time," +
    "site-search,[contenteditable],[data-swiftype-index=false]";
  const queryAll = (selector, root = document) => [...root.querySelectorAll(selector)];
  let reportedUrl, timer;

  function contentText(root) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, {
      acceptNode: (node) =>
        node.matches?.(NOT_CONTENT) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_ACCEPT,
    });
    let found = "";
    while (walker.nextNode()) found += walker.currentNode.nodeValue || "";
    return found;
  }

  // The signature is 32 bits of FNV-1a: enough to see a change, and too few to tell what a page says.
  function signature() {
    const marked = queryAll("[data-swiftype-index=true]");
    const main = document.querySelector("main,[role=main]") || document.body;
    const parts = [
      document.title,
      ...queryAll(METADATA).map((tag) => tag.content || tag.href),
      ...(marked.length ? marked : [main]).map(contentText),
    ];
    const whole = parts.join(" ").replace(/\s+/g, " ");
    let hash = 0x811c9dc5;
    for (let at = 0; at < whole.length; at++) hash = Math.imul(hash ^ whole.charCodeAt(at), 16777619);
    return (hash >>> 0).toString(16);
  }

  async function sha1(value) {
    const digest = await crypto.subtle.digest("SHA-1", new TextEncoder().encode(value));
    return [...new Uint8Array(digest)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  }

  async function report() {
    const page = location.origin + location.pathname;
    const name = (part) => [...new URLSearchParams(part).keys()][0];
    const urlWith = (parts) => page + (parts.length ? "?" + parts.join("&") : "");
    const parameters = location.search.slice(1).split("&").filter((p) => p && !IGNORED.test(name(p)));
    if (reportedUrl === urlWith(parameters)) return;
    reportedUrl = urlWith(parameters);
    const kept = parameters.filter((part) => allowed.includes(name(part)));
    const ping = { url: urlWith(kept), signature: signature() };
    if (queryAll("meta[name$=robots i]").some((tag) => /\b(noindex|none)\b/i.test(tag.content))) {
      ping.noindex = true;
    }
    if (kept.length < parameters.length) {
      // The hash lets the service tell whether it knows the whole URL, and reveals nothing more.
      ping.trimmed = true;
      if (crypto.subtle) ping.id = await sha1(urlWith(parameters));
    }
    send(JSON.stringify(ping));
  }

  // sendBeacon always attaches cookies, so the same request is made without them where it can be.
  function send(body) {
    if (!("keepalive" in Request.prototype)) return navigator.sendBeacon(endpoint, body);
    const anonymous = { credentials: "omit", referrerPolicy: "no-referrer" };
    fetch(endpoint, { method: "POST", body, keepalive: true, ...anonymous }).catch(() => {});
  }

  // A single-page application changes the address first, and draws the page a little later.
  function onNavigation() {
    clearTimeout(timer);
    timer = setTimeout(report, 500);
  }

  function start() {
    report();
    addEventListener("popstate", onNavigation);
    for (const method of ["pushState", "replaceState"]) {
      const original = history[method];
      history[method] = function (...args) {
        onNavigation();
        return original.apply(this, args);
      };
    }
  }

  if (document.readyState === "loading") addEventListener("DOMContentLoaded", start);
  else start();
})();
