// Streamlit inlines a component's script, so this one only fetches the real modules. It has no
// top-level await, on which WebKit can fail when a module is imported several times at once.
export default async function load(component) {
  const { default: render } = await import(new URL("lab/views/component.js", document.baseURI));
  return render(component);
}
