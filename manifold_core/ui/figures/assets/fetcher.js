// A worker that fetches frames for frames.js. During a drag the page's own thread puts drawing
// first, so it would leave the server idle between one answer and the next request.

const UNREACHABLE = { answer: { problem: "The server did not answer." } };

// One request is under way at a time, and only the latest waits behind it.
let [waiting, busy, last] = [null, false, null];

// An `answer` has a `length` if it may be remembered. There is none if the server declined.
async function fetched({ url, body, passing }) {
  try {
    const response = await fetch(passing ? `${url}?passing` : url, { method: "POST", body });
    if (response.status === 204) return {};
    const text = await response.text();
    return { answer: JSON.parse(text), length: response.ok && text.length };
  } catch {
    return UNREACHABLE;
  }
}

// A message is a request, or null to withdraw the one that waits.
onmessage = async ({ data }) => {
  waiting = data;
  if (busy) return;
  busy = true;
  while (waiting) {
    const turn = waiting;
    waiting = null;
    const repeats = last?.length && last.turn.name === turn.name;
    last = { ...(repeats ? last : await fetched(turn)), turn };
    postMessage(last);
  }
  busy = false;
};
