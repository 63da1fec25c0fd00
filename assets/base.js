// Scrolls to an element unless its top is already well in view.
function quartetReveal(id) {
  const element = document.getElementById(id);
  const { top } = element.getBoundingClientRect();
  if (top < 0 || top > innerHeight - 160) element.scrollIntoView({ behavior: "smooth", block: "start" });
}

// A reload comes back to the same tab, where a running job is.
function quartetKeepTab() {
  document.getElementById(sessionStorage.quartetTab)?.click();
  addEventListener("pagehide", () => {
    sessionStorage.quartetTab = document.querySelector("#tabs > .tab-wrapper [role=tab][aria-selected=true]")?.id;
  });
}
