// Nothing here parses HTML: a page's text stays text, and Trusted Types have nothing to refuse.
function element(name, attributes = {}, ...children) {
  const node = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(key, value === true ? "" : value);
  }
  return setChildren(node, ...children);
}

function setChildren(node, ...children) {
  node.replaceChildren(...children.flat(2).filter(Boolean));
  return node;
}

function button(attributes, ...children) {
  return element("button", { type: "button", ...attributes }, ...children);
}

// The element and those around it, from the inside out, also past the edge of a shadow tree.
function ancestorsOf(node) {
  return node ? [node, ...ancestorsOf(node.parentElement ?? node.getRootNode().host)] : [];
}

function isRendered(node) {
  return node.getClientRects().length > 0;
}

function labelledGroup(kind, heading, children) {
  return element(
    "div",
    { class: kind, role: "group", "aria-label": heading },
    element("div", { class: "heading", "aria-hidden": "true" }, heading),
    element("div", { class: "members" }, children),
  );
}

const ICONS = {
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zm9 16-4-4",
  page: "M14 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V8zm0 0v5h5M9 13h6m-6 4h4",
  section: "M5 9h15M4 15h15M11 4 8 20m8-16-3 16",
  cross: "m7 7 10 10M17 7 7 17",
  arrow: "M5 12h14m-6-6 6 6-6 6",
  previous: "m14.5 6-6 6 6 6",
  next: "m9.5 6 6 6-6 6",
  down: "m7 10 5 5 5-5",
  filter: "M4 7h16M7 12h10m-7 5h4",
  warning: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zm0 5v5m0 3v.1",
};

function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.setAttribute("class", `icon-${name}`);
  path.setAttribute("d", ICONS[name]);
  return setChildren(svg, path);
}

const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', "#x27": "'" };

// The API's snippets are escaped HTML whose only markup is <mark>.
function highlightedNodes(snippet) {
  return snippet.split(/<\/?mark>/).map((piece, number) => {
    const text = piece.replace(/&(amp|lt|gt|quot|#x27);/g, (_, name) => ENTITIES[name]);
    return number % 2 ? element("mark", {}, text) : text;
  });
}
