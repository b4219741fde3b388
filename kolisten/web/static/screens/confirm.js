// Asks before a step that would throw something away. Not window.confirm, which a Space's frame may block.

/**
 * @param {import("../view.js").View} view
 * @param {string} question the key of the question; its answer's key ends in _yes
 * @param {string} consequence
 * @returns {Promise<boolean>}
 */
export function confirmed(view, question, consequence) {
  view.say("question", question);
  view.say("consequence", consequence);
  view.show("confirm", "cancel");
  return new Promise((resolve) => {
    view.say("confirm", `${question}_yes`).onclick = () => resolve(true);
    view.part("cancel").onclick = () => resolve(false);
  });
}
