// Starts the listener's page.
import { Connection } from "./connection.js";
import { recall, remember } from "./memory.js";
import { Steps } from "./steps.js";
import { View } from "./view.js";
import { Visit } from "./visit.js";

const root = /** @type {HTMLElement} */ (document.getElementById("kolisten"));
const locales = JSON.parse(`${document.getElementById("locales")?.textContent}`);
const english = recall("english") ?? document.documentElement.lang === "en";
const view = new View(root, locales, english ? "en" : "ko");
view.part("language").onclick = () => {
  view.useLanguage(view.language === "en" ? "ko" : "en");
  remember("english", view.language === "en");
};

// A Space's page scrolls the frame for Gradio's own interface. This page scrolls itself.
parent.postMessage({ type: "SET_SCROLLING", enabled: true }, "*");

const server = new Connection(view);
const steps = new Steps(view);
steps.run(async () => {
  await server.open();
  const greeting = await server.call("hello");
  await new Visit(view, server, steps, greeting).open();
});
