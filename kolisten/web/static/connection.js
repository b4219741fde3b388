// Talks to the server for one listener, and keeps each of their records until the Hub has it.
import { persist, post } from "./http.js";
import { forget, namesUnder, recall, remember } from "./memory.js";

// Each record has an entry of its own, so that two tabs never overwrite each other's.
const KEPT = "kept:";
const CHECK_EVERY_MS = 15_000;
const KEYS_A_REQUEST = 1000;
const RESEND_CHARACTERS = 100_000;

function browserKey() {
  if (!recall("key")) {
    const bytes = crypto.getRandomValues(new Uint8Array(16));
    remember("key", Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(""));
  }
  return recall("key");
}

export class Connection {
  held = [];
  #key = browserKey();
  #boot = "";
  #storage = null;
  #view;

  constructor(view) {
    this.#view = view;
  }

  // Resolves once the server has acknowledged, however long the network is away.
  async call(path, body = {}) {
    const send = (boot) => post(path, { key: this.#key, link: location.search, held: this.held, boot, ...body });
    const reply = await this.#persist(async () => {
      try {
        return await send(this.#boot);
      } catch (error) {
        if (error.code !== "restarted") throw error;
        // Earlier votes go first, so that this one is numbered and marked in the light of them.
        await this.#reconcile();
        return send("");
      }
    });
    if (reply.receipt) remember(KEPT + reply.receipt.key, reply.receipt.sealed);
    this.#warn(reply.storage);
    return reply;
  }

  async open() {
    await this.#persist(() => this.#reconcile());
    // A check that fails is simply made again later.
    const check = () => this.#reconcile().catch(() => {});
    setInterval(() => {
      const unsettled = this.#storage.place === "hub" && (this.#storage.cause || namesUnder(KEPT).length);
      if (unsettled || !document.hidden) check();
    }, CHECK_EVERY_MS);
    addEventListener("online", check);
  }

  async #persist(attempt) {
    let delayed = false;
    const result = await persist(attempt, (error) => {
      delayed = true;
      this.#view.complain(error.code);
    });
    if (delayed) this.#view.complain(null);
    return result;
  }

  async #reconcile() {
    const keys = namesUnder(KEPT);
    let reply;
    do {
      reply = await post("kept", { keys: keys.splice(0, KEYS_A_REQUEST) });
      for (const key of reply.safe) forget(KEPT + key);
      await this.#resend(reply.missing.map((key) => recall(KEPT + key)).filter(Boolean));
    } while (keys.length);
    this.#boot = reply.storage.boot;
    this.#warn(reply.storage);
  }

  async #resend(receipts) {
    while (receipts.length) {
      const batch = [];
      let size = 0;
      while (receipts.length && batch.length < 100 && size < RESEND_CHARACTERS) {
        size += receipts[0].length;
        batch.push(receipts.shift());
      }
      const { withdrawn } = await post("resend", { receipts: batch });
      for (const key of withdrawn) forget(KEPT + key);
    }
  }

  #warn(storage) {
    const view = this.#view;
    const { place, cause } = (this.#storage = storage);
    const key = place !== "hub" ? `storage_${place}` : cause && "storage_behind";
    view.say("storage", key, { cause: () => view.text(`cause_${cause}`), count: () => namesUnder(KEPT).length });
    view.reveal("storage", key);
  }
}
