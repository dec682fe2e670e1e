// Keeps a graph, the address and the text beside the graph at one layer, without the server.
const mounted = new WeakMap();

function mount(parent) {
  const frame = Object.assign(document.createElement("iframe"), { title: "Graph", className: "lg-graph" });
  frame.sandbox = "allow-scripts";
  const style = document.createElement("style"), listening = new AbortController();
  const graph = { frame, listening };
  const listen = (name, react) => addEventListener(name, react, { signal: listening.signal, capture: true });

  // The other graph of a comparison may have more layers than this one.
  const current = () => {
    const { layers, start } = graph.data, asked = new URLSearchParams(location.search).get("layer");
    return asked === "answer" ? layers.at(-1) : layers.findLast((layer) => layer <= parseInt(asked)) ?? start;
  };
  const move = (layer) => {
    const address = new URLSearchParams(location.search);
    address.set("layer", layer === graph.data.answer ? "answer" : layer);
    history.replaceState({ onlyInBrowser: true }, "", `?${address}`);
    dispatchEvent(new Event("layerchange"));
  };
  graph.show = () => {
    if (graph.data.start === null) return;
    const layer = current();
    if (!graph.moved) frame.contentWindow?.postMessage({ latentgraph: "show", layer }, "*");
    if (graph.data.leads) style.textContent = `.lg-reading[data-layer="${layer}"] { display: block }
      .lg-side a[data-layer~="${layer}"] { background: var(--wash) }`;
  };
  listen("message", ({ source, data }) => {
    if (source !== frame.contentWindow || data?.latentgraph !== "layer") return;
    graph.moved = true; // an echo would arrive late, and pull a moving slider back
    move(data.layer);
    graph.moved = false;
  });
  listen("keydown", ({ key, target, altKey, ctrlKey, metaKey, shiftKey }) => {
    const { layers, leads, start } = graph.data, step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const typing = target.matches("input[type=text], textarea") && target.value && target.ariaExpanded !== "false";
    if (!step || !leads || start === null || typing || altKey || ctrlKey || metaKey || shiftKey) return;
    move(layers[layers.indexOf(current()) + step] ?? current());
  });
  listen("layerchange", graph.show);
  listen("popstate", graph.show);
  frame.onload = graph.show;
  parent.append(style);
  return graph;
}

export default function ({ data, parentElement }) {
  if (!mounted.has(parentElement)) mounted.set(parentElement, mount(parentElement));
  const graph = mounted.get(parentElement), changed = graph.data?.page !== data.page;
  graph.data = data;
  graph.frame.style.height = `${data.height}px`;
  if (changed) {
    // A new srcdoc in a frame that is on the page would add a step to the browser's history.
    graph.frame.remove();
    graph.frame.srcdoc = data.page;
    parentElement.prepend(graph.frame);
  }
  graph.show();
  return () => {
    graph.listening.abort();
    mounted.delete(parentElement);
    parentElement.replaceChildren();
  };
}
