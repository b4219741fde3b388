// The organiser's page: the state of each study, live results, the state of the Hub sync, clips and downloads.
import { persist } from "../http.js";
import { listClips } from "./clips.js";
import { downloadButton } from "./downloads.js";
import { empty, isPlaying, pauseAllBut, playOneAtATime, show } from "./frames.js";
import { ask, onSessionEnd, reporting, resumeSession, session, signIn, signOut } from "./session.js";
import { showStudies } from "./studies.js";
import { language, part, preferredLanguage, say, text, useLanguage, write } from "./words.js";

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
/**
 * @typedef {object} Status
 * @property {string} title
 * @property {import("./studies.js").StudyState[]} studies
 * @property {string} place
 * @property {Hub | null} hub
 * @property {number} seq
 * @property {string[]} downloads
 */

const REFRESH_MS = 10_000;

const frame = /** @type {HTMLIFrameElement} */ (part("report"));
const menus = [...document.querySelectorAll("details")];
let chosen = ""; // the study whose results are wanted
/** @type {{ study: string, version: string } | null} null until a session's first results, since a restart ends it */
let shown = null;
let refreshing = false;
let asksAgain = false;

/** @param {Date} time */
const clockTime = (time) => time.toLocaleTimeString(language);

/** @param {Status} status */
function describeSync({ place, hub }) {
  if (!hub) return text(place);
  const last = hub.last_success ? clockTime(new Date(hub.last_success)) : text("never");
  const state = text("hub", { repo: hub.repo, unsent: hub.unsent_votes, last });
  return [state, hub.problem, hub.left_behind, hub.public && text("public")].filter(Boolean).join(" ");
}

const actions = {
  /** @param {string} study */
  choose(study) {
    chosen = study;
    pauseAllBut(null);
    refresh();
  },
  /** @param {string} study */
  async reopen(study) {
    if (await reporting(() => ask("reopen", (response) => response.text(), { study }, "POST"))) await refresh();
  },
};

/** @param {Status} status */
function showStatus(status) {
  if (!status.studies.some(({ id }) => id === chosen)) chosen = status.studies[0].id;
  document.title = `${status.title}: ${text("heading")}`;
  showStudies(status.studies, chosen, actions);
  say("sync", () => describeSync(status));
  part("sync").classList.toggle("warn", Boolean(!status.hub || status.hub.problem || status.hub.public));
  write(part("damaged"), (status.hub?.damaged ?? []).join("\n"));
  if (!part("files").children.length) part("files").append(...status.downloads.map(downloadButton));
}

async function showResults() {
  /** @type {Status} */
  const status = await ask("status", (response) => response.json());
  showStatus(status);
  if (!shown) await listClips();
  const [study, version, asked] = [chosen, `${status.seq} ${language}`, new Date()];
  if (study !== shown?.study) {
    say("freshness", () => text("computing"));
    await empty(frame);
    shown = { study, version: "" };
  }
  // A newer list may no longer have the clip that is playing.
  if (version === shown.version || isPlaying(frame)) return;
  const html = await ask("files/page.html", (response) => response.text(), { study });
  if (isPlaying(frame) || !shown) return;
  const clipsArrived = show(frame, html);
  shown.version = version;
  say("freshness", () => text("as_of", { time: clockTime(asked) }));
  reporting(() => clipsArrived);
}

async function refresh() {
  asksAgain = refreshing;
  if (!session || refreshing || (document.hidden && shown)) return;
  refreshing = true;
  if (!(await reporting(showResults)) && !shown?.version) say("freshness", () => "");
  refreshing = false;
  if (asksAgain) await refresh();
}

/** @param {EventTarget | null} kept */
function closeMenusBut(kept) {
  for (const menu of menus) if (menu !== kept) menu.open = false;
}

async function start() {
  await persist(() => useLanguage(preferredLanguage()));
  const password = /** @type {HTMLInputElement} */ (part("password"));
  part("sign-in").onsubmit = async (event) => {
    event.preventDefault();
    if (await reporting(() => signIn(password.value))) password.value = "";
    await refresh();
  };
  onSessionEnd(() => {
    shown = null;
    pauseAllBut(null);
    // An open dialog would take every click that is meant for the form.
    /** @type {HTMLDialogElement} */ (part("clip")).close();
  });
  part("sign-out").onclick = () => reporting(signOut);
  part("language").onclick = () => reporting(() => useLanguage(language === "ko" ? "en" : "ko")).then(refresh);
  for (const menu of menus) menu.ontoggle = () => menu.open && closeMenusBut(menu);
  part("tools").onkeydown = (event) => void (event.key === "Escape" && closeMenusBut(null));
  playOneAtATime(document);
  document.addEventListener("visibilitychange", refresh);
  setInterval(() => refreshing || refresh(), REFRESH_MS);
  resumeSession();
  await refresh();
}

start();
