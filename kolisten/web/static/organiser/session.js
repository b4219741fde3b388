// The organiser's session. It outlives a reload and ends with the tab.
import { post, Refusal, request } from "../http.js";
import { knows, language, part, say, text } from "./words.js";

const STORED_AS = "kolisten:organiser";
const TIMEOUT_MS = 600_000;

export let session = "";
let tidyUp = () => {};

/** @param {() => void} action */
export function onSessionEnd(action) {
  tidyUp = action;
}

export function resumeSession() {
  try {
    useSession(sessionStorage.getItem(STORED_AS) ?? "");
  } catch {
    useSession("");
  }
}

/** @param {string} token */
function useSession(token) {
  session = token;
  try {
    sessionStorage.setItem(STORED_AS, token);
  } catch {
    // A frame on another site may have no storage, and a reload then asks for the password.
  }
  if (!token) tidyUp();
  part("sign-in").hidden = Boolean(token);
  part("desk").hidden = part("sign-out").hidden = !token;
  if (!token) part("password").focus();
}

/** @param {string} password */
export async function signIn(password) {
  useSession((await post("organiser/sign-in", { password })).session);
}

/** The reload leaves no result or clip in the page. */
export async function signOut() {
  const ending = ask("sign-out", (response) => response.text(), {}, "POST");
  useSession("");
  await ending;
  location.reload();
}

/**
 * @template Result
 * @param {string} path
 * @param {(response: Response) => Promise<Result>} read
 * @param {Record<string, string>} query
 * @returns {Promise<Result>}
 */
export function ask(path, read, query = {}, method = "GET") {
  const options = { method, headers: { "x-organiser-session": session } };
  return request(`organiser/${path}?${new URLSearchParams({ language, ...query })}`, read, options, TIMEOUT_MS);
}

/**
 * Runs a step, and says whether it worked. If it fails, the page shows why.
 * @param {() => Promise<unknown>} step
 */
export async function reporting(step) {
  try {
    await step();
    part("problem").hidden = true;
    return true;
  } catch (error) {
    const code = error instanceof Refusal ? error.code : "other";
    const message = error instanceof Error ? error.message : String(error);
    say("problem", () => text(knows(`error_${code}`) ? `error_${code}` : "error_other", { message }));
    part("problem").hidden = false;
    if (code === "sign_in") useSession("");
    return false;
  }
}
