// What outlasts a reload. In a Space's frame a private window denies all storage, and then nothing does.
const quartetKept = (() => {
  try {
    return sessionStorage;
  } catch {
    return {};
  }
})();

// Scrolls to an element unless its top is already well in view.
function quartetReveal(id) {
  const element = document.getElementById(id);
  const { top } = element.getBoundingClientRect();
  if (top < 0 || top > innerHeight - 160) element.scrollIntoView({ behavior: "smooth", block: "start" });
}

// A reload comes back to the same tab, where a running job is.
function quartetKeepTab() {
  document.getElementById(quartetKept.tab)?.click();
  addEventListener("pagehide", () => {
    quartetKept.tab = document.querySelector("#tabs > .tab-wrapper [role=tab][aria-selected=true]")?.id;
  });
}
