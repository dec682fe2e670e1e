// Links are real addresses. Following one tells Streamlit, which reruns the page in place.
const NEAR = 24; // pixels between the pointer and a point of the map

function follow(event) {
  const link = event.target.closest?.("a[href^='?']");
  if (!link || event.button || event.metaKey || event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  const [from, to] = [location.search, link.search].map((search) => new URLSearchParams(search));
  const same = (...names) => names.every((name) => from.get(name) === to.get(name));
  if (same("claim") && from.has("layer") && !to.has("layer")) to.set("layer", from.get("layer"));
  const onlyLayer = same("run", "claim", "hide_prior") && to.has("layer") && link.dataset.layer;
  history.pushState({ onlyInBrowser: Boolean(onlyLayer) }, "", `?${to}`);
  dispatchEvent(onlyLayer ? new Event("layerchange") : new PopStateEvent("popstate"));
  if (!("stay" in link.dataset && same("page"))) document.querySelector("[data-testid=stMain]").scrollTo({ top: 0 });
}

// Choosing a run makes Streamlit write the address anew, so it must first learn the slider's layer.
function tellLayer({ target }) {
  if (!history.state?.onlyInBrowser || !target.closest(".st-key-run, .st-key-other")) return;
  history.replaceState({}, "");
  dispatchEvent(new PopStateEvent("popstate"));
}

// The map has one link, which moves to the point nearest the pointer.
function point(event) {
  const map = event.target.closest?.("[data-points]");
  if (!map) return;
  const box = map.getBoundingClientRect(), link = map.querySelector("a");
  let nearest, least = NEAR;
  for (const point of (map.points ??= JSON.parse(map.dataset.points))) {
    const distance = Math.hypot(box.x + point[0] * box.width - event.x, box.y + point[1] * box.height - event.y);
    if (distance < least) [nearest, least] = [point, distance];
  }
  link.hidden = !nearest;
  if (!nearest) return;
  const [x, y, address, text] = nearest;
  link.setAttribute("href", address);
  link.firstElementChild.textContent = text;
  Object.assign(link.style, { left: `${100 * x}%`, top: `${100 * y}%` });
}

export default function ({ data: drawnTheme, setTriggerValue }) {
  // Streamlit does not rerun when the theme changes, and figures are drawn for one theme.
  const app = document.querySelector(".stApp");
  const redraw = () => {
    const theme = getComputedStyle(app).colorScheme;
    if (theme !== drawnTheme) setTriggerValue("theme", (drawnTheme = theme));
  };
  const themes = new MutationObserver(redraw);
  themes.observe(app, { attributeFilter: ["class"] });
  redraw();
  document.onclick = follow;
  document.addEventListener("focusin", tellLayer);
  document.onpointermove = document.onpointerdown = point;
  return () => themes.disconnect();
}
