// What is on view, and how the page's address holds it.

const PATTERN_SCORES = [
  ...["balustrade", "diagonal", "partial_diagonal", "shifted_diagonal", "end", "similar"],
  ...["peakedness", "consistency"],
];
const SORTS = ["layer", "score", "class"];
const PICTURES = ["heatmap", "tree"];

/** The scores by which the heads can be sorted. `own` is what the parser makes of each head. */
const scoreNames = (parser) => [...(parser.own ? ["own"] : []), ...PATTERN_SCORES];
const selectedSet = (parser) => [...parser.selected].sort((a, b) => a - b);

/** The heads that are `on` are those `ticked`; or all, while the parser has no trees for those. */
function firstView(parser) {
  const best = parser.own?.values.indexOf(Math.max(...parser.own.values));
  return {
    parser, sentence: 0, open: parser.selected[0] ?? best ?? 0, ticked: allHeads, pin: "", zoom: "",
    search: "", class: "", score: scoreNames(parser)[0], least: 0, sort: SORTS[0],
  };
}

let view;
const shownSentence = () => view.parser.protocol.sentences[view.sentence];

function writeHeads(heads) {
  if (sameHeads(heads, allHeads)) return "all";
  return heads.length ? headNames(heads) : "none";
}

/** The heads that `writeHeads` named, or nothing if the page lacks one of them. */
function readHeads(text) {
  if (text === "all") return allHeads;
  if (text === "none") return [];
  const names = new Set(text.split(","));
  const heads = allHeads.filter((head) => names.has(data.heads[head].head));
  return heads.length === names.size ? heads : undefined;
}

function writeAddress() {
  if (location.protocol === "about:") return; // a notebook's frame has no address
  const fields = new URLSearchParams({
    parser: view.parser.id,
    sentence: data.sentences[view.sentence].number,
    open: headNames([view.open]),
    on: writeHeads(view.ticked),
  });
  const first = firstView(view.parser);
  for (const name of ["pin", "zoom", "search", "class", "score", "least", "sort"]) {
    if (view[name] !== first[name]) fields.set(name, view[name]);
  }
  history.replaceState(history.state, "", `#${fields.toString().replaceAll("%2C", ",")}`);
}

/** Take the view from the address. Return the fields that name something which the page lacks. */
function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const among = (choices) => (text) => choices.find((choice) => choice === text);
  const parser = data.parsers.find(({ id }) => id === fields.get("parser"));
  view = firstView(parser ?? data.parsers[0]);
  const readers = {
    parser: () => parser,
    sentence: (text) => [...data.sentences.keys()].find((place) => `${data.sentences[place].number}` === text),
    open: (text) => allHeads.find((head) => data.heads[head].head === text),
    on: readHeads,
    pin: String,
    zoom: among(PICTURES),
    search: String,
    class: among(data.classes),
    score: among(scoreNames(view.parser)),
    least: (text) => [Number(text)].find(Number.isFinite),
    sort: among(SORTS),
  };
  const lacking = [];
  for (const [name, read] of Object.entries(readers)) {
    if (!fields.has(name)) continue;
    const value = read(fields.get(name));
    if (value === undefined) lacking.push(`${name}=${fields.get(name)}`);
    else view[name === "on" ? "ticked" : name] = value;
  }
  return lacking;
}

// The page draws itself after it has loaded, which is too late for the browser to bring back how far
// it was scrolled. So the page keeps that in its entry of the history.
const scrollers = () => [document.scrollingElement, ...["heads", ...PICTURES].map(byId)];

function rememberScrolling() {
  history.replaceState(scrollers().map((each) => [each.scrollLeft, each.scrollTop]), "");
}

/** Scroll to where the user left this view. In one that is new here, show what it picks out. */
function restoreScrolling() {
  if (history.state) return scrollers().forEach((each, index) => each.scrollTo(...history.state[index]));
  const [list, card] = [byId("heads"), cards[view.open].item];
  list.scrollTop = card.offsetTop - (list.clientHeight - card.offsetHeight) / 2;
  pinnedElement()?.scrollIntoView({ block: "nearest", inline: "nearest" });
  scrollToLit();
}
