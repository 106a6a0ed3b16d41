// Keeps the choices made for each uploaded file in this browser, under the file's digest.
const ITEM = "manifold-lab file choices";
const MOST_FILES = 20;

export default function ({ data: { file, choices }, setTriggerValue }) {
  try {
    const stored = new Map(JSON.parse(localStorage.getItem(ITEM)));
    if (choices === null) {
      if (stored.has(file)) setTriggerValue("found", stored.get(file));
      return;
    }
    stored.delete(file);
    if (choices) stored.set(file, choices);
    localStorage.setItem(ITEM, JSON.stringify([...stored].slice(-MOST_FILES)));
  } catch (error) {
    // Storage may be full or switched off. The choices then last as long as the upload.
    console.warn(error);
  }
}
