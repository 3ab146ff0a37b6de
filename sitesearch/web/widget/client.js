// The service is wherever this script came from.
const SERVICE_URL = new URL(".", document.currentScript?.src || location.href).href;
const TIMEOUT_MS = 10000;
const MAX_QUERY = 1000;

// Calls the search API for one <site-search> element.
class ApiClient {
  #options;
  #tokens;
  #lastToken; // a click cannot wait for a new one, since the page is about to unload

  constructor(options) {
    this.#options = options;
    this.#tokens = new TokenSource(options);
  }

  // If a token is refused, a new one is tried, and then none. An error of the API has its `status`.
  async get(route, parameters, signal, tokenTries = 2) {
    const { language, version, fixedFilters } = this.#options;
    const token = (tokenTries && (await this.#tokens.current())) || null;
    const page = { language, version, path: location.pathname };
    const url = this.#url(route, { ...parameters, ...page, scope: fixedFilters, key: this.#key, token });
    const { ok, status, answer } = await fetchJson(url, signal);
    signal.throwIfAborted();
    if (token && status === 401) {
      await this.#tokens.discard(token, answer.error);
      return this.get(route, parameters, signal, tokenTries - 1);
    }
    this.#lastToken = token;
    if (!ok) throw Object.assign(new Error(answer.error), { status });
    return answer;
  }

  // Resolves to nothing on a failure, after which the box speaks English.
  async translation(language, signal) {
    const response = await fetchJson(this.#url("strings", { language }), signal).catch(() => null);
    return response?.ok ? response.answer : undefined;
  }

  click(hit, q, suggested) {
    const url = this.#url("click", { id: hit.id, q, suggested, key: this.#key, token: this.#lastToken });
    fetch(url, { method: "POST", keepalive: true, referrerPolicy: "no-referrer" }).catch(() => {});
  }

  get #key() {
    return this.#options.get("key");
  }

  #url(route, parameters) {
    const service = (this.#options.get("service") ?? SERVICE_URL).replace(/\/*$/, "");
    const url = new URL(`${service}/api/v1/${route}`, location.href);
    for (const [name, values] of Object.entries(parameters)) {
      for (const value of [values].flat()) if ((value ?? "") !== "") url.searchParams.append(name, value);
    }
    return url;
  }
}

// The time limit covers the body too, since an answer can stall after its headers.
async function fetchJson(url, signal) {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(new Error("The service is silent.")), TIMEOUT_MS);
  try {
    const options = { signal: AbortSignal.any([signal, timeout.signal]), referrerPolicy: "no-referrer" };
    const response = await fetch(url, options);
    return { ok: response.ok, status: response.status, answer: await response.json() };
  } finally {
    clearTimeout(timer);
  }
}

function pause(milliseconds) {
  return new Promise((resume) => setTimeout(resume, milliseconds));
}
