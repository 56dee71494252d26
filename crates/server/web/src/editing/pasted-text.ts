// Makes plain text of what word processors put on the clipboard.

/** Word ends a paragraph with CR, and a line within one with a vertical tab. */
const LINE_BREAK = /\r\n|[\r\v\f\u0085\u2028\u2029]/g;
const FIXED_SPACE = /[\u00a0\u2007\u202f]/g;
/** Zero-width spaces, soft hyphens, and the stand-ins for pictures and cell ends. */
const INVISIBLE = /[\u200b\ufeff\u00ad\ufffc]|(?![\t\n])\p{Cc}/gu;

/**
 * Word's bullets are letters of the Symbol, Courier and Wingdings fonts. They come as those letters, or moved to
 * U+F000 and up. Plain text has no indentation, but by default each level has a bullet of its own.
 */
const BULLETS: [RegExp, string][] = [
  [/^[•·●\uf0b7\uf0d8\uf076]$/, "• "],
  [/^[o◦○]$/, "  • "],
  [/^[§▪■\uf0a7]$/, "    • "],
  [/^\uf0fc$/, "✓ "],
  [/^\uf0fe$/, "☑ "],
];
/** An "o" or a "§" is a bullet only before a tab or a wide gap: "o/e" and "§ 5150" are text. */
const LINE_START = /^([ \t]*)(?:([•·●◦○▪■\uf000-\uf0ff])[ \t]*|([o§])(?:\t| {2})[ \t]*)/gm;
const NUMBER_AND_TAB = /^([ \t]*(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)])\t/gim;
const HAS_MARKER = /^\s*(?:[-–*•✓☑]|\w{1,4}[.)])\s/;

/** `html` is the clipboard's other flavour. The words always come from `plain`. */
export function pastedText(plain: string, html = ""): string {
  const text = plain
    .replace(LINE_BREAK, "\n")
    .replace(FIXED_SPACE, " ")
    .replaceAll("\u001e", "-")
    .replace(INVISIBLE, "")
    .replace(LINE_START, withBullet)
    .replace(NUMBER_AND_TAB, "$1 ");
  return withMarkers(text, listItems(html));
}

/** What these mean depends on a font that the text has left behind: U+F0A3 is "≤" in one and a box in another. */
export function hasFontSymbols(text: string): boolean {
  return /[\uf020-\uf0ff]/.test(text);
}

function withBullet(whole: string, indent: string, symbol?: string, letter?: string): string {
  const bullet = BULLETS.find(([glyphs]) => glyphs.test(symbol ?? letter ?? ""))?.[1];
  if (!bullet) return whole;
  return indent ? indent + bullet.trimStart() : bullet;
}

interface Item {
  marker: string;
  letters: string;
}

/** Word for the web, like any page, has its bullets and numbers only in the HTML. */
function withMarkers(text: string, items: Item[]): string {
  let next = 0;
  const lines = text.split("\n").map((line) => {
    const item = items[next];
    const marker = HAS_MARKER.exec(line)?.[0] ?? "";
    const isBare = item?.letters === lettersOf(line);
    if (!item || !(isBare || item.letters === lettersOf(line.slice(marker.length)))) return line;
    next += 1;
    return isBare && !/^\s*[-–*•✓☑]\s/.test(line) ? item.marker + line.trimStart() : line;
  });
  return lines.join("\n");
}

/** Reads the tags only: the page's security policy lets no foreign HTML become a document. */
function listItems(html: string): Item[] {
  const items: Item[] = [];
  /** For each open list its next number, or null if it has bullets. */
  const lists: (number | null)[] = [];
  let isInFirstLine = false;
  for (const [, name = "", attributes = "", words = ""] of html.matchAll(/<(\/?\w+)([^<>]*)>([^<]*)/g)) {
    const tag = name.toLowerCase();
    const numberIn = (key: string) =>
      Number(new RegExp(`\\s${key}=["']?(\\d+)`).exec(attributes)?.[1] ?? NaN);
    if (tag === "ul") lists.push(null);
    else if (tag === "ol") lists.push(numberIn("start") || 1);
    else if (tag === "/ul" || tag === "/ol") lists.pop();
    if (tag === "li") {
      const number = lists.at(-1) ?? null;
      if (number !== null) lists[lists.length - 1] = number + 1;
      const level = Math.min(numberIn("data-aria-level") || lists.length || 1, 9);
      const marker = "  ".repeat(level - 1) + (number === null ? "• " : `${String(number)}. `);
      items.push({ marker, letters: "" });
      isInFirstLine = true;
    } else if (/^(?:\/?[uo]l|\/li|\/p|\/div|br)$/.test(tag)) isInFirstLine = false;
    const item = items.at(-1);
    if (item && isInFirstLine) item.letters += lettersOf(words.replace(/&#?\w+;/g, ""));
  }
  return items.filter(({ letters }) => letters !== "");
}

/** Only ASCII, which is the same whether or not the HTML uses entities. */
function lettersOf(text: string): string {
  return text.replace(/[^a-z\d]/gi, "");
}
