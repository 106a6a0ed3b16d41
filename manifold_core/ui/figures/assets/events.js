// The views' events on their way to the server (see pages/widgets/shell/views.py).
//
// Streamlit drops what is sent without a connection. So each event has a serial number, and the
// last of each kind is kept until a run of the page has answered it.

const unanswered = new Map();
let lastSerial = Date.now();
let reconnected = false;

addEventListener("lab-reconnect", () => (reconnected = true));

// Returns the event's serial number, unless the page does not listen for it.
export function sendEvent(component, event, value) {
  const { events, mounted } = component.data;
  if (!events.includes(event)) return undefined;
  const sent = { value, serial: ++lastSerial };
  unanswered.set(`${mounted} ${event}`, { mounted, event, sent });
  component.setTriggerValue(event, sent);
  return sent.serial;
}

// A run has ended, after the event with this serial number. Lost events wait for that, because a
// server that has forgotten the tab ignores them until it has drawn their views again.
export function answerEvents(serial, components) {
  for (const [name, { mounted, event, sent }] of unanswered) {
    const component = components.find(({ data }) => data.mounted === mounted);
    if (component && reconnected) component.setTriggerValue(event, sent);
    else if (!component || sent.serial <= serial) unanswered.delete(name);
  }
  reconnected = false;
}
