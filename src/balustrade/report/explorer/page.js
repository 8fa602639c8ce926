// The page's state and controls.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const white = data.greys - 1;
const hasReference = data.sentences[0].reference !== null;
const SCORES = [
  ...(hasReference ? ["f1"] : []),
  ...["balustrade", "diagonal", "partial_diagonal", "shifted_diagonal", "end", "similar"],
  ...["peakedness", "consistency"],
];
const state = {
  sentence: data.sentences[0],
  open: data.selected[0] ?? 0,
  on: new Set(data.heads.keys()),
  tree: [],
};

const percent = (fraction) => `${(100 * fraction).toFixed(1)}%`;
const titleOf = (name) => (name === "f1" ? "own F1" : name.replace("_", " "));
const quote = ([first, last]) => `“${state.sentence.tokens.slice(first, last + 1).join(" ")}”`;
const headsOn = () => [...state.on].sort((a, b) => a - b);
const say = (text) => (byId("message").textContent = text);

function html(name, properties, parent) {
  return parent.appendChild(Object.assign(document.createElement(name), properties));
}

function greysOf(head) {
  const cells = state.sentence.tokens.length ** 2;
  return state.sentence.greys.subarray(head * cells, (head + 1) * cells);
}

const cards = data.heads.map((head, index) => {
  const item = html("li", {}, byId("heads"));
  item.dataset.head = head.head;
  const button = html("button", { ariaLabel: `Open ${head.head}`, tabIndex: -1 }, item);
  const canvas = html("canvas", {}, button);
  const label = html("label", {}, item);
  const box = html("input", { type: "checkbox", tabIndex: -1 }, label);
  label.append(head.head);
  button.onclick = () => openHead(index);
  box.onchange = () => switchOn(data.heads.keys(), (each) => cards[each].box.checked);
  return { index, head, item, canvas, box, about: html("div", {}, item) };
});

function switchOn(heads, wanted = () => true) {
  state.on = new Set([...heads].filter(wanted));
  showTree();
}

function showSentence(sentence) {
  state.sentence = sentence;
  for (const { canvas, index } of cards) {
    drawThumbnail(canvas, greysOf(index), sentence.tokens.length, white);
  }
  openHead(state.open);
  showTree();
}

function openHead(index) {
  state.open = index;
  const { head, class: kind, baluster_length: length } = data.heads[index];
  const { tokens, balusters } = state.sentence;
  for (const card of cards) card.item.classList.toggle("open", card.index === index);
  const lengths = length ? `; mean baluster ${length.toFixed(1)}` : "";
  byId("head-title").textContent = `${kind === "none" ? "no class" : kind}${lengths}`;
  byId("heatmap").replaceChildren(drawHeatmap(head, tokens, greysOf(index), white, balusters[index]));
  enterAt(byId("heatmap"));
}

function showTree() {
  const heads = headsOn();
  const treeOf = ({ balusters, tokens }) => bestTree(heads.map((h) => balusters[h]), tokens.length);
  const { tokens, reference } = state.sentence;
  for (const card of cards) card.box.checked = state.on.has(card.index);
  const names = heads.map((index) => data.heads[index].head);
  byId("argument").value = heads.length ? `--heads ${names.join(",")}` : "";
  byId("copy").disabled = !heads.length;
  state.tree = heads.length ? treeOf(state.sentence) : [];
  byId("tree").replaceChildren(drawTrees(tokens, state.tree, reference));
  enterAt(byId("tree"));
  const parts = [`${heads.length} of ${cards.length} heads on.`];
  if (hasReference && heads.length) {
    const text = ({ precision, recall, f1 }) =>
      `precision ${percent(precision)}, recall ${percent(recall)}, F1 ${percent(f1)}.`;
    const all = score(data.sentences.map((each) => [treeOf(each), each.reference]));
    parts.push(`This sentence: ${text(score([[state.tree, reference]]))}`);
    parts.push(`All ${data.sentences.length} here: ${text(all)}`);
  }
  byId("scores").textContent = parts.join(" ");
  point(null);
}

function arrangeHeads() {
  const [kind, name, sort] = ["class", "score", "sort"].map((id) => byId(id).value);
  const key = {
    layer: () => 0,
    score: (head) => -head[name],
    class: (head) => data.classes.indexOf(head.class),
  }[sort];
  for (const { head, item, about } of [...cards].sort((a, b) => key(a.head) - key(b.head))) {
    item.hidden = (kind && head.class !== kind) || 100 * head[name] < byId("least").value;
    about.textContent = `${percent(head[name])} ${head.class === "none" ? "" : head.class}`;
    byId("heads").append(item);
  }
  enterAt(byId("heads"));
}

function searchSentences() {
  const wanted = byId("search").value.trim().toLowerCase();
  const found = data.sentences.filter(({ text }) => text.toLowerCase().includes(wanted));
  const options = found.map(({ number, text }) => new Option(`${number}. ${text}`, number));
  byId("sentence").replaceChildren(...options);
  if (found.length && !found.includes(state.sentence)) showSentence(found[0]);
  byId("sentence").value = state.sentence.number;
  if (found.length) point(null);
  else say("No sentence on this page has that text.");
}

function verdict(span, tree, name) {
  const other = crossed(span, tree);
  if (other) return `It crosses ${quote(other)} in ${name}.`;
  const same = tree.find(([first, last]) => first === span[0] && last === span[1]);
  if (!same) return `It crosses nothing in ${name}, but is no phrase there.`;
  return `It is a phrase of ${name}${same[2] ? ` (${same[2]})` : ""}.`;
}

/** Light a baluster or a phrase and all that belongs to it, and explain it. */
function point(element) {
  for (const each of document.querySelectorAll(".lit, .giving")) {
    each.classList.remove("lit", "giving");
  }
  if (!element) return say("Point at an outlined baluster, or at a phrase.");
  const { tokens, reference, balusters } = state.sentence;
  const span = [Number(element.dataset.first), Number(element.dataset.last)];
  const { target, weight } = element.dataset;
  const lit = [`[data-first="${span[0]}"][data-last="${span[1]}"]`, `[data-column="${target}"]`];
  for (let row = span[0]; row <= span[1]; row++) lit.push(`[data-row="${row}"]`);
  for (const each of document.querySelectorAll(lit.join())) each.classList.add("lit");

  const parts = [];
  if (target !== undefined) {
    parts.push(`attends to “${tokens[target]}” with weight ${Number(weight).toFixed(2)}.`);
  }
  if (!element.matches(".extracted")) parts.push(verdict(span, state.tree, "the extracted tree"));
  if (reference && !element.matches(".reference")) parts.push(verdict(span, reference, "the reference"));
  if (target === undefined) {
    const givers = headsOn().flatMap((head) => {
      const own = balusters[head].filter(({ first, last }) => first === span[0] && last === span[1]);
      return own.length ? [[cards[head], own.reduce((sum, each) => sum + each.weight, 0)]] : [];
    });
    givers.sort((a, b) => b[1] - a[1]);
    for (const [card] of givers) card.item.classList.add("giving");
    const names = givers.map(([card, given]) => `${card.head.head} (${given.toFixed(2)})`);
    parts.push(names.length ? `Weight from ${names.join(", ")}.` : "No head that is on gave it weight.");
  }
  const long = span[1] - span[0] > 9;
  const words = long ? `${quote([span[0], span[0] + 3])} … ${quote([span[1] - 3, span[1]])}` : quote(span);
  say(`${words}${target === undefined ? "." : ""} ${parts.join(" ")}`);
}

// Each of the three panels is one stop for the Tab key, and arrow keys move inside it.
const stopsOf = (panel) => [...panel.querySelectorAll("[tabindex]")].filter((e) => !e.closest("[hidden]"));

function enterAt(panel, stop = stopsOf(panel)[0]) {
  for (const each of panel.querySelectorAll('[tabindex="0"]')) each.tabIndex = -1;
  if (stop) stop.tabIndex = 0;
}

function moveFocus(event) {
  const stops = stopsOf(event.currentTarget);
  const here = stops.indexOf(event.target);
  const columns = getComputedStyle(event.currentTarget).gridTemplateColumns.split(" ").length;
  const down = event.currentTarget === byId("heads") ? 2 * columns : 1;
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -down, ArrowDown: down };
  const next = stops[{ Home: 0, End: stops.length - 1 }[event.key] ?? here + steps[event.key]];
  if (!next) return;
  event.preventDefault();
  enterAt(event.currentTarget, next);
  next.focus();
}

async function copyArgument() {
  byId("argument").select();
  try {
    await navigator.clipboard.writeText(byId("argument").value);
    say("Copied.");
  } catch {
    say(document.execCommand("copy") ? "Copied." : "The argument is selected: copy it from there.");
  }
}

async function start() {
  document.title = `${data.title}: balustrade`;
  byId("title").textContent = data.title;
  byId("class").append(...data.classes.map((name) => new Option(name)));
  byId("score").append(...SCORES.map((name) => new Option(titleOf(name), name)));
  byId("selected").hidden = !data.selected.length;
  byId("legend").hidden = !hasReference;
  for (const sentence of data.sentences) Object.assign(sentence, await unpack(sentence, cards.length));

  byId("search").oninput = searchSentences;
  byId("sentence").onchange = ({ target }) =>
    showSentence(data.sentences.find(({ number }) => number === Number(target.value)));
  for (const id of ["class", "score", "least", "sort"]) byId(id).oninput = arrangeHeads;
  byId("all").onclick = () => switchOn(data.heads.keys());
  byId("none").onclick = () => switchOn([]);
  byId("shown").onclick = () => switchOn(data.heads.keys(), (index) => !cards[index].item.hidden);
  byId("selected").onclick = () => switchOn(data.selected);
  byId("copy").onclick = copyArgument;
  for (const id of ["heads", "heatmap", "tree"]) byId(id).onkeydown = moveFocus;
  for (const id of ["heatmap", "tree"]) {
    for (const type of ["pointerover", "focusin"]) {
      byId(id).addEventListener(type, ({ target }) => point(target.closest("[data-first]")));
    }
    byId(`save-${id}`).onclick = () => {
      const what = id === "tree" ? id : data.heads[state.open].head;
      savePicture(byId(id).firstChild, `sentence${state.sentence.number}.${what}`, byId("format").value);
    };
  }
  arrangeHeads();
  showSentence(state.sentence);
  searchSentences();
  document.body.dataset.ready = "";
}

start();
