// The organiser's page: live results, the state of the Hub sync, clips and downloads.
import { persist } from "../http.js";
import { element } from "../view.js";
import { listClips } from "./clips.js";
import { downloadButton } from "./downloads.js";
import { isPlaying, playOneAtATime, show } from "./frames.js";
import { ask, reporting, resumeSession, session, signIn, signOut } from "./session.js";
import { language, part, preferredLanguage, say, text, useLanguage } from "./words.js";

/**
 * @typedef {object} Hub
 * @property {string} repo
 * @property {boolean} public
 * @property {string} problem
 * @property {string} left_behind
 * @property {string | null} last_success
 * @property {number} unsent_votes
 * @property {string[]} damaged
 */
/** @typedef {{ title: string, place: string, hub: Hub | null, seq: number, downloads: string[] }} Status */

const REFRESH_MS = 10_000;

const frame = /** @type {HTMLIFrameElement} */ (part("report"));
let shown = "";
let refreshing = false;

/** @param {Date} time */
const clockTime = (time) => time.toLocaleTimeString(language);

/** @param {Status} status */
function describeSync({ place, hub }) {
  if (!hub) return text(place);
  const last = hub.last_success ? clockTime(new Date(hub.last_success)) : text("never");
  const state = text("hub", { repo: hub.repo, unsent: hub.unsent_votes, last });
  return [state, hub.problem, hub.left_behind, hub.public && text("public")].filter(Boolean).join(" ");
}

/** @param {Status} status */
function showStatus(status) {
  document.title = `${status.title}: ${text("heading")}`;
  say("sync", () => describeSync(status));
  part("sync").classList.toggle("warn", Boolean(!status.hub || status.hub.problem || status.hub.public));
  part("damaged").replaceChildren(...(status.hub?.damaged ?? []).map((line) => element("li", {}, line)));
  if (!part("downloads").children.length) part("downloads").append(...status.downloads.map(downloadButton));
}

async function showResults() {
  /** @type {Status} */
  const status = await ask("status", (response) => response.json());
  showStatus(status);
  if (!part("found").textContent) await listClips();
  const [version, asked] = [`${status.seq} ${language}`, new Date()];
  if (version === shown || isPlaying(frame)) return;
  if (!shown) say("freshness", () => text("computing"));
  const html = await ask("files/page.html", (response) => response.text());
  if (isPlaying(frame)) return;
  await show(frame, html);
  say("freshness", () => text("as_of", { time: clockTime(asked) }));
  shown = version;
}

async function refresh() {
  if (!session || refreshing || (document.hidden && shown)) return;
  const began = language;
  refreshing = true;
  await reporting(showResults);
  refreshing = false;
  if (language !== began) await refresh();
}

async function start() {
  await persist(() => useLanguage(preferredLanguage()));
  const password = /** @type {HTMLInputElement} */ (part("password"));
  part("sign-in").onsubmit = async (event) => {
    event.preventDefault();
    await reporting(() => signIn(password.value));
    if (session) [password.value, shown] = ["", ""];
    await refresh();
  };
  part("sign-out").onclick = () => reporting(signOut);
  part("language").onclick = () => reporting(() => useLanguage(language === "ko" ? "en" : "ko")).then(refresh);
  playOneAtATime(document);
  document.addEventListener("visibilitychange", refresh);
  setInterval(refresh, REFRESH_MS);
  resumeSession();
  await refresh();
}

start();
