// One head's attention. Black is its largest weight in the sentence, and a grey is the square root
// of a weight's share of that, so that faint heads and faint cells show.

const OUTLINE = { fill: "transparent", stroke: "#f08000", "stroke-width": 1.5 };
const BLACK = data.greys - 1;
const AXIS = 18;
const SWATCH = 26;

function drawThumbnail(canvas, greys, size) {
  canvas.width = canvas.height = size;
  const image = new ImageData(size, size);
  greys.forEach((grey, cell) => {
    image.data.fill(255 * (1 - grey / BLACK), 4 * cell, 4 * cell + 3);
    image.data[4 * cell + 3] = 255;
  });
  canvas.getContext("2d").putImageData(image, 0, 0);
}

function shade(share) {
  const level = Math.round(255 * (1 - share));
  return `rgb(${level},${level},${level})`;
}

function heatmapKey(peak, outlined) {
  const shades = [0, 0.25, 0.5, 0.75, 1];
  const scale = (entry) =>
    shades.forEach((share, index) => {
      const x = index * SWATCH;
      svg("rect", { x, y: -7, width: SWATCH, height: 14, fill: shade(share), stroke: GREY }, entry);
      const style = { "text-anchor": "middle", "font-size": LABEL_SIZE, fill: share > 0.5 ? "white" : "black" };
      svg("text", { x: x + SWATCH / 2, y: 3, ...style }, entry, (peak * share ** 2).toFixed(2));
    });
  const outline = (entry) => svg("rect", { y: -6, width: 8, height: 12, ...OUTLINE }, entry);
  return [
    { width: shades.length * SWATCH, draw: scale, text: "attention weight" },
    { width: 8, draw: outline, text: outlined },
  ];
}

/** What is outlined: balusters of two rows or more; or, for arcs, the maxima off the diagonal. */
function outlinesOf(balusters, arcs) {
  if (!arcs) return balusters.filter(({ first, last }) => first < last);
  const cells = balusters.flatMap(({ first, column, peaks }) =>
    peaks.map((weight, index) => ({ first: first + index, last: first + index, column, weight })));
  return cells.filter(({ first, column }) => first !== column);
}

/** `head` is the head's { greys, peak, balusters } in the sentence. */
function drawHeatmap(name, head, tokens, protocol, room, caption = []) {
  const size = tokens.length;
  const outlined = protocol.arcs ? "a row's largest weight" : "baluster: rows that peak in one column";
  const key = layOutKey([...heatmapKey(head.peak, outlined), ...subwordKey(tokens)], Math.min(room.width - 4, 480));
  const marginFor = (cell) => AXIS + widest(tokens, fontFor(cell), "bold") + 6;
  const longest = Math.min(room.width - 6, room.height - key.height - 2);
  let cell = 18;
  while (cell > 7 && marginFor(cell) + size * cell > longest) cell -= 0.5;
  const [margin, side, font] = [marginFor(cell), size * cell, fontFor(cell)];

  const body = svg("g", { transform: "translate(0 2)" });
  const paths = new Array(BLACK + 1).fill("");
  head.greys.forEach((grey, index) => {
    const [x, y] = [margin + (index % size) * cell, Math.floor(index / size) * cell];
    if (grey) paths[grey] += `M${x} ${y}h${cell}v${cell}h-${cell}z`;
  });
  paths.forEach((d, grey) => svg("path", { d, fill: shade(grey / BLACK), "shape-rendering": "crispEdges" }, body));
  svg("rect", { x: margin, width: side, height: side, fill: "none", stroke: GREY }, body);

  const labels = svg("g", { "font-size": font, "text-anchor": "end" }, body);
  tokens.forEach((token, index) => {
    const along = (index + 0.5) * cell + font / 3;
    svg("text", { x: margin - 4, y: along, "data-row": index }, labels, token);
    const transform = `translate(${margin + along} ${side + 4}) rotate(-90)`;
    svg("text", { transform, "data-column": index }, labels, token);
  });
  // Beside a short sentence, a title reaches beyond the cells.
  const [rows, columns] = [`attending ${protocol.leaf}`, `${protocol.leaf} attended to`];
  const half = Math.max(side, widest([rows, columns], SMALL_SIZE, "bold")) / 2;
  const titles = svg("g", { class: "axes", "font-size": SMALL_SIZE, "font-weight": 600, "text-anchor": "middle" }, body);
  svg("text", { transform: `translate(11 ${half}) rotate(-90)` }, titles, rows);
  svg("text", { x: margin + half, y: side + margin - 5 }, titles, columns);

  for (const { first, last, column, weight } of outlinesOf(head.balusters, protocol.arcs)) {
    svg("rect", {
      x: margin + column * cell, y: first * cell, width: cell, height: (last - first + 1) * cell,
      ...OUTLINE, class: "baluster",
      "data-first": first, "data-last": last, "data-target": column, "data-weight": weight,
      ...pointable(`baluster.${first}.${last}.${column}`, tokens.slice(first, last + 1).join(" ")),
    }, body);
  }
  const height = Math.max(side + margin, 2 * half) + 2;
  return picture(`The head ${name}`, caption, body, margin + 2 * half, height, key);
}
