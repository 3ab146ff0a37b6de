// The service is wherever this script came from.
const SERVICE_URL = new URL(".", document.currentScript?.src || location.href).href;
const TIMEOUT_MS = 10000;
const MAX_QUERY = 1000;

// Calls the search API for one <site-search> element.
class ApiClient {
  #controller = new AbortController();
  #lastToken; // a click cannot wait for a new one, since the page is about to unload

  constructor(box) {
    this.box = box;
    this.tokens = new TokenSource(box);
  }

  // Abort the requests under way, so that a slow answer can never replace a newer one. Returns the
  // signal for the next requests.
  abortRequests() {
    this.#controller.abort();
    this.#controller = new AbortController();
    return this.#controller.signal;
  }

  // If a token is refused, a new one is tried, and then none.
  async get(route, parameters, signal, tokenTries = 2) {
    const { language, version, fixedFilters } = this.box;
    const token = (tokenTries && (await this.tokens.current())) || null;
    const filter = [...fixedFilters, ...(parameters.filter ?? [])];
    const url = this.#url(route, { ...parameters, filter, language, version, token });
    const response = await Promise.race([
      fetch(url, { signal, referrerPolicy: "no-referrer" }),
      new Promise((_, fail) => setTimeout(fail, TIMEOUT_MS, new Error("The service is silent."))),
    ]);
    const answer = await response.json();
    signal.throwIfAborted();
    if (token && response.status === 401) {
      await this.tokens.discard(token, answer.error);
      return this.get(route, parameters, signal, tokenTries - 1);
    }
    this.#lastToken = token;
    if (!response.ok) throw new Error(answer.error);
    return answer;
  }

  click(hit, q, suggested) {
    if (!this.box.analyticsEnabled) return;
    const options = { method: "POST", keepalive: true, referrerPolicy: "no-referrer" };
    fetch(this.#url("click", { id: hit.id, q, suggested, token: this.#lastToken }), options).catch(() => {});
  }

  #url(route, parameters) {
    const service = (this.box.getAttribute("service") ?? SERVICE_URL).replace(/\/*$/, "");
    const url = new URL(`${service}/api/v1/${route}`, location.href);
    for (const [name, values] of Object.entries({ key: this.box.getAttribute("key"), ...parameters })) {
      for (const value of [values ?? []].flat()) url.searchParams.append(name, value);
    }
    return url;
  }
}
