// Streamlit adds to the history whenever the query changes. A setting is not a place to go back to.
const push = history.pushState.bind(history);
let pending;

function rewrite(url) {
  clearTimeout(pending);
  if (url.pathname !== location.pathname) return;
  try {
    history.replaceState(history.state, "", url);
  } catch {
    // Safari refuses more than a few changes a second, which a dragged slider exceeds.
    pending = setTimeout(rewrite, 1000, url);
  }
}

history.pushState = (state, title, target) => {
  const url = new URL(target, location.href);
  url.search = url.search.replaceAll("%2C", ",");
  if (url.pathname === location.pathname) rewrite(url);
  else push(state, title, target);
};

let observer;

export default function render({ data, parentElement, setTriggerValue }) {
  parentElement.ariaBusy = "false";
  if (data.query) rewrite(new URL(`?${data.query}`, location.href));
  // After a lost connection the page runs again, and the views then repeat their lost events.
  const app = document.querySelector("[data-testid=stApp]");
  observer?.disconnect();
  const own = (observer = new MutationObserver(() => {
    if (app.dataset.testConnectionState !== "CONNECTED") return;
    dispatchEvent(new Event("lab-reconnect"));
    setTriggerValue("reconnect", true);
  }));
  own.observe(app, { attributeFilter: ["data-test-connection-state"] });
  return () => own.disconnect();
}
