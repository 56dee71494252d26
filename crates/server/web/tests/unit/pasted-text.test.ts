import { expect, test } from "vitest";
import { hasFontSymbols, pastedText } from "../../src/editing/pasted-text";

test.each([
  ["a\r\nb\rc\vd\fe\u2028f\u2029g\u0085h\r\n\r\ni", "a\nb\nc\nd\ne\nf\ng\nh\n\ni"],
  ["\uf0b7\tone\ro\ttwo\r\uf0a7\tthree\r§\tfour", "• one\n  • two\n    • three\n    • four"],
  ["·\u00a0\u00a0\u00a0 one\no\u00a0\u00a0 two", "• one\n  • two"],
  ["•\tone\n\t◦\ttwo", "• one\n\t• two"],
  ["1.\tone\na)\ttwo\niv.\tfour", "1. one\na) two\niv. four"],
  ["5\u00a0mg co\u001etrimoxazole hy\u00adper\u0001\u0007", "5 mg co-trimoxazole hyper"],
])("%j becomes %j", (pasted, expected) => {
  expect(pastedText(pasted)).toBe(expected);
  expect(pastedText(expected)).toBe(expected);
});

test.each(["o/e well", "o 5", "§ 5150 hold", "K\t4·1\tmEq/L", "- one\n  * two", "Ø\tedema", "👩‍⚕️ ≥ 5 µg"])(
  "%j stays as it is",
  (text) => expect(pastedText(text)).toBe(text),
);

test("a symbol whose font is unknown is kept and reported, never guessed", () => {
  expect(pastedText("\uf0a3\tfever, K \uf0a3 3")).toBe("\uf0a3\tfever, K \uf0a3 3");
  expect(hasFontSymbols("K \uf0a3 3")).toBe(true);
  expect(hasFontSymbols(pastedText("\uf0b7\tK ≤ 3"))).toBe(false);
});

test("bullets and numbers that only the HTML has are put back, and none is doubled", () => {
  const html =
    '<p>Plan</p><ol start="2"><li><p>Na &amp; <b>K</b></p><ul><li>daily</li></ul></li><li>Home</li></ol>';
  expect(pastedText("Plan\nNa & K\ndaily\nHome", html)).toBe("Plan\n2. Na & K\n  • daily\n3. Home");
  expect(pastedText("Plan\nb.\tNa & K\n* daily\nc.\tHome", html)).toBe("Plan\nb. Na & K\n* daily\nc. Home");
});
