"use strict";
// What the page's sections share: their data is packed, and they draw networks as SVG.
// A network's places and words come ready in that data.

const MAX_SIDE = 1400;
const LETTER_WIDTH = 7.4;
const NOTHING_NEW = { nodes: [], links: [] };

const byId = (id) => document.getElementById(id);

function inflated(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

function svgElement(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// Lines of text, centred on y.
function svgText(lines, x, y, kind) {
  const spans = lines.map((line, row) =>
    svgElement("tspan", { x, y: y + 14 * (row - (lines.length - 1) / 2) }, line),
  );
  return svgElement("text", { class: kind }, ...spans);
}

const linkName = ([source, target]) => `${source}>${target}`;
const widthOf = (texts) => LETTER_WIDTH * Math.max(0, ...texts.map((text) => text.length));
const shortened = (name) => (name.length > 24 ? `${name.slice(0, 23)}…` : name);

// On a narrow screen a name takes several lines, which leaves more room for the network.
function nameLines(id, name, isNarrow) {
  if (name === null) return [`node ${id}`];
  return isNarrow ? shortened(name).match(/.{1,8}(?:[ _]|$)|[^ _]+[ _]?/g) : [shortened(name)];
}

// `fresh` has the nodes and connections to mark.
function networkPicture(network, shape, grid, fresh = NOTHING_NEW) {
  const isNarrow = innerWidth <= 700;
  const hasNumbers = network.labels.length > 0;
  const linesOf = ([id, name]) => [...nameLines(id, name, isNarrow), ...(network.nodes[id] ?? [])];
  const sensors = shape.nodes.filter(([id]) => id < 0);
  const outputs = shape.nodes.filter(([id, name]) => id >= 0 && name !== null);
  const left = 16 + widthOf(sensors.flatMap(linesOf));
  const right = 16 + widthOf(outputs.flatMap(linesOf));
  const tallest = (nodes) => nodes.length * (8 + 14 * Math.max(0, ...nodes.map((node) => linesOf(node).length)));
  const width = Math.min(MAX_SIDE, Math.max(170, shape.layers * (hasNumbers ? 165 : 50)));
  const height = Math.min(MAX_SIDE, Math.max(170, tallest(sensors), tallest(outputs), shape.rows * (hasNumbers ? 19 : 6)));
  const place = ([x, y]) => [left + (width * x) / grid, (height * y) / grid];

  const heaviest = Math.max(1e-9, ...network.weights.map(Math.abs));
  const halos = [];
  const lines = [];
  const labels = [];
  shape.links.forEach((link, index) => {
    const path = link[2].map(place);
    const points = path.join(" ");
    const weight = network.weights[index];
    const thickness = (hasNumbers ? 4 : 2) * (0.25 + Math.abs(weight) / heaviest);
    if (fresh.links.includes(linkName(link))) {
      halos.push(svgElement("polyline", { points, class: "new link", "stroke-width": thickness + 7 }));
    }
    const sign = weight > 0 ? "positive" : "negative";
    lines.push(svgElement("polyline", { points, class: sign, "stroke-width": thickness }));
    if (!hasNumbers) return;
    const [x, y] = path[1];
    const room = widthOf([network.labels[index]]) + 4;
    labels.push(svgElement("rect", { x: x - room / 2, y: y - 8, width: room, height: 16, class: "patch" }));
    labels.push(svgText([network.labels[index]], x, y, "weight"));
  });

  const nodes = shape.nodes.flatMap((node) => {
    const [id, name, ...at] = node;
    const [x, y] = place(at);
    const text = linesOf(node);
    const kind = `${name === null ? "hidden-node" : "node"}${fresh.nodes.includes(id) ? " new" : ""}`;
    const dot = svgElement("circle", { cx: x, cy: y, r: hasNumbers ? 7 : 5, class: kind });
    if (name !== null) return [dot, svgText(text, id < 0 ? x - 12 : x + 12, y, id < 0 ? "sensor" : "output")];
    if (!hasNumbers) return [dot];
    const half = 7 * text.length + 4;
    const box = { x: x - 45, y: y - half, width: 90, height: 2 * half, rx: 7, class: kind };
    return [svgElement("rect", box), svgText(text, x, y, "inside")];
  });

  const whole = left + width + right;
  const frame = { viewBox: `0 0 ${whole} ${height}`, role: "img", "aria-label": `A network of ${shape.size}` };
  const picture = svgElement("svg", frame, ...halos, ...lines, ...labels, ...nodes);
  picture.style.width = `min(100%, ${1.15 * whole}px)`;
  return picture;
}
