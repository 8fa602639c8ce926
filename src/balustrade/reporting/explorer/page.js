// Shows the view, and changes it when a control is used.

// What a tokeniser may part from its neighbours where a user types no space.
const OWN_WORD = /n't|[^\p{L}\p{M}\p{N}]|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;
// Accents, and the vowel points of Hebrew and Arabic. The marks of other scripts are needed to spell.
const ACCENT = /[\u0300-\u036f]|(?=\p{M})[\u0590-\u06ff]/gu;
// Letters that Unicode does not take apart.
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i" };
const narrow = matchMedia("(max-width: 56rem)");

/** Text with plain letters and quotes, and one space before each word: a match starts where a word does. */
function searchable(text) {
  const letters = text.normalize("NFKD").toLowerCase().replace(ACCENT, "").normalize("NFC");
  const plain = letters.replace(/./gu, (each) => PLAIN_LETTERS[each] ?? each).replace(/[‘’‚`]/g, "'").replace(/''|[“”„«»]/g, '"');
  return ` ${plain.replace(OWN_WORD, " $& ")}`.replace(/\s+/g, " ").trimEnd();
}

function matches(search) {
  return [...data.sentences.keys()].filter((place) => searchable(data.sentences[place].text).includes(searchable(search)));
}

function search(text) {
  const found = matches(text);
  const stays = !found.length || found.includes(view.sentence);
  change(stays ? { search: text } : { search: text, sentence: found[0], pin: "" });
}

function listSentences() {
  const found = matches(view.search);
  const listed = [...data.sentences.keys()].filter((place) => found.includes(place) || place === view.sentence);
  const option = (place) => new Option(`${data.sentences[place].number}. ${data.sentences[place].text}`, place);
  byId("sentence").replaceChildren(...listed.map(option));
  byId("sentence").value = view.sentence;
  if (byId("search").value !== view.search) byId("search").value = view.search;
  byId("matches").textContent = view.search.trim() ? `${found.length} of ${data.sentences.length} match` : "";
}

function chooseParser(parser) {
  const scores = scoreNames(parser);
  change({ parser, pin: "", score: scores.includes(view.score) ? view.score : scores[0] });
}

/** Whether the scores of the heads that are on are held out. */
function heldOutNote() {
  const { parser, on } = view;
  if (parser.fitted || sameHeads(on, selectedSet(parser))) return parser.note;
  if (sameHeads(on, allHeads)) return "Held out: no reference tree chose these heads.";
  return "Not held out, if you chose these heads by their scores.";
}

function showScores() {
  const { parser, on, sentence } = view;
  const { measures, baseline } = parser.protocol;
  const text = (values) => values.map((value, index) => `${measures[index]} ${percent(value)}`).join(", ");
  const fill = (id, title, scores) => {
    const cells = [title];
    if (scores) cells.push(`This sentence: ${text(scores[sentence])}.`, `All ${data.sentences.length} here: ${text(scores.at(-1))}.`);
    byId(id).replaceChildren();
    for (const textContent of cells) html("td", { textContent }, byId(id));
  };
  const scored = hasReference && on.length > 0;
  fill("scores", `${on.length} of ${cards.length} heads on.`, scored && scoresOf(parser, on));
  if (hasReference) fill("baseline", `Baseline: ${baseline.title}.`, baseline.scores);
  const note = scored ? heldOutNote() : "";
  byId("held-out").textContent = note;
  byId("held-out").classList.toggle("warning", note.startsWith("Not"));
}

function heatmapOn(room, caption) {
  const { tokens, heads } = shownSentence();
  return drawHeatmap(headNames([view.open]), heads[view.open], tokens, view.parser.protocol, room, caption);
}

function treesOn(room, caption) {
  const { tokens, reference } = shownSentence();
  const tree = treeOf(view.parser, view.on, view.sentence);
  return drawTrees(tree, reference, tokens, view.parser.protocol, room, caption);
}

/** The room for a picture: its panel's. On a phone they lie below each other, and the page scrolls. */
function roomOf(id) {
  if (view.zoom === id) return UNLIMITED;
  return { width: byId(id).clientWidth, height: narrow.matches ? Infinity : byId(id).clientHeight };
}

function showZoom() {
  for (const id of PICTURES) {
    byId(id).classList.toggle("zoomed", view.zoom === id);
    byId(`zoom-${id}`).textContent = view.zoom === id ? "Fit" : "Full size";
  }
}

function toggleZoom(id) {
  change({ zoom: view.zoom === id ? "" : id });
  byId(id).parentElement.scrollIntoView({ block: "nearest" });
  scrollToLit();
}

function showHeatmap() {
  const { head, class: kind, baluster_length: length } = data.heads[view.open];
  const lengths = length ? `; mean baluster ${length.toFixed(1)}` : "";
  byId("head-title").textContent = `${head}: ${kind === "none" ? "no class" : kind}${lengths}`;
  byId("heatmap").replaceChildren(heatmapOn(roomOf("heatmap")));
  enterAt(byId("heatmap"));
}

function showTrees() {
  byId("tree").replaceChildren(treesOn(roomOf("tree")));
  enterAt(byId("tree"));
}

/** Change some fields of the view, and show again what depends on them. */
function change(fields) {
  Object.assign(view, fields);
  view.on = canShow(view.parser, view.ticked) ? view.ticked : allHeads;
  const changed = (...names) => names.some((name) => name in fields);
  byId("parser").value = view.parser.id;
  byId("about").textContent = view.parser.about;
  listSentences();
  showHeadsOn();
  showCommand();
  showZoom();
  if (changed("parser", "class", "score", "least", "sort")) {
    arrangeHeads();
    enterAt(byId("heads"));
  }
  if (changed("parser", "sentence")) drawThumbnails();
  if (changed("parser", "sentence", "ticked")) showScores();
  if (changed("parser", "sentence", "ticked", "zoom", "open")) showHeatmap();
  if (changed("parser", "sentence", "ticked", "zoom")) showTrees();
  if (!pinnedElement()) view.pin = "";
  point(null);
  writeAddress();
}

function followAddress() {
  const lacking = readAddress();
  change(view);
  restoreScrolling();
  if (lacking.length) say(`The address asks for ${lacking.join(" and ")}, which this page does not have.`);
}

/** The heads that are on, as a caption and a file's name have them. */
function titlesOfHeads() {
  const names = view.on.map((each) => headNames([each]));
  if (sameHeads(view.on, allHeads)) return ["All heads", "all-heads"];
  if (!names.length) return ["No heads", "no-heads"];
  if (names.length <= NAMED_HEADS) return [`Heads: ${listed(names)}`, names.join("-")];
  const { layer } = data.heads[view.on[0]];
  if (sameHeads(view.on, layerOf(view.on[0]))) return [`All heads of layer ${layer}`, `layer${layer}`];
  return [`Heads: ${listed(names)}`, `${names.length}-heads`];
}

function save(id) {
  const { number } = data.sentences[view.sentence];
  const head = headNames([view.open]);
  const where = `${data.title}, sentence ${number}`;
  const [inCaption, inName] = titlesOfHeads();
  const drawn = id === "tree"
    ? treesOn(UNLIMITED, [where, `From ${view.parser.title}`, inCaption])
    : heatmapOn(UNLIMITED, [`${where}, head ${head}`]);
  const what = id === "tree" ? [view.parser.id, inName, "trees"] : [head];
  const model = data.title.replace(/[^\p{L}\p{M}\p{N}.]+/gu, "-");
  savePicture(drawn, [model, `sentence${number}`, ...what].filter(Boolean).join("."), byId("format").value);
}

async function start() {
  document.title = `${data.title}: balustrade`;
  byId("title").textContent = data.title;
  byId("model").textContent = data.model;
  if (data.report) Object.assign(byId("report"), { href: data.report, hidden: false });
  byId("parser").append(...data.parsers.map(({ title, id }) => new Option(title, id)));
  await unpackData();

  byId("parser").onchange = ({ target }) => chooseParser(data.parsers[target.selectedIndex]);
  byId("search").oninput = ({ target }) => search(target.value);
  byId("sentence").onchange = ({ target }) => change({ sentence: Number(target.value), pin: "" });
  for (const id of PICTURES) {
    byId(`save-${id}`).onclick = () => save(id);
    byId(`zoom-${id}`).onclick = () => toggleZoom(id);
  }
  listenToHeads();
  listenToPictures();
  window.onhashchange = followAddress;
  history.scrollRestoration = "manual";
  document.addEventListener("scrollend", rememberScrolling, { capture: true });
  window.onresize = () => {
    showHeatmap();
    showTrees();
    point(null);
  };
  followAddress();
  document.body.dataset.ready = "";
}

start();
