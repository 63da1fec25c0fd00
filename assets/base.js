// Scrolls to an element unless its top is already well in view.
function quartetReveal(id) {
  const element = document.getElementById(id);
  const { top } = element.getBoundingClientRect();
  if (top < 0 || top > innerHeight - 160) element.scrollIntoView({ behavior: "smooth", block: "start" });
}
