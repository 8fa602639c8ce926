// What all pictures share. Their look is in attributes, so that a saved picture needs no styles.
// Each is drawn to fit a `room` of { width, height }. A saved one has all the room that it wants.

const FONT = "sans-serif";
const FONT_SIZE = 12;
const SMALL_SIZE = 11;
const LABEL_SIZE = 9;
const LINE = 16;
const ORANGE = "#d55e00";
const GREY = "#8c8c8c";
const UNLIMITED = { width: Infinity, height: Infinity };

const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

function svg(name, attributes, parent, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  if (text !== undefined) element.textContent = text;
  parent?.append(element);
  return element;
}

const ruler = document.createElement("canvas").getContext("2d");

/** The width of the widest text. */
function widest(texts, size = FONT_SIZE, weight = "normal") {
  ruler.font = `${weight} ${size}px ${FONT}`;
  return Math.ceil(Math.max(0, ...texts.map((text) => ruler.measureText(text).width)));
}

/** The size of the letters in rows of this height. */
const fontFor = (row) => Math.min(FONT_SIZE, Math.floor(row) + 1);

/** The attributes of something that can be pointed at. `pin` names it in the page's address. */
const pointable = (pin, label) => ({ "data-pin": pin, tabindex: -1, role: "button", "aria-label": label });

/** The key's entry for the dot that ends a subword inside a word, if the tokens have one. */
function subwordKey(tokens) {
  return tokens.some((token) => /.·$/.test(token)) ? [{ width: 0, draw() {}, text: "“·”: the word goes on" }] : [];
}

/** Place the key's entries from left to right, on as many lines as they need. */
function layOutKey(entries, width) {
  let [x, y] = [0, 0];
  const placed = entries.map((entry) => {
    const own = entry.width + 5 + widest([entry.text], SMALL_SIZE);
    if (x && x + own > width) [x, y] = [0, y + LINE];
    x += own + 12;
    return { ...entry, x: x - own - 12, y, right: x - 12 };
  });
  const right = Math.max(0, ...placed.map((entry) => entry.right));
  return { placed, width: right, height: entries.length ? y + LINE + 4 : 0 };
}

/** A whole picture: the lines of its caption, its `body` of this size, and its key. */
function picture(label, caption, body, width, height, key) {
  const top = caption.length * LINE + (caption.length ? 6 : 0);
  const whole = {
    width: Math.ceil(Math.max(width, key.width, widest(caption)) + 4),
    height: Math.ceil(top + height + key.height),
  };
  const fonts = { "font-family": FONT, "font-size": FONT_SIZE };
  const viewBox = `-2 0 ${whole.width} ${whole.height}`;
  const root = svg("svg", { ...whole, viewBox, ...fonts, role: "group", "aria-label": label });
  svg("rect", { x: -2, ...whole, fill: "white" }, root);
  caption.forEach((line, index) => svg("text", { y: (index + 1) * LINE - 3 }, root, line));
  svg("g", { transform: `translate(0 ${top})` }, root).append(body);
  for (const { x, y, width: sample, draw, text } of key.placed) {
    const transform = `translate(${x} ${top + height + y + LINE / 2 + 2})`;
    const entry = svg("g", { transform, class: "key", "font-size": SMALL_SIZE }, root);
    draw(entry);
    svg("text", { x: sample + 5, y: 4 }, entry, text);
  }
  return root;
}

/** Eight hexadecimal digits that depend on all of a text: its FNV-1a hash. */
function checksum(text) {
  const hash = new TextEncoder().encode(text).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5);
  return (hash >>> 0).toString(16).padStart(8, "0");
}

/** No name can say all that tells two pictures apart, such as their dumps. So it gets a checksum. */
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
  link.download = `${name}.${checksum(source)}.${format}`;
  link.click();
}
