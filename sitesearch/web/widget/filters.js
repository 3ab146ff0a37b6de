// The controls that filter the results. A filter is "field:value", or "field:low..high" for a range.
const FACET_VALUES = 12;
const ONE_NUMBER = "\\P{Nd}*\\p{Nd}[\\p{Nd}\\s.,'’٫٬]*\\P{Nd}*"; // with any sign or unit around it

function fieldOf(filter) {
  return filter.split(":")[0];
}

function filterValue(filter) {
  return filter.slice(fieldOf(filter).length + 1);
}

function isRange(box, filter) {
  return box.options.ranges.includes(fieldOf(filter));
}

// A facet's value is quoted, because one such as "1..5" would be read as a range.
function apiFilters(box, filters) {
  return filters.map((filter) => (isRange(box, filter) ? filter : `${fieldOf(filter)}:"${filterValue(filter)}"`));
}

// This starts from the box's newest state, not from the one that a control was drawn for, so a
// choice is kept when the next is made before the answer comes.
function changeFilters(box, isRemoved, added) {
  box.refine({ filters: [...box.state.filters.filter((filter) => !isRemoved(filter)), added || []].flat() });
}

function facetGroup(box, state, field, counts) {
  const chosen = state.filters.filter((filter) => fieldOf(filter) === field).map(filterValue);
  const commonest = Object.keys(counts).sort((a, b) => counts[b] - counts[a]).slice(0, FACET_VALUES);
  const values = new Set([...commonest, ...chosen]);
  if (values.size < 2 && !chosen.length) return null;
  const choices = [...values].map((value) => {
    const filter = `${field}:${value}`;
    const onchange = ({ target }) => changeFilters(box, (each) => each === filter, target.checked && filter);
    return element(
      "label",
      {},
      element("input", { type: "checkbox", checked: chosen.includes(value), onchange, "data-name": filter }),
      element("span", { class: "value" }, box.i18n.value(field, value)),
      element("span", { class: "amount" }, box.i18n.number(Object.hasOwn(counts, value) ? counts[value] : 0)),
    );
  });
  return labelledGroup("facet", box.i18n.facet(field), choices);
}

// `stats` are the field's type and its least and greatest value among the matches, if any has one.
function rangeGroup(box, state, field, stats, unit) {
  const { i18n } = box;
  const chosen = state.filters.find((filter) => fieldOf(filter) === field);
  if (!chosen && !(stats?.min < stats?.max)) return null;
  const bounds = chosen ? filterValue(chosen).split("..") : [];
  const isDate = stats ? stats.type === "date" : bounds.some(isIsoDate);
  const extremes = [stats?.min, stats?.max];
  const format = (number) => (field === "price" ? i18n.price(number) : i18n.plainNumber(number));
  const inputs = ["from", "to"].map((end, at) => {
    // A date field has no placeholder, so it starts at the extreme, where its calendar then opens.
    const attributes = isDate
      ? { type: "date", value: bounds[at] || extremes[at], max: "9999-12-31", class: !bounds[at] && "unset" }
      : {
          value: bounds[at] && i18n.plainNumber(Number(bounds[at])),
          placeholder: stats && format(extremes[at]),
          pattern: ONE_NUMBER,
          inputmode: stats?.min < 0 ? "text" : "decimal", // a phone's decimal keys have no minus
          autocomplete: "off",
        };
    const oninput = ({ target }) => target.classList.remove("unset");
    return element("input", { ...attributes, oninput, "data-name": `${field} ${end}` });
  });
  const onsubmit = (event) => {
    event.preventDefault();
    const chosenDate = ({ value, classList }, at) => (value === extremes[at] && classList.contains("unset") ? "" : value);
    const ends = inputs.map((input, at) => (isDate ? chosenDate(input, at) : i18n.readNumber(input.value)));
    const [low, high] = ends.map(isDate ? Date.parse : Number);
    if (ends.every(Boolean) && low > high) ends.reverse();
    inputs.forEach((input) => (input.defaultValue = input.value));
    changeFilters(box, (filter) => fieldOf(filter) === field, ends.some(Boolean) && `${field}:${ends.join("..")}`);
  };
  const labels = ["from", "to"].map((end, at) => element("label", {}, element("span", {}, i18n.text(end)), inputs[at]));
  const apply = element("button", { class: "control", "data-name": `${field} apply` }, i18n.text("apply"));
  const form = element("form", { class: isDate ? "dates" : "numbers", onsubmit }, labels, apply);
  return labelledGroup("range", i18n.facet(field) + (unit ? ` (${unit})` : ""), form);
}

// The filters in force. They stay in sight where a narrow box folds the controls away.
function filterChips(box, { filters }) {
  const { i18n } = box;
  const chips = filters.map((filter) => {
    const name = isRange(box, filter) ? rangeLabel(i18n, filter) : i18n.value(fieldOf(filter), filterValue(filter));
    const onclick = () => changeFilters(box, (each) => each === filter);
    const attributes = { class: "chip", "aria-label": i18n.text("removeFilter", { name }), onclick };
    return button(attributes, element("span", {}, name), icon("cross"));
  });
  const clear = button({ class: "reset", onclick: () => box.refine({ filters: [] }) }, i18n.text("clearFilters"));
  return chips.length > 0 && element("div", { class: "chips" }, chips, chips.length > 1 && clear);
}

function rangeLabel(i18n, filter) {
  const format = (bound) => (isIsoDate(bound) ? i18n.date(bound) : bound && !isNaN(bound) ? i18n.number(+bound) : bound);
  const [low, high] = filterValue(filter).split("..").map(format);
  const span = high === undefined ? low : low && high ? `${low} – ${high}` : low ? `≥ ${low}` : `≤ ${high}`;
  return `${i18n.facet(fieldOf(filter))}: ${span}`;
}

// Shows and hides the controls in a narrow box. The view keeps that choice from one list to the next.
function filterToggle({ i18n, view }) {
  const onclick = () => toggle.setAttribute("aria-expanded", view.node.classList.toggle("filtering"));
  const expanded = String(view.node.classList.contains("filtering"));
  const attributes = { class: "control toggle", "aria-expanded": expanded, "data-name": "filters", onclick };
  const toggle = button(attributes, icon("filter"), i18n.text("filters"));
  return toggle;
}
