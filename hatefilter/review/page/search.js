// The search is blind to case, accents, kinds of quotation mark, HTML escapes and line breaks.
const ESCAPE = /&(?:amp;)*(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z]\w{1,30});|<br ?\/?>/;
const UNPLAIN = new RegExp(`${ESCAPE.source}|[^\\0-\\x7f]|\``, "giu");
const LOOKALIKES = [[/[‘’‚‛ʼ´`′]/g, "'"], [/[“”„‟«»]/g, '"'], [/[‐-―−]/g, "-"], [/ς/g, "σ"]];
const foldedUnits = new Map();

function unescaped(escape) {
  if (escape.startsWith("<")) return " ";
  // Only the escape is parsed, in a document that runs and loads nothing.
  const once = escape.replace(/^&(amp;)+(?=.)/i, "&");
  return new DOMParser().parseFromString(`<p>${once}`, "text/html").body.textContent;
}

function foldUnit(unit) {
  if (!foldedUnits.has(unit)) {
    const letters = ("&<".includes(unit[0]) ? unescaped(unit) : unit).toLowerCase();
    const plain = LOOKALIKES.reduce((text, [odd, usual]) => text.replace(odd, usual), letters);
    foldedUnits.set(unit, plain.normalize("NFKD").replace(/[\p{M}\p{Cf}]/gu, ""));
  }
  return foldedUnits.get(unit);
}

const folded = (text) => text.replace(UNPLAIN, foldUnit).toLowerCase();

// Each word must be there, anywhere. Words in quotation marks must follow each other.
function termsOf(query) {
  return [...folded(query).matchAll(/"\s*([^"\s][^"]*)"?|[^\s"]+/g)].map(([word, phrase]) =>
    new RegExp((phrase ?? word).trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"), "g"));
}

function hasTerms(row, terms) {
  return terms.every((term) =>
    (row.searchable ??= folded([textOf(row), row.author, row.id].join("\0"))).search(term) >= 0);
}

// For each UTF-16 unit of the text, whether it is part of a match.
function foundIn(text, terms) {
  const isFound = new Uint8Array(text.length);
  if (!terms.length) return isFound;
  const units = [...text.matchAll(new RegExp(`${UNPLAIN.source}|[^]`, "giu"))];
  const pieces = units.map(([unit]) => folded(unit));
  const unitAt = units.flatMap((unit, at) => Array(pieces[at].length).fill(unit));
  for (const match of terms.flatMap((term) => [...pieces.join("").matchAll(term)])) {
    const last = unitAt[match.index + match[0].length - 1];
    isFound.fill(1, unitAt[match.index].index, last.index + last[0].length);
  }
  return isFound;
}

// `parts` are plain and weighty by turns. A match may lie across them.
function highlighted(parts, terms) {
  const isFound = foundIn(parts.join(""), terms);
  let offset = 0;
  return parts.map((part, at) => {
    const node = element(at % 2 ? "mark" : "span");
    const own = isFound.subarray(offset, (offset += part.length));
    for (let start = 0, end; start < part.length; start = end) {
      end = own.indexOf(1 - own[start], start);
      if (end < 0) end = part.length;
      const piece = part.slice(start, end);
      node.append(own[start] ? Object.assign(element("mark", piece), { className: "found" }) : piece);
    }
    return node;
  });
}
