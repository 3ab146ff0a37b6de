// The elements that the suggestions and the full results both use.
function hitLink(box, hit, q, suggested, attributes, ...children) {
  const { url } = hit.section ?? hit;
  const onSelect = (event) => {
    if (event.button > 1) return;
    box.client.click(hit, q, suggested);
    const detail = { hit, query: q };
    const options = { detail, bubbles: true, cancelable: true };
    if (!box.dispatchEvent(new CustomEvent("sitesearch:select", options))) event.preventDefault();
    // A link into the current page loads nothing, so an open dialog would go on covering the page.
    if (!(event.button || event.ctrlKey || event.metaKey || event.shiftKey)) box.hideDialog();
  };
  const href = /^https?:/i.test(url) && url;
  return element("a", { href, onclick: onSelect, onauxclick: onSelect, ...attributes }, ...children);
}

function hitTitle(hit) {
  return element(
    "span",
    { class: "title", dir: "auto" },
    hit.title ? highlightedNodes(hit.highlighted_title) : decodeSafely(hit.url),
    hit.section && element("span", { class: "section" }, ` › ${hit.section.title}`),
  );
}

function hitSnippet(hit) {
  return hit.snippet && element("span", { class: "snippet", dir: "auto" }, highlightedNodes(hit.snippet));
}

// The notes that say that the spelling was corrected, or that no page has every word.
function queryNotes(i18n, answer) {
  const notes = [
    answer.corrected && answer.total && i18n.text("corrected", { query: answer.corrected }),
    answer.partial && i18n.text("partial"),
  ];
  return notes.filter(Boolean).map((text) => element("p", { class: "remark" }, text));
}

function notice(heading, ...more) {
  return element("div", { class: "notice" }, icon("search"), element("strong", {}, heading), more);
}

function noResultsNotice(i18n, query) {
  return notice(i18n.text("noResults", { query }), element("span", {}, i18n.text("noResultsHint")));
}

function cloudGroup(heading, terms, choose) {
  const weights = terms.map((term) => term.weight);
  const [least, most] = [Math.min(...weights), Math.max(...weights)];
  const buttons = [...terms]
    .sort((a, b) => a.text.localeCompare(b.text))
    .map(({ text, weight }) => {
      const phrase = text.includes(" ") ? `"${text}"` : text;
      const term = button({ class: "term", onclick: () => choose(phrase) }, text);
      term.style.setProperty("--weight", (weight - least) / (most - least || 1));
      return term;
    });
  return terms.length > 0 && labelledGroup("cloud", heading, buttons);
}

function labelledGroup(kind, heading, children) {
  return element(
    "div",
    { class: kind, role: "group", "aria-label": heading },
    element("div", { class: "heading", "aria-hidden": "true" }, heading),
    element("div", { class: "members" }, children),
  );
}
