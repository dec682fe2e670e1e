// Model text reaches the page only as canvas labels, tooltips (innerText) and textContent.
const element = (id) => document.getElementById(id);
const dark = matchMedia("(prefers-color-scheme: dark)");
const looks = () => page.looks[page.theme === "auto" ? (dark.matches ? "dark" : "light") : page.theme];
const PIXELS = 2.2; // for each point of a printed line
const ROOM = { x: 90, y: 85 }; // around a node's centre, for its box, a loop and that loop's label
const LEGIBLE = 0.72; // the least scale at which labels read well
const shown = { nodes: new vis.DataSet(), edges: new vis.DataSet() };
const network = new vis.Network(element("graph"), shown, {
  physics: false,
  layout: { improvedLayout: false },
  interaction: { tooltipDelay: 150, zoomSpeed: 0.5 },
  nodes: { margin: 8, widthConstraint: { maximum: 140 }, chosen: false },
  edges: { chosen: false },
});
let current = page.start;
let labels = null; // placed at the next drawing, once the nodes have their sizes
let steered = false; // the reader has moved the camera

function drawnNode([id, state, subject]) {
  const node = nodes[id], look = looks().nodes[state][+subject];
  return {
    ...node,
    color: { background: look.fill, border: look.pen?.colour ?? look.fill },
    borderWidth: PIXELS * (look.pen?.width ?? 0.5),
    shapeProperties: { borderRadius: node.property ? 14 : 3, borderDashes: look.pen?.dotted ? [3, 3] : false },
    font: { color: look.text, size: 16, face: FACE, strokeWidth: node.named ? 0.7 : 0, strokeColor: look.text },
  };
}

// A fact about a node and itself loops where the node's other lines leave the widest gap.
function loopAngle(id, frame) {
  const lines = frame.edges.map(([n]) => edges[n]).filter((edge) => (edge.from === id) !== (edge.to === id));
  const others = lines.map((edge) => nodes[edge.from + edge.to - id]);
  const angles = others.map((other) => Math.atan2(nodes[id].y - other.y, other.x - nodes[id].x));
  const crowding = (angle) => Math.max(0, ...angles.map((other) => Math.cos(angle - other)));
  const choices = [2, 6, 1, 3, 5, 7].map((eighth) => (eighth * Math.PI) / 4);
  return choices.reduce((best, angle) => (crowding(angle) < crowding(best) - 0.05 ? angle : best));
}

// Parallel facts that look alike share a line, which carries all their relations.
function lines(frame) {
  const alike = {};
  for (const [id, state, confidence] of frame.edges) {
    const edge = edges[id], relations = `${edge.relations} ${confidence}`.trimEnd();
    (alike[[edge.from, edge.to, edge.negated, state]] ??= []).push({ ...edge, state, relations });
  }
  const all = (facts, part, gap) => [...new Set(facts.map((fact) => fact[part]))].join(gap);
  return Object.values(alike).map((facts) => ({
    ...facts[0],
    relations: all(facts, "relations", ";\n"),
    title: all(facts, "title", "\n\n"),
  }));
}

// Lines between the same two nodes bow apart, whichever way they point. Loops take turns at two sides.
function drawnEdges(frame) {
  const pair = (edge) => [edge.from, edge.to].sort().join();
  const drawn = lines(frame), bundles = {};
  for (const edge of drawn) (bundles[pair(edge)] ??= []).push(edge);
  return drawn.map((edge) => {
    const state = edge.state, bundle = bundles[pair(edge)], place = bundle.indexOf(edge);
    const bow = (place - (bundle.length - 1) / 2) * (edge.from < edge.to ? 1 : -1);
    const pen = looks().edges[state][+edge.negated];
    const text = state === "prior" ? looks().page.muted : looks().page.ink;
    const ink = state === "lost" || (edge.negated && state !== "prior") ? pen.colour : text;
    const type = bow > 0 ? "curvedCW" : "curvedCCW";
    return {
      ...edge,
      ink,
      color: { color: pen.colour, inherit: false },
      width: PIXELS * pen.width,
      dashes: pen.dotted ? [3, 4] : false,
      arrows: { to: { enabled: true, scaleFactor: 0.6 }, from: { enabled: edge.negated, type: "bar", scaleFactor: 0.6 } },
      smooth: { enabled: bow !== 0, type, roundness: Math.abs(bow) * Math.min(0.5, 1.8 / bundle.length) },
      selfReference: { size: 26 + 36 * (place >> 1), angle: loopAngle(edge.from, frame) + Math.PI * (place % 2) },
    };
  });
}

function summary(frame) {
  const parts = ["new", "kept", "lost"].filter((s) => frame.counts[s]).map((s) => `${frame.counts[s]} ${s}`);
  if (frame.counts.plain) parts.push(`${frame.counts.plain} fact${frame.counts.plain > 1 ? "s" : ""}`);
  if (frame.counts.prior) parts.push(`${frame.counts.prior} prior`);
  if (frame.label !== null) parts.unshift(`says ${frame.label}`);
  if (frame.cut) parts.push("cut off");
  return parts.join(" · ");
}

function note(frame) {
  if (frame.edges.length) return "";
  if (frame.readable) return "None of the chosen facts.";
  return page.threshold ? "No fact at this threshold." : `No fact. The model wrote:\n\n${frame.text}`;
}

function show(index) {
  const frame = page.frames[(current = index)];
  shown.edges.clear();
  shown.nodes.clear();
  shown.nodes.add(frame.nodes.map(drawnNode));
  shown.edges.add(drawnEdges(frame));
  labels = null;
  element("slider").value = index;
  element("slider").setAttribute("aria-valuetext", frame.title);
  element("place").textContent = frame.title;
  element("summary").textContent = summary(frame);
  element("note").textContent = note(frame);
  element("note").hidden = !note(frame);
  element("text").textContent = frame.text;
  element("written").hidden = frame.layer === null;
  follow(false);
}

function restyle() {
  for (const [name, colour] of Object.entries(looks().page)) document.body.style.setProperty(`--${name}`, colour);
  document.documentElement.style.colorScheme = looks() === page.looks.dark ? "dark" : "light";
  for (const entry of document.querySelectorAll("[data-state]")) {
    const state = entry.dataset.state, negated = state === "negated";
    const pen = looks().edges[negated ? "kept" : state][+negated];
    const line = { stroke: pen.colour, strokeWidth: PIXELS * pen.width, strokeDasharray: pen.dotted ? "3 4" : "" };
    Object.assign(entry.querySelector("line").style, line);
    entry.hidden = negated ? !edges.some((edge) => edge.negated) : !page.frames.some((f) => f.counts[state]);
  }
  show(current);
}

function camera(some, largest) {
  const { clientWidth: width, clientHeight: height } = element("graph");
  const range = (axis) => [Math.min(...some.map((n) => n[axis])), Math.max(...some.map((n) => n[axis]))];
  const [[left, right], [top, bottom]] = [range("x"), range("y")];
  const scale = Math.min(largest, width / (right - left + 2 * ROOM.x), height / (bottom - top + 2 * ROOM.y));
  return { position: { x: (left + right) / 2, y: (top + bottom) / 2 }, scale };
}

function inSight(node) {
  const { clientWidth: width, clientHeight: height } = element("graph");
  const { x, y } = network.canvasToDOM(node), scale = 0.99 * network.getScale();
  return Math.min(x, width - x) >= scale * ROOM.x && Math.min(y, height - y) >= scale * ROOM.y;
}

// One camera for all layers keeps a node still on the screen. Where that would make the text too
// small, the camera moves, but only for a layer that is not in sight or could be larger.
function follow(always) {
  if (steered || !nodes.length || !element("graph").clientWidth || !element("graph").clientHeight) return;
  const whole = camera(nodes, 1.1), present = page.frames[current].nodes.map(([id]) => nodes[id]);
  if (whole.scale >= LEGIBLE || !present.length) return always && network.moveTo(whole);
  const close = camera(present, 0.9);
  const small = network.getScale() < 0.9 * Math.min(LEGIBLE, close.scale);
  if (always || small || !present.every(inSight)) network.moveTo(close);
}

function fit() {
  steered = false;
  follow(true);
}

element("slider").addEventListener("input", (event) => {
  show(+event.target.value);
  parent.postMessage({ latentgraph: "layer", layer: page.frames[current].layer }, "*");
});
addEventListener("keydown", ({ key, target }) => {
  const slider = element("slider"), step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (!step || target === slider || slider.hidden) return;
  slider.stepUp(step);
  slider.dispatchEvent(new Event("input"));
});
addEventListener("message", ({ source, data }) => {
  const index = page.frames.findIndex((frame) => frame.layer === data?.layer);
  if (source === parent && data?.latentgraph === "show" && index >= 0) show(index);
});
network.on("afterDrawing", (context) => {
  labels ??= placeLabels(context, network, shown.edges.get());
  drawLabels(context, labels, looks().page.paper);
});
network.on("dragging", (event) => event.nodes.length && (labels = null));
network.on("zoom", () => (steered = true));
network.on("dragEnd", (event) => {
  steered = true;
  for (const id of event.nodes) Object.assign(nodes[id], network.getPosition(id));
});
network.on("resize", () => requestAnimationFrame(() => follow(true)));
element("fit").addEventListener("click", fit);
dark.addEventListener("change", restyle);
restyle();
fit();
