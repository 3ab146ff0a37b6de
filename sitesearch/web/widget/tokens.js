// A member's signed token: the `token` attribute, or one that is fetched from `token-url`.
const RENEW_SHARE = 0.8; // of a token's lifetime
const GUEST_MS = 30000; // a visitor who gets no token is asked about again after this long

class TokenSource {
  #url;
  #token = Promise.resolve("");
  #renewAt = 0;
  #refused;

  constructor(options) {
    this.options = options;
  }

  // Resolves to "" for a visitor who has no token, and who then finds the public pages.
  async current() {
    const [given, url] = ["token", "token-url"].map((name) => this.options.get(name));
    if (given && given !== this.#refused) return given;
    if (!url) return "";
    if (url !== this.#url || Date.now() >= this.#renewAt) {
      [this.#url, this.#renewAt] = [url, Infinity];
      this.#token = this.#fetch(url);
    }
    return this.#token;
  }

  // The service has refused this token, perhaps because the signing secret was replaced.
  async discard(token, cause) {
    warnOwner(cause);
    if (token === this.options.get("token")) this.#refused = token;
    else if (token === (await this.#token)) this.#renewAt = 0;
  }

  async #fetch(url) {
    let token = "";
    try {
      const options = { credentials: "include", cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MS) };
      const response = await fetch(url, options);
      // A guest gets 401, nothing, or a login page. A token stands alone, or in some JSON.
      const text = response.ok ? await response.text() : "";
      token = text.match(/^\s*"?(ey[\w.-]+)"?\s*$|"token"\s*:\s*"([\w.-]+)"/)?.slice(1).find(Boolean) ?? "";
    } catch (error) {
      warnOwner(`no token came from ${url}. ${error.message}`);
    }
    this.#renewAt = Date.now() + Math.max(lifetimeOf(token) * RENEW_SHARE, token ? 1000 : GUEST_MS);
    return token;
  }
}

function lifetimeOf(token) {
  try {
    const claims = JSON.parse(atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/")));
    return claims.exp * 1000 - Date.now() || 0;
  } catch {
    return 0;
  }
}
