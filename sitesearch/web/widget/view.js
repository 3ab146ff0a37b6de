// The area under the field. It shows one state at a time, and keeps the selection and the focus.
const WAITING_MS = 300; // an answer that comes sooner needs no sign of waiting

class View {
  node = element("div", { class: "view", part: "results", tabindex: -1 });
  status = element("div", { class: "unseen", role: "status" });
  #box;
  #requests = new AbortController();
  #shown = EMPTY_STATE;
  #seen = new Map(); // the lists of the current query, by their `listKey`
  #waitingTimer;
  #focusName; // of the control that had the focus when the list went out of date
  #steps = 0; // arrow keys that were pressed for a list that has not come yet

  constructor(box) {
    this.#box = box;
  }

  get selected() {
    return this.node.querySelector("[aria-selected=true]");
  }

  // The `total` and `partial` of this state's list, if the visitor has been shown it.
  seen(state) {
    return this.#seen.get(listKey(state));
  }

  // Abort the requests under way, so that a slow answer can never replace a newer one.
  cancel() {
    this.#requests.abort();
    this.#requests = new AbortController();
    this.#steps = 0;
  }

  // The list is for another search now. It stays until the next comes, but nothing in it can be chosen.
  expire() {
    this.cancel();
    this.#select(null);
    for (const part of this.node.querySelectorAll(".list, .cloud, .notice, .remark")) {
      if (part.contains(this.#focused)) {
        this.#focusName = this.#focused.dataset.name;
        this.node.focus({ preventScroll: true });
      }
      part.inert = true;
    }
    this.node.ariaBusy = "true";
    this.#waitingTimer ??= setTimeout(() => {
      this.#box.frame.showWaiting(true);
      this.status.textContent = this.#box.i18n.text("searching");
    }, WAITING_MS);
  }

  async show(state) {
    const box = this.#box;
    const steps = this.#steps;
    this.expire();
    this.#steps = steps;
    const { signal } = this.#requests;
    const view = !state.q.trim() ? topicsView : box.frame.dialog && state.typing ? suggestionsView : resultsView;
    await box.translated;
    const { content, status, answer } = await view(box, state, signal).catch((error) => {
      if (signal.aborted) return {};
      warnOwner(error.message);
      return failureNotice(box, state, error);
    });
    if (signal.aborted) return;
    if (state.q !== this.#shown.q) this.#seen.clear();
    if (answer) this.#seen.set(listKey(state), { total: answer.total, partial: answer.partial });
    this.#waitingTimer = clearTimeout(this.#waitingTimer);
    this.node.ariaBusy = null;
    this.status.textContent = status;
    this.#replaceContent(content, state);
    box.frame.showWaiting(false);
    box.frame.fitTo(view === resultsView, Boolean(this.node.querySelector("#options")));
    if (this.#steps && [box.frame.input, this.node].includes(this.#focused)) this.move(this.#steps);
    this.#steps = 0;
  }

  // Move through the suggestions or the results. The field stands before the first and after the last.
  move(steps) {
    if (this.node.ariaBusy) {
      this.#steps += steps;
      return;
    }
    const { input } = this.#box.frame;
    const options = [...this.node.querySelectorAll(".option")];
    const order = [input, ...options, ...this.node.querySelectorAll(".hit")];
    const position = Math.max(order.indexOf(this.selected ?? this.#focused), 0);
    const next = order.at((position + steps) % order.length);
    if (options.length) this.#select(next === input ? null : next);
    (options.length ? input : next).focus();
  }

  get #focused() {
    return this.#box.shadowRoot.activeElement;
  }

  #replaceContent(content, state) {
    const focused = this.#focused;
    const losesFocus = this.node.contains(focused);
    const focusName = focused?.dataset.name ?? this.#focusName;
    const unapplied = [...this.node.querySelectorAll(".range input")].filter(
      (input) => input.value !== input.defaultValue,
    );
    setChildren(this.node, content);
    const named = (name) => [...this.node.querySelectorAll("[data-name]")].find((node) => node.dataset.name === name);
    for (const { dataset, value } of unapplied) Object.assign(named(dataset.name) ?? {}, { value });
    // A visitor at the filters stays there. Any other new list is read from its top.
    const isAtFilters = losesFocus && named(focusName)?.closest(".side");
    if (!isAtFilters && !isSameSearch(state, this.#shown)) {
      this.node.scrollTop = 0;
      if (losesFocus && !this.#box.frame.dialog) this.#box.frame.input.scrollIntoView({ block: "nearest" });
    }
    if (losesFocus) (named(focusName) ?? this.node).focus({ preventScroll: true });
    if (isAtFilters && focused.type === "text") {
      named(focusName).setSelectionRange(focused.selectionStart, focused.selectionEnd);
    }
    [this.#shown, this.#focusName] = [state, undefined];
  }

  #select(option) {
    const { input } = this.#box.frame;
    for (const each of this.node.querySelectorAll(".option")) each.setAttribute("aria-selected", each === option);
    option?.scrollIntoView({ block: "nearest" });
    if (option) input.setAttribute("aria-activedescendant", option.id);
    else input.removeAttribute("aria-activedescendant");
  }
}
