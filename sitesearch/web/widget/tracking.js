// Decides which requests count in the owner's analytics. A query counts once, however its results
// are then filtered, sorted, paged or loaded again.
class Tracker {
  #options;
  #client;
  #counted;
  #linked;

  constructor(options, client) {
    this.#options = options;
    this.#client = client;
  }

  // The API's `track` parameter for this query.
  trackFor(q) {
    if (this.#options.has("no-analytics") || q.trim() === this.#counted) return false;
    return q.trim() === this.#linked ? "once" : true;
  }

  markCounted(q) {
    this.#counted = q.trim();
  }

  // The page was loaded with this query in its address. That is a new search if a form or a link
  // led here, but not in a second tab. Only the service can tell those apart.
  markLoaded(q) {
    const [navigation] = performance.getEntriesByType("navigation");
    const isRepeat = navigation?.name === location.href && /reload|back/.test(navigation.type);
    if (isRepeat) this.markCounted(q);
    else this.#linked = q.trim();
  }

  click(hit, q, suggested) {
    if (this.#options.has("no-analytics")) return;
    this.#client.click(hit, q, suggested);
    this.markCounted(q);
  }
}
