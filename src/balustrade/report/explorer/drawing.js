// Heatmaps and trees as SVG. Their look is in attributes, so that a saved picture needs no styles.

const ROW = 15;
const TOP = 22;
const FONT = "sans-serif";
const FONT_SIZE = 12;
const LABEL_SIZE = 9;
const ORANGE = "#d55e00";

function svg(name, attributes, parent, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  if (text !== undefined) element.textContent = text;
  parent?.append(element);
  return element;
}

const ruler = document.createElement("canvas").getContext("2d");

/** The width of the widest text, when it is bold. */
function widest(texts, size = FONT_SIZE) {
  ruler.font = `bold ${size}px ${FONT}`;
  return Math.ceil(Math.max(0, ...texts.map((text) => ruler.measureText(text).width)));
}

function picture(width, height, label) {
  const fonts = { "font-family": FONT, "font-size": FONT_SIZE };
  // It may shrink a little to fit beside the other picture, and scrolls after that.
  const size = { width, height, viewBox: `0 0 ${width} ${height}`, style: `min-width: ${0.7 * width}px` };
  const root = svg("svg", { ...size, ...fonts, role: "group", "aria-label": label });
  svg("rect", { width, height, fill: "white" }, root);
  return root;
}

const middleOf = (row) => TOP + (row + 0.5) * ROW;

function drawTokens(root, tokens, x, anchor) {
  tokens.forEach((token, row) => {
    const place = { x, y: middleOf(row) + 4, "text-anchor": anchor, "data-row": row };
    svg("text", place, root, token);
  });
}

function pointable(first, last, tokens) {
  const label = tokens.slice(first, last + 1).join(" ");
  return { "data-first": first, "data-last": last, tabindex: -1, role: "img", "aria-label": label };
}

function drawThumbnail(canvas, greys, size, white) {
  canvas.width = canvas.height = size;
  const image = new ImageData(size, size);
  greys.forEach((grey, cell) => {
    image.data.fill((255 * grey) / white, 4 * cell, 4 * cell + 3);
    image.data[4 * cell + 3] = 255;
  });
  canvas.getContext("2d").putImageData(image, 0, 0);
}

/** One head, with output states as rows, and its balusters of two rows or more outlined. */
function drawHeatmap(name, tokens, greys, white, balusters) {
  const size = tokens.length;
  const margin = widest(tokens) + 8;
  const side = size * ROW;
  const root = picture(margin + Math.max(side, 50) + 4, TOP + side + margin, `The head ${name}`);
  svg("text", { x: margin, y: TOP - 7, "font-weight": 600 }, root, name);
  svg("rect", { x: margin, y: TOP, width: side, height: side }, root);
  const paths = new Array(white + 1).fill("");
  greys.forEach((grey, cell) => {
    const [x, y] = [margin + (cell % size) * ROW, TOP + Math.floor(cell / size) * ROW];
    if (grey) paths[grey] += `M${x} ${y}h${ROW}v${ROW}h-${ROW}z`;
  });
  paths.forEach((d, grey) => {
    const level = Math.round((255 * grey) / white);
    if (d) svg("path", { d, fill: `rgb(${level},${level},${level})` }, root);
  });
  drawTokens(root, tokens, margin - 4, "end");
  tokens.forEach((token, column) => {
    const transform = `translate(${margin + (column + 0.5) * ROW + 4} ${TOP + side + 4}) rotate(-90)`;
    svg("text", { transform, "text-anchor": "end", "data-column": column }, root, token);
  });
  for (const { first, last, column, weight } of balusters) {
    if (first === last) continue;
    svg("rect", {
      x: margin + column * ROW, y: TOP + first * ROW, width: ROW, height: (last - first + 1) * ROW,
      fill: "transparent", stroke: "#ffb000", "stroke-width": 1.5,
      class: "baluster", "data-target": column, "data-weight": weight,
      ...pointable(first, last, tokens),
    }, root);
  }
  return root;
}

/** A tree's phrases, each with its level, its height on the page and its children. */
function layOut(spans, size) {
  // The largest node so far that starts at each leaf.
  const top = Array.from({ length: size }, (_, leaf) => ({ last: leaf, level: 0, y: middleOf(leaf) }));
  const shortestFirst = [...spans].sort((a, b) => a[1] - a[0] - (b[1] - b[0]));
  const nodes = shortestFirst.map(([first, last, label]) => {
    const children = [top[first]];
    while (children.at(-1).last < last) children.push(top[children.at(-1).last + 1]);
    const level = 1 + Math.max(...children.map((child) => child.level));
    const y = (children[0].y + children.at(-1).y) / 2;
    top[first] = { first, last, label, level, y, children };
    return top[first];
  });
  const step = Math.max(14, widest(nodes.map((node) => node.label ?? ""), LABEL_SIZE) + 8);
  nodes.sort((a, b) => a.first - b.first || b.last - a.last);
  return { nodes, step, width: Math.max(66, (top[0].level + 1) * step) };
}

/** From `edge`, to the left (`direction` -1) or right. Phrases that cross `other` are marked. */
function drawPhrases(root, { nodes, step }, edge, direction, other, kind, tokens) {
  const xOf = (node) => edge + direction * node.level * step;
  const anchor = direction < 0 ? "end" : "start";
  svg("text", { x: edge, y: TOP - 7, "text-anchor": anchor, "font-weight": 600 }, root, kind);
  for (const node of nodes) {
    const { first, last, y, children, label } = node;
    const x = xOf(node);
    const crossing = other && crossed([first, last], other);
    const classes = `phrase ${kind}${crossing ? " crossing" : ""}`;
    const group = svg("g", { class: classes, ...pointable(first, last, tokens) }, root);
    const twigs = children.map((child) => `M${xOf(child)} ${child.y}H${x}`).join("");
    const line = { fill: "none", stroke: crossing ? ORANGE : "black", "stroke-width": 1.3 };
    const d = `M${x} ${children[0].y}V${children.at(-1).y}${twigs}`;
    svg("path", { d, ...line, "stroke-dasharray": crossing ? "3 2" : "none" }, group);
    if (crossing) svg("path", { d: `M${x - 4} ${y - 4}l8 8m0 -8l-8 8`, ...line }, group);
    if (label) {
      const style = { "font-size": LABEL_SIZE, fill: "#555", "text-anchor": anchor };
      svg("text", { x: x + direction * 5, y: y - 3, ...style }, group, label);
    }
    const height = children.at(-1).y - children[0].y;
    svg("rect", { x: x - 6, y: children[0].y, width: 12, height, fill: "transparent" }, group);
  }
}

/** The extracted tree to the left of the subwords, and the reference, if any, to their right. */
function drawTrees(tokens, spans, reference) {
  const size = tokens.length;
  const ours = layOut(spans, size);
  const theirs = reference && layOut(reference, size);
  const middle = widest(tokens) + 10;
  const width = ours.width + middle + (theirs?.width ?? 0);
  const root = picture(width, TOP + size * ROW + 4, "The extracted tree");
  drawTokens(root, tokens, ours.width + middle / 2, "middle");
  drawPhrases(root, ours, ours.width, -1, reference, "extracted", tokens);
  if (theirs) drawPhrases(root, theirs, ours.width + middle, 1, spans, "reference", tokens);
  return root;
}

async function savePicture(root, name, format) {
  const source = new XMLSerializer().serializeToString(root);
  let file = new Blob([source], { type: "image/svg+xml" });
  if (format === "png") {
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(source)}`;
    await image.decode();
    const canvas = new OffscreenCanvas(2 * image.width, 2 * image.height);
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    file = await canvas.convertToBlob();
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = `${name}.${format}`;
  link.click();
}
