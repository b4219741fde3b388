// Gradio runs this once the page's HTML is in place, with `element` set to it.
const base = `${location.pathname.replace(/\/$/, "")}/gradio_api/kolisten`;
import(`${location.origin}${base}/static/main.js`).then((page) => page.run(element.querySelector("#kolisten")));
