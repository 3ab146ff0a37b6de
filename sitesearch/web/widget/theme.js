const SYSTEM_IS_DARK = matchMedia("(prefers-color-scheme: dark)");

// By default the box follows its page, not the system: a site with no dark theme gets no dark box.
function shouldUseDark(theme, surroundings) {
  if (theme === "system") return SYSTEM_IS_DARK.matches;
  return theme ? theme === "dark" : hasLightText(surroundings);
}

function hasLightText(node) {
  const { color } = getComputedStyle(node);
  let channels = color.startsWith("rgb") && color.match(/[\d.]+/g);
  if (!channels) {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    canvas.fillStyle = color;
    canvas.fillRect(0, 0, 1, 1);
    channels = canvas.getImageData(0, 0, 1, 1).data;
  }
  return 0.3 * channels[0] + 0.59 * channels[1] + 0.11 * channels[2] > 140;
}

function watchTheme(changed, signal) {
  const observer = new MutationObserver(changed);
  for (const node of [document.documentElement, document.body]) {
    observer.observe(node, { attributes: true });
    // A page may fade from one theme into the other.
    node.addEventListener("transitionend", (event) => event.target === node && changed(), { signal });
  }
  signal.addEventListener("abort", () => observer.disconnect());
  SYSTEM_IS_DARK.addEventListener("change", changed, { signal });
  addEventListener("load", changed, { signal });
  changed();
}
