// The panel of heads: their cards, how those are sorted, and which heads are on.

const percent = (fraction) => `${(100 * fraction).toFixed(1)}%`;

function html(name, properties, parent) {
  return parent.appendChild(Object.assign(document.createElement(name), properties));
}

const cards = data.heads.map((head, index) => {
  const item = html("li", {}, byId("heads"));
  item.dataset.head = head.head;
  const button = html("button", { ariaLabel: `Open ${head.head}`, tabIndex: -1 }, item);
  const canvas = html("canvas", {}, button);
  const label = html("label", {}, item);
  const box = html("input", { type: "checkbox", tabIndex: -1 }, label);
  label.append(head.head);
  button.onclick = () => {
    change({ open: index, pin: view.pin.startsWith("baluster") ? "" : view.pin, zoom: view.zoom && "heatmap" });
    byId("heatmap").parentElement.scrollIntoView({ block: "nearest" });
  };
  box.onchange = () => change({ ticked: allHeads.filter((each) => cards[each].box.checked) });
  const score = html("div", {}, item);
  if (head.class !== "none") html("div", { className: "class", textContent: `class: ${head.class}` }, item);
  return { index, head, item, canvas, box, score };
});

// The buttons that switch a set of heads on.
const SETS = {
  all: () => allHeads,
  selected: () => selectedSet(view.parser),
  alone: () => [view.open],
  layer: () => layerOf(view.open),
  shown: () => allHeads.filter((head) => !cards[head].item.hidden),
  none: () => [],
};

function drawThumbnails() {
  const { tokens, heads } = shownSentence();
  for (const { canvas, index } of cards) drawThumbnail(canvas, heads[index].greys, tokens.length);
}

function arrangeHeads() {
  const { own } = view.parser;
  const titleOf = (name) => (name === "own" ? own.title : name.replace("_", " "));
  byId("score").replaceChildren(...scoreNames(view.parser).map((name) => new Option(titleOf(name), name)));
  for (const id of ["class", "score", "sort"]) byId(id).value = view[id];
  if (Number(byId("least").value) !== view.least) byId("least").value = view.least;
  byId("own").textContent = view.score === "own" ? own.about : "";

  const scoreOf = ({ head, index }) => (view.score === "own" ? own.values[index] : head[view.score]);
  const key = {
    layer: () => 0,
    score: (card) => -scoreOf(card),
    class: ({ head }) => data.classes.indexOf(head.class),
  }[view.sort];
  for (const card of [...cards].sort((a, b) => key(a) - key(b))) {
    card.item.hidden = (view.class && card.head.class !== view.class) || 100 * scoreOf(card) < view.least;
    card.score.textContent = `${view.score === "own" ? own.title : "score"} ${percent(scoreOf(card))}`;
    byId("heads").append(card.item);
  }
  byId("heads").scrollTop = 0;
}

function showHeadsOn() {
  const { parser } = view;
  const on = new Set(view.on);
  for (const { box, item, index } of cards) {
    box.checked = on.has(index);
    box.disabled = Boolean(parser.stored);
    item.classList.toggle("open", index === view.open);
  }
  for (const id of ["shown", "none"]) byId(id).hidden = Boolean(parser.stored);
  byId("selected").hidden = !parser.selected.length;
  byId("sets").hidden = parser.fitted;
  byId("ticking").hidden = Boolean(parser.stored);
  byId("stored").hidden = !parser.stored || parser.fitted;
  byId("kept").hidden = sameHeads(view.on, view.ticked);
}

function showCommand() {
  const heads = sameHeads(view.on, allHeads) ? "" : `--heads ${headNames(view.on)}`;
  const command = [data.command, view.parser.arguments, heads].filter(Boolean).join(" ");
  byId("command").value = view.on.length ? command : "";
  byId("copy").disabled = !view.on.length;
  byId("copied").textContent = "";
}

async function copyCommand() {
  byId("command").select();
  let copied = true;
  try {
    await navigator.clipboard.writeText(byId("command").value);
  } catch {
    copied = document.execCommand("copy");
  }
  const which = `It prints each sentence's tree, and this is number ${data.sentences[view.sentence].number}.`;
  byId("copied").textContent = `${copied ? "Copied." : "Copy the selected command."} ${which}`;
}

function listenToHeads() {
  byId("class").append(...data.classes.map((name) => new Option(name)));
  for (const id of ["class", "score", "sort"]) byId(id).onchange = ({ target }) => change({ [id]: target.value });
  byId("least").oninput = ({ target }) => change({ least: Number(target.value) });
  for (const [id, heads] of Object.entries(SETS)) byId(id).onclick = () => change({ ticked: heads() });
  byId("copy").onclick = copyCommand;
  byId("heads").onkeydown = moveFocus;
}
