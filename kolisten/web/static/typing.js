// Finds slips in a typed answer. It sees only the answer, so what it offers gives nothing of the sentence away.
import { request } from "./http.js";

/** @typedef {{ cause: "held" | "doubled" | "layout" | "nothing", text: string }} Fix */

// A number may well have a dozen zeros.
const HELD_KEY = /(\p{L})\1{4,}|(\p{N})\2{14,}/gu;
const LONE_JAMO = /[ㄱ-ㅣ]/;
const DOUBLED = /^(.{4,}?)(?:\s*\1)+$/su;
const LONGEST_CHECKED = 5000;
const FEWEST_KEYSTROKES = 4;
const PATIENCE_MS = 3000;
// Ways to say "I understood nothing", without spaces or punctuation.
const NOTHING = [
  /^$/,
  /^(잘|전혀|하나도)?(모르겠|몰라|모름|모릅|못알아[듣들]|못들|안들[려림립]|알아들을수없|이해가?안[됨돼되])[었겠]?(음|다|어요?|요|습니다|니다)?$/,
  /^(idk|dunno|noidea|nothing|unintelligible|inaudible|i?(dontknow|(didnt|couldnt|cant)(understand|hear)(it|anything)?))$/,
];

/**
 * The Korean that the text spells if it was typed with the keyboard on English. The server's scorer has that rule,
 * and applies it to a stored answer too, so nothing is lost when the question fails.
 * @param {string} text
 * @returns {Promise<string | null>}
 */
async function koreanOfKeys(text) {
  if ((text.match(/[a-z]/gi) ?? []).length < FEWEST_KEYSTROKES) return null;
  const options = { method: "POST", body: JSON.stringify({ text }) };
  return request("keystrokes", (response) => response.json(), options, PATIENCE_MS).catch(() => null);
}

/** @param {string} text */
function saysNothing(text) {
  const letters = text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  return NOTHING.some((pattern) => pattern.test(letters));
}

/**
 * The answer with every slip mended, and the first slip that was found.
 * @param {string} typed
 * @param {string} language the study's
 * @returns {Promise<Fix | null>}
 */
export async function findFix(typed, language) {
  /** @type {[Fix["cause"], (text: string) => string | Promise<string>][]} */
  const repairs = [
    ["held", (text) => text.replace(HELD_KEY, (_, letter, digit) => (letter ?? digit).replace(LONE_JAMO, ""))],
    ["doubled", (text) => (text.length > LONGEST_CHECKED ? text : text.replace(DOUBLED, "$1"))],
    ["layout", async (text) => (language === "ko" && (await koreanOfKeys(text))) || text],
  ];
  let text = typed.normalize().trim();
  /** @type {Fix["cause"] | undefined} */
  let cause;
  for (const [slip, repair] of repairs) {
    const mended = (await repair(text)).trim();
    if (mended !== text) [cause, text] = [cause ?? slip, mended];
  }
  if (saysNothing(text)) return { cause: "nothing", text: "" };
  return cause ? { cause, text } : null;
}
