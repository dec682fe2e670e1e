// The relations' labels. vis-network would put each at its line's middle, whatever stands there.
const FACE = "system-ui, sans-serif";
const LABEL = { size: 14, leading: 16, widest: 150, margin: 2 };
const ALONG = [0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.82]; // shares of a line, best first
const ASIDE = [[0, 0], [0, -0.6], [0, 0.6], [0.55, 0], [-0.55, 0]]; // in sizes of the label

function wrapped(context, text) {
  return text.split("\n").flatMap((relation) => {
    const rows = [];
    for (const word of relation.split(" ")) {
      const joins = rows.length && context.measureText(`${rows.at(-1)} ${word}`).width <= LABEL.widest;
      rows.push(joins ? `${rows.pop()} ${word}` : word);
    }
    return rows;
  });
}

// On its line or beside it. A loop is too short to carry its label, which stands outside it.
function nearPlaces(line, width, height) {
  if (line.from !== line.to) {
    const points = ALONG.map((share) => line.edgeType.getPoint(share));
    return ASIDE.flatMap(([across, down]) => points.map(({ x, y }) => [x + across * width, y + down * height]));
  }
  const { angle, size } = line.options.selfReference, [x, y] = line.edgeType._getCircleData();
  return [0, 1, -1, 2, -2].map((turn) => {
    const across = Math.cos(angle + (turn * Math.PI) / 6), down = -Math.sin(angle + (turn * Math.PI) / 6);
    const reach = Math.max(Math.abs(across), Math.abs(down));
    return [x + across * (size + width / 2 / reach), y + down * (size + height / 2 / reach)];
  });
}

// Where none of those is free, a spiral leads outwards, and a thread ties the label to its line.
function* boxes(line, width, height) {
  const near = nearPlaces(line, width, height), [x, y] = near[0];
  for (const place of near) yield boxAt(...place, width, height);
  for (let step = 1; ; step++) {
    const radius = 14 * Math.sqrt(step), angle = 2.4 * step; // the golden angle
    yield { ...boxAt(x + radius * Math.cos(angle), y + radius * Math.sin(angle), width, height), tied: near[0] };
  }
}

function overlap(a, b) {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

// Each takes its first place that is free. Large ones go first.
function placeLabels(context, network, drawn) {
  context.font = `${LABEL.size}px ${FACE}`;
  const taken = Object.values(network.body.nodes).map(({ x, y, shape }) => boxAt(x, y, shape.width + 8, shape.height + 8));
  const labels = drawn.map(({ id, relations, ink }) => {
    const rows = wrapped(context, relations);
    const width = Math.max(...rows.map((row) => context.measureText(row).width)) + 2 * LABEL.margin;
    return { id, rows, ink, width, height: rows.length * LABEL.leading };
  });
  for (const label of labels.sort((a, b) => b.width * b.height - a.width * a.height)) {
    for (label.box of boxes(network.body.edges[label.id], label.width, label.height))
      if (!taken.some((other) => overlap(label.box, other))) break;
    taken.push(boxAt(label.box.x, label.box.y, label.width + 6, label.height + 4));
  }
  return labels;
}

function boxAt(x, y, width, height) {
  return { x, y, left: x - width / 2, right: x + width / 2, top: y - height / 2, bottom: y + height / 2 };
}

function drawLabels(context, labels, paper) {
  Object.assign(context, { font: `${LABEL.size}px ${FACE}`, textAlign: "center", textBaseline: "middle" });
  for (const { ink, box } of labels.filter((label) => label.box.tied)) {
    Object.assign(context, { strokeStyle: ink, lineWidth: 0.5 });
    context.stroke(new Path2D(`M${box.tied} L${box.x},${box.y}`));
  }
  for (const { rows, ink, box, width, height } of labels) {
    context.fillStyle = paper;
    context.fillRect(box.left, box.top, width, height);
    context.fillStyle = ink;
    rows.forEach((row, n) => context.fillText(row, box.x, box.top + (n + 0.5) * LABEL.leading));
  }
}
