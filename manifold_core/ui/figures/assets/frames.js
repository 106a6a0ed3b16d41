// Asks the server for frames without a rerun of the page (see server/frames.py).

// The oldest answers are forgotten once all of them hold this many characters.
const MOST_REMEMBERED = 30e6;

// The requests are made by fetcher.js, which skips those that a later one has overtaken.
export class Frames {
  #answers = new Map();
  #remembered = 0;
  #fetcher = null;
  #awaited = null;
  #last = null;
  #asked = 0;
  #shown = 0;

  // `show(answer, request)` is called in the order of asking, but not for a request that a later
  // one has overtaken. The answer to one that failed is `{problem}`, which holds a sentence.
  constructor(show) {
    this.show = show;
  }

  get busy() {
    return Boolean(this.#awaited);
  }

  // Calling this early spares the first request the wait for the worker.
  start() {
    if (this.#fetcher) return;
    this.#fetcher = new Worker(new URL("fetcher.js", import.meta.url), { type: "module" });
    this.#fetcher.onmessage = ({ data: { turn, answer, length } }) => {
      const awaited = this.#awaited;
      if (turn.number === awaited?.number && turn.passing === awaited.passing) this.#awaited = null;
      if (length && !this.#answers.has(turn.name)) this.#remember(turn.name, answer, length);
      if (answer) this.#deliver(turn, answer);
    };
  }

  // `url` comes from `views.frames`. A busy server may decline a request that is only `passing`.
  ask(url, request, passing = false) {
    const [{ href }, body] = [new URL(url, document.baseURI), JSON.stringify(request)];
    const turn = { url: href, body, request, passing, name: url + body, number: ++this.#asked };
    this.#last = turn;
    const known = this.#answers.get(turn.name);
    this.#await(known ? null : turn);
    if (known) this.#deliver(turn, known.answer);
  }

  // The last request is no longer a passing one.
  insist() {
    if (!this.#last?.passing || this.#last.number <= this.#shown) return;
    this.#await((this.#last = { ...this.#last, passing: false }));
  }

  // Nothing that has been asked so far will be shown.
  cancel() {
    this.#await(null);
    this.#shown = this.#asked;
  }

  close() {
    this.cancel();
    this.#fetcher?.terminate();
    this.#fetcher = null;
  }

  #await(turn) {
    if (turn) this.start();
    this.#fetcher?.postMessage((this.#awaited = turn));
  }

  #deliver({ number, request }, answer) {
    if (number <= this.#shown) return;
    this.#shown = number;
    this.show(answer, request);
  }

  #remember(name, answer, length) {
    this.#answers.set(name, { answer, length });
    this.#remembered += length;
    for (const [oldest, held] of this.#answers) {
      if (this.#remembered <= MOST_REMEMBERED) break;
      this.#answers.delete(oldest);
      this.#remembered -= held.length;
    }
  }
}
