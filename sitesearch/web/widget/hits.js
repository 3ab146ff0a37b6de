// What suggestions and full results have in common.
function hitLink(box, hit, q, suggested, attributes, ...children) {
  const { url } = hit.section ?? hit;
  const report = (event) => {
    if (event.button > 1) return;
    box.client.click(hit, q, suggested);
    const detail = { hit, query: q };
    const options = { detail, bubbles: true, cancelable: true };
    if (!box.dispatchEvent(new CustomEvent("sitesearch:select", options))) event.preventDefault();
    // A link into this very page loads nothing, so the dialog would go on hiding it.
    if (!(event.button || event.ctrlKey || event.metaKey || event.shiftKey)) box.leave();
  };
  const href = /^https?:/i.test(url) && url;
  return element("a", { href, onclick: report, onauxclick: report, ...attributes }, ...children);
}

function hitTitle(hit) {
  return element(
    "span",
    { class: "title", dir: "auto" },
    hit.title ? marked(hit.highlighted_title) : decoded(hit.url),
    hit.section && element("span", { class: "section" }, ` › ${hit.section.title}`),
  );
}

function hitSnippet(hit) {
  return hit.snippet && element("span", { class: "snippet", dir: "auto" }, marked(hit.snippet));
}

function remark(words, answer) {
  const said = [
    answer.corrected && answer.total && words.say("corrected", { query: answer.corrected }),
    answer.partial && words.say("partial"),
  ];
  return said.filter(Boolean).map((text) => element("p", { class: "remark" }, text));
}

function notice(heading, ...more) {
  return element("div", { class: "notice" }, icon("search"), element("strong", {}, heading), more);
}

function nothingFound(words, query) {
  return notice(words.say("noResults", { query }), element("span", {}, words.say("noResultsHint")));
}

function cloud(heading, terms, choose) {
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
  return terms.length > 0 && group("cloud", heading, buttons);
}

function group(kind, heading, children) {
  return element(
    "div",
    { class: kind, role: "group", "aria-label": heading },
    element("div", { class: "heading", "aria-hidden": "true" }, heading),
    element("div", { class: "members" }, children),
  );
}
