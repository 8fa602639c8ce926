// Pointing at, pinning and moving among the parts of the pictures.

// A press this many pixels from a baluster or a phrase still takes it, since a finger is wide.
const REACH = 16;

const byId = (id) => document.getElementById(id);
const findAll = (selector) => [...document.querySelectorAll(selector)];
const pinnedElement = () => findAll("[data-pin]").find((each) => each.dataset.pin === view.pin);

function say(details, verdict = "") {
  byId("verdict").textContent = verdict;
  byId("details").textContent = details;
}

/** The pins of what stands for the same phrase or the same link, in either tree. */
function twinsOf({ dataset }) {
  const { first, last, target, word = first, governor = target } = dataset;
  const ends = view.parser.protocol.arcs ? `${word}.${governor}` : `${first}.${last}`;
  return [dataset.pin, `extracted.${ends}`, `reference.${ends}`];
}

/** Light an element and all that belongs to it, and explain it. What is pinned goes before it. */
function point(pointed) {
  const pinned = pinnedElement();
  const element = pinned ?? pointed;
  for (const each of findAll(".lit, .giving")) each.classList.remove("lit", "giving");
  byId("unpin").hidden = !pinned;
  if (!element) {
    const things = view.parser.protocol.arcs ? "an outlined cell or an arc" : "an outlined baluster or a phrase";
    return say(`Point at ${things}. Press it to pin it.`);
  }
  const { verdict, details, rows, giving } = explain(element, treeOf(view.parser, view.on, view.sentence));
  const lit = [
    ...twinsOf(element).map((pin) => `[data-pin="${pin}"]`),
    ...rows.map((row) => `[data-row="${row}"], [data-band="${row}"]`),
    `[data-column="${element.dataset.target}"]`,
  ];
  for (const each of findAll(lit.join())) each.classList.add("lit");
  for (const head of giving) cards[head].item.classList.add("giving");
  say(details.filter(Boolean).join(" "), verdict ?? "");
}

/** Bring what is picked out into view, above the message: a baluster, or else the trees' lit words. */
function scrollToLit() {
  const covered = `${byId("footer").offsetHeight + 8}px`;
  document.documentElement.style.setProperty("--covered", covered);
  const words = findAll("#tree text.lit");
  // On a phone the trees lie a screen above the heatmap, which must stay under the finger.
  const inHeatmap = view.pin.startsWith("baluster") && view.zoom !== "tree";
  const shown = inHeatmap ? [pinnedElement()] : [words.at(-1), words[0]]; // the first word matters most
  for (const each of shown) each?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function pin(element) {
  view.pin = element?.dataset.pin ?? "";
  point(null);
  scrollToLit();
  writeAddress();
}

function nearestTo({ clientX: x, clientY: y, currentTarget }) {
  let [nearest, least] = [null, REACH];
  for (const element of currentTarget.querySelectorAll("[data-pin]")) {
    const box = (element.querySelector("rect") ?? element).getBoundingClientRect();
    const distance = Math.hypot(x - clamp(x, box.left, box.right), y - clamp(y, box.top, box.bottom));
    if (distance < least) [nearest, least] = [element, distance];
  }
  return nearest;
}

function togglePin(element) {
  pin(element === pinnedElement() ? null : element);
}

// Each of the three panels is one stop for the Tab key, and arrow keys move inside it.
const stopsOf = (panel) => [...panel.querySelectorAll("[tabindex]")].filter((e) => !e.closest("[hidden]"));

function enterAt(panel, stop = stopsOf(panel).find((each) => !each.disabled)) {
  for (const each of panel.querySelectorAll('[tabindex="0"]')) each.tabIndex = -1;
  if (stop) stop.tabIndex = 0;
}

function moveFocus(event) {
  const panel = event.currentTarget;
  const stops = stopsOf(panel).filter((each) => !each.disabled);
  const here = stops.indexOf(event.target);
  const columns = getComputedStyle(panel).gridTemplateColumns.split(" ").length;
  const stopsOfCard = view.parser.stored ? 1 : 2;
  const down = panel === byId("heads") ? stopsOfCard * columns : 1;
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -down, ArrowDown: down };
  const next = stops[{ Home: 0, End: stops.length - 1 }[event.key] ?? here + steps[event.key]];
  if (!next) return;
  event.preventDefault();
  enterAt(panel, next);
  next.focus();
  if (view.pin && next.dataset.pin) pin(next);
}

function listenToPictures() {
  for (const panel of [byId("heatmap"), byId("tree")]) {
    for (const type of ["pointerover", "focusin"]) {
      panel.addEventListener(type, (event) => {
        // A finger pins. A message that grew under it before that would take the press.
        if (event.pointerType !== "touch" && !view.pin) point(event.target.closest("[data-pin]"));
      });
    }
    panel.onclick = (event) => togglePin(event.target.closest("[data-pin]") ?? nearestTo(event));
    panel.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return moveFocus(event);
      event.preventDefault();
      togglePin(event.target.closest("[data-pin]"));
    };
  }
  byId("unpin").onclick = () => pin(null);
  document.onkeydown = ({ key }) => {
    if (key === "Escape") pin(null);
  };
}
