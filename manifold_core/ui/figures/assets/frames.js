// Asks the server for frames without a rerun of the page (see server/frames.py).

// The oldest answers are forgotten once all of them hold this many characters.
const MOST_REMEMBERED = 30e6;
const UNREACHABLE = { problem: "The server did not answer." };
const DECLINED = Symbol("declined");

// One request is under way at a time, and only the latest waits behind it.
export class Frames {
  #answers = new Map();
  #remembered = 0;
  #waiting = null;
  #last = null;
  #asked = 0;
  #shown = 0;
  busy = false;

  // `show(answer, request)` is called in the order of asking, but not for a request that a later
  // one has overtaken. The answer to one that failed is `{problem}`, which holds a sentence.
  constructor(show) {
    this.show = show;
  }

  // `url` comes from `views.frames`. A busy server may decline a request that is only `passing`.
  ask(url, request, passing = false) {
    const body = JSON.stringify(request);
    const turn = { url, body, request, passing, name: url + body, number: ++this.#asked };
    this.#last = turn;
    const known = this.#answers.get(turn.name);
    this.#waiting = known ? null : turn;
    if (known) this.#deliver(turn, known.answer);
    else if (!this.busy) this.#work();
  }

  // The last request is no longer a passing one.
  insist() {
    if (!this.#last?.passing || this.#last.number <= this.#shown) return;
    this.#waiting = this.#last = { ...this.#last, passing: false };
    if (!this.busy) this.#work();
  }

  // Nothing that has been asked so far will be shown.
  cancel() {
    this.#waiting = null;
    this.#shown = this.#asked;
  }

  #deliver({ number, request }, answer) {
    if (number <= this.#shown) return;
    this.#shown = number;
    this.show(answer, request);
  }

  async #work() {
    const turn = this.#waiting;
    this.#waiting = null;
    this.busy = true;
    const answer = this.#answers.get(turn.name)?.answer ?? (await this.#fetch(turn));
    this.busy = false;
    // The server starts on the next one while this one is drawn.
    if (this.#waiting) this.#work();
    if (answer !== DECLINED) this.#deliver(turn, answer);
  }

  async #fetch({ url, body, name, passing }) {
    try {
      const response = await fetch(passing ? `${url}?passing` : url, { method: "POST", body });
      if (response.status === 204) return DECLINED;
      const text = await response.text();
      const answer = JSON.parse(text);
      if (response.ok) this.#remember(name, answer, text.length);
      return answer;
    } catch {
      return UNREACHABLE;
    }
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
