// Runs before the page's own scripts. Tells the crawl what the page waits for, and what it holds.
(() => {
  // Longer timers hide notices and end sessions. Slower intervals poll.
  const LONGEST_TIMEOUT = 3500;
  const LONGEST_INTERVAL = 1000;
  const VOID = new Set("area base br col embed hr img input link meta source track wbr".split(" "));
  const UNSEEN = new Set(["noscript", "style", "template", "site-search"]);
  const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

  const timers = new Map();
  const fired = new Set(); // since the text last changed: a timer that comes again only polls
  const lengths = new Set();
  let firings = 0;

  for (const [name, longest] of [
    ["setTimeout", LONGEST_TIMEOUT],
    ["setInterval", LONGEST_INTERVAL],
  ]) {
    const set = window[name].bind(window);
    window[name] = (callback, delay, ...rest) => {
      const wait = Math.max(Number(delay) || 0, 0);
      const key = `${Math.round(Math.log2(wait + 1))} ${String(callback).slice(0, 200)}`;
      const run = (...given) => {
        if (name === "setTimeout") timers.delete(id);
        if (wait <= longest && !fired.has(key)) firings++;
        fired.add(key);
        return typeof callback === "function" ? callback.apply(window, given) : (0, eval)(callback);
      };
      const id = set(run, delay, ...rest);
      timers.set(id, { key, wait, soon: wait <= longest });
      return id;
    };
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    const clear = window[name].bind(window);
    window[name] = (id) => {
      timers.delete(id);
      clear(id);
    };
  }
  window.open = () => null;
  // The crawl would take a click on <a download> for a redirect.
  window.navigation?.addEventListener("navigate", (event) => {
    if (event.downloadRequest !== null) event.preventDefault();
  });

  // As a reader sees them: a shadow root in place of its host's children, and slots filled.
  function childrenOf(element) {
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    return assigned.length ? assigned : (element.shadowRoot ?? element).childNodes;
  }

  // Without digits, so that a clock is no change.
  function lengthOf(node) {
    if (node.nodeType === 3) return node.data.replace(/[\s\d]+/g, "").length;
    if (UNSEEN.has(node.localName) || node.localName === "script") return 0;
    let length = 0;
    for (const child of childrenOf(node)) length += lengthOf(child);
    return length;
  }

  const escape = (text) => text.replace(/[&<>"]/g, (character) => ENTITIES[character]);

  function markupOf(node) {
    if (node.nodeType === 3) return escape(node.data);
    if (node.nodeType === 8) return `<!--${node.data.replaceAll(">", "&gt;")}-->`;
    const tag = node.localName;
    if (node.nodeType !== 1 || UNSEEN.has(tag) || tag === "base") return "";
    let markup = `<${tag}`;
    // A form's field named "attributes" would hide that property.
    for (const { name, value } of Reflect.get(Element.prototype, "attributes", node)) {
      markup += ` ${name}="${escape(value)}"`;
    }
    markup += ">";
    if (VOID.has(tag)) return markup;
    // A router may have changed the address, against which the links resolve.
    if (tag === "head") markup += `<base href="${escape(document.baseURI)}">`;
    if (tag === "script") markup += node.textContent.replace(/<(?=\/script|!--)/gi, "\\u003c");
    else for (const child of childrenOf(node)) markup += markupOf(child);
    return `${markup}</${tag}>`;
  }

  const watch = {
    probe(secondsLeft) {
      const known = lengths.size;
      lengths.add(lengthOf(document));
      const changed = lengths.size > known;
      if (changed) fired.clear();
      const pending = [...timers.values()];
      const expects = firings > 0 || pending.some(({ key, soon }) => soon && !fired.has(key));
      firings = 0;
      return {
        changed,
        location: location.href,
        busy: expects || document.readyState !== "complete",
        alive: pending.some(({ wait }) => wait < secondsLeft * 1000),
      };
    },
    // Null when it is longer than the limit.
    markup(limit) {
      const isPage = location.protocol.startsWith("http") && document.documentElement;
      const markup = isPage ? `<!doctype html>${markupOf(document.documentElement)}` : "";
      return markup.length > limit ? null : markup.toWellFormed();
    },
  };
  Object.defineProperty(window, "__sitesearch", { value: Object.freeze(watch) });
})();
