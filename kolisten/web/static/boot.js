// Says why the page did not start. It is copied into the page and uses no recent syntax, so that it runs when
// the other scripts cannot be fetched or parsed.
(() => {
  const SLOW_MS = 10000;

  /** @param {string} cause */
  function explain(cause) {
    const notice = document.getElementById(cause);
    if (notice) notice.hidden = false;
  }

  /** @param {Event} event */
  function onError(event) {
    const unreadable = event instanceof ErrorEvent && /^(Uncaught )?SyntaxError/.test(event.message);
    explain(unreadable ? "too-old" : "not-loaded");
  }

  // A script that fails to load reports it only in the capturing phase.
  addEventListener("error", onError, true);
  addEventListener("click", (event) => {
    if (event.target === document.getElementById("reload")) location.reload();
  });
  addEventListener("DOMContentLoaded", () => {
    if (!("noModule" in document.createElement("script"))) explain("too-old");
  });
  setTimeout(() => explain("not-loaded"), SLOW_MS);
})();
