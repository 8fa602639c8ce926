// What Python put in the page, and the trees and scores that follow from it. Sentences and heads go
// by their places in `data`. A set of heads is a rising list of places.

const data = JSON.parse(document.getElementById("data").textContent);
const allHeads = [...data.heads.keys()];
const hasReference = data.protocols[0].sentences[0].reference !== null;

const sameHeads = (a, b) => a.join() === b.join();
const headNames = (heads) => heads.map((head) => data.heads[head].head).join(",");
const layerOf = (head) => allHeads.filter((each) => data.heads[each].layer === data.heads[head].layer);

async function inflate(text) {
  const packed = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

/** Each head's greys, largest weight and balusters, from what `packing.pack_attention` made. */
async function unpackAttention({ tokens, attention }) {
  const size = tokens.length;
  const peaks = new (attention.wide ? Float64Array : Float32Array)(await inflate(attention.peaks));
  const steps = new Uint32Array(await inflate(attention.steps));
  const greys = new Uint8Array(await inflate(attention.greys));
  return findBalusters(steps, peaks, allHeads.length, size).map((balusters, head) => ({
    balusters,
    greys: greys.subarray(head * size ** 2, (head + 1) * size ** 2),
    peak: Math.max(0, ...balusters.flatMap((each) => each.peaks)),
  }));
}

async function unpackData() {
  for (const protocol of data.protocols) {
    for (const sentence of protocol.sentences) sentence.heads = await unpackAttention(sentence);
  }
  for (const parser of data.parsers) {
    parser.protocol = data.protocols[parser.protocol];
    const { stored } = parser;
    if (!stored) continue;
    stored.placeOf = new Map(stored.sets.map((heads, place) => [heads.join(), place]));
    stored.scores = new Uint16Array(await inflate(stored.scores));
    stored.trees = await Promise.all(stored.trees.map(async (each) => new Int16Array(await inflate(each))));
  }
}

/** Whether the page can give the tree of these heads. It runs only the paper's method itself. */
const canShow = ({ stored }, heads) => !stored || stored.placeOf.has(heads.join());

function treeOf({ stored, protocol }, heads, sentence) {
  const { tokens, heads: attention } = protocol.sentences[sentence];
  if (!heads.length) return [];
  if (!stored) return bestTree(heads.map((head) => attention[head].balusters), tokens.length);
  const length = stored.trees[sentence].length / stored.sets.length;
  const start = stored.placeOf.get(heads.join()) * length;
  const numbers = [...stored.trees[sentence].subarray(start, start + length)];
  if (protocol.arcs) return numbers.map((head) => [head - 1]);
  return Array.from({ length: length / 2 }, (_, span) => numbers.slice(2 * span, 2 * span + 2));
}

/** The protocol's measures for each sentence, and lastly for all of them together. */
function scoresOf(parser, heads) {
  const { stored, protocol } = parser;
  if (!stored) {
    const counts = protocol.sentences.map(({ tokens, reference }, sentence) =>
      countSpans(treeOf(parser, heads, sentence), reference, tokens.length, protocol));
    return [...counts.map((each) => [each]), counts].map((some) => measure(some, protocol));
  }
  const [rows, columns] = [data.sentences.length + 1, protocol.measures.length];
  const start = stored.placeOf.get(heads.join()) * rows * columns;
  return Array.from({ length: rows }, (_, row) =>
    protocol.measures.map((_, column) => stored.scores[start + row * columns + column] / 1000));
}
