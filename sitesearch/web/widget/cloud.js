// The word cloud: the site's topics while the field is empty, and terms that narrow a list.
const TOPICS = 24;
const NARROWING_TERMS = 14;
const TYPING_PAUSE_MS = 250;

async function topicsView(box, _, signal) {
  const { terms } = box.options.has("no-cloud") ? { terms: [] } : await box.client.get("cloud", { limit: TOPICS }, signal);
  return { content: cloudGroup(box.i18n.text("topics"), terms, (term) => box.search(term)), status: "" };
}

// Returns the place that the cloud will fill. It is fetched after the results, which it must not
// delay, and only once the typing pauses. The results do without it if that fails.
function narrowingCloud(box, state, answer, signal) {
  if (box.options.has("no-cloud") || answer.total < 2 || answer.partial) return null;
  const place = element("div", { class: "narrowing" });
  const q = answer.corrected ?? state.q;
  // An unfinished word matches longer ones only while it is the last.
  const withTerm = (term) => (answer.prefix ? `${term} ${q.trim()}` : `${q.trim()} ${term}`);
  const narrow = (term) => box.refine({ q: withTerm(term), prefix: state.prefix });
  const parameters = { q, prefix: state.prefix, filter: apiFilters(box, state.filters), limit: NARROWING_TERMS };
  pause(state.typing ? TYPING_PAUSE_MS : 0)
    .then(() => box.client.get("cloud", parameters, signal))
    .then(({ terms }) => setChildren(place, cloudGroup(box.i18n.text("narrow"), terms, narrow)))
    .catch(() => {});
  return place;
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
