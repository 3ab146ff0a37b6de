// The service is wherever this script came from.
const SERVICE = new URL(".", document.currentScript?.src || location.href).href;
const PATIENCE = 10000;
const MAX_QUERY = 1000;

class Client {
  #latest = new AbortController();

  constructor(box) {
    this.box = box;
  }

  // Abandon what is under way, so that a slow answer can never replace a newer one.
  restart() {
    this.#latest.abort();
    this.#latest = new AbortController();
    return this.#latest.signal;
  }

  async get(route, { filter = [], ...parameters }, signal) {
    const url = this.#url(route, { ...parameters, filter: [...this.box.scope, ...filter] });
    const response = await Promise.race([
      fetch(url, { signal, referrerPolicy: "no-referrer" }),
      new Promise((_, fail) => setTimeout(fail, PATIENCE, new Error("The service is silent."))),
    ]);
    const answer = await response.json();
    signal.throwIfAborted();
    if (!response.ok) throw new Error(answer.error);
    return answer;
  }

  click(hit, q, suggested) {
    if (!this.box.tracks) return;
    const options = { method: "POST", keepalive: true, referrerPolicy: "no-referrer" };
    fetch(this.#url("click", { id: hit.id, q, suggested }), options).catch(() => {});
  }

  #url(route, parameters) {
    const service = (this.box.getAttribute("service") ?? SERVICE).replace(/\/*$/, "");
    const url = new URL(`${service}/api/v1/${route}`, location.href);
    for (const [name, values] of Object.entries({ key: this.box.getAttribute("key"), ...parameters })) {
      for (const value of [values ?? []].flat()) url.searchParams.append(name, value);
    }
    return url;
  }
}
