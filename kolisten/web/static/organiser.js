// The organiser's page: live results, the state of the Hub sync, clips and downloads.
import { post, request, sleep } from "./http.js";
import { element } from "./view.js";

const REFRESH_MS = 10_000;
const RESULTS_TIMEOUT_MS = 600_000;
const CLIPS_LISTED = 50;

const part = (id) => document.getElementById(id);
const clipUrls = new Map();
let session = "";

const get = (path, as) =>
  request(
    `organiser/${path}`,
    (response) => response[as](),
    { headers: { "x-organiser-session": session } },
    RESULTS_TIMEOUT_MS,
  );

async function reporting(step) {
  try {
    await step();
    part("problem").hidden = true;
  } catch (error) {
    part("problem").textContent = error.code === "offline" ? "The server cannot be reached." : error.message;
    part("problem").hidden = false;
    if (error.code === "sign_in") useSession("");
  }
}

function useSession(token) {
  session = token;
  part("sign-in").hidden = Boolean(token);
  part("desk").hidden = !token;
}

async function clipUrl(number) {
  if (!clipUrls.has(number)) clipUrls.set(number, URL.createObjectURL(await get(`clips/${number}`, "blob")));
  return clipUrls.get(number);
}

function describeSync({ place, hub }) {
  if (place === "local") return "Votes are only local: HF_TOKEN is not set.";
  if (place === "ephemeral") return "Votes are only local, and will be lost when this Space restarts. Set HF_TOKEN.";
  const last = hub.last_success ? new Date(hub.last_success).toLocaleTimeString() : "never";
  const exposed = hub.public ? "The repo is public, so listeners can read the answers." : "";
  return `Hub: ${hub.repo}. Votes not on it yet: ${hub.unsent_votes}. Last sync: ${last}. ${hub.problem} ${exposed}`;
}

function downloadButton(name) {
  const save = async () => {
    const href = URL.createObjectURL(await get(`files/${name}`, "blob"));
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return element("button", { type: "button", onclick: () => reporting(save) }, `↓ ${name}`);
}

function showStatus(status) {
  document.title = `${status.title}: organiser`;
  part("sync").textContent = describeSync(status);
  part("sync").classList.toggle("warn", Boolean(!status.hub || status.hub.problem || status.hub.public));
  part("damaged").replaceChildren(...(status.hub?.damaged ?? []).map((line) => element("li", {}, line)));
  if (!part("downloads").children.length) part("downloads").append(...status.downloads.map(downloadButton));
}

async function listClips() {
  const clips = (await get("clips", "json")).map((fields, number) => ({ number, label: fields.join(" · ") }));
  const item = ({ number, label }) => {
    const play = async () => {
      part("player").src = await clipUrl(number);
      await part("player").play();
    };
    return element("li", {}, element("button", { type: "button", onclick: () => reporting(play) }, `▶ ${label}`));
  };
  part("search").oninput = () => {
    const words = part("search").value.normalize().toLowerCase().split(/\s+/);
    const found = clips.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)));
    part("clips").replaceChildren(...found.slice(0, CLIPS_LISTED).map(item));
  };
  part("search").oninput();
}

// The frame runs no script, so this page fetches its clips, and keeps the reader's place through a refresh.
async function showReport(html) {
  const frame = part("report");
  const folds = () => [...frame.contentDocument.querySelectorAll("details")];
  const [top, open] = [frame.contentWindow.scrollY, folds().map((fold) => fold.open)];
  await new Promise((resolve) => Object.assign(frame, { onload: resolve, srcdoc: html }));
  folds().forEach((fold, index) => (fold.open = open[index] ?? fold.open));
  frame.contentWindow.scrollTo({ top, behavior: "instant" });
  // In a frame without an address, a link to a heading would load this page instead.
  for (const link of frame.contentDocument.querySelectorAll('a[href^="#"]')) link.href = `about:srcdoc${link.hash}`;
  for (const audio of frame.contentDocument.querySelectorAll('audio[src^="#clip-"]')) {
    audio.src = await clipUrl(Number(audio.getAttribute("src").slice("#clip-".length)));
  }
}

async function follow() {
  const own = session;
  let shown = null;
  for (; session === own; await sleep(REFRESH_MS)) {
    if (document.hidden && shown !== null) continue;
    await reporting(async () => {
      const status = await get("status", "json");
      showStatus(status);
      const playing = [...part("report").contentDocument.querySelectorAll("audio")].some((audio) => !audio.paused);
      if (status.seq === shown || playing) return;
      part("freshness").textContent = "Computing the results…";
      await showReport(await get("files/page.html", "text"));
      part("freshness").textContent = `Results as of ${new Date().toLocaleTimeString()}. They follow new votes.`;
      shown = status.seq;
    });
  }
}

part("sign-in").onsubmit = (event) => {
  event.preventDefault();
  reporting(async () => {
    useSession((await post("organiser/sign-in", { password: part("password").value })).session);
    part("password").value = "";
    follow();
    await listClips();
  });
};
