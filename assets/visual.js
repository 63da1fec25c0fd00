// A file dropped on the Video or Image tab is opened as a result or a prompt, unless it is the starting picture.
// Where the storyboard is showing, the files are its photos.
for (const type of ["dragover", "drop"]) {
  document.addEventListener(type, (event) => {
    const tab = event.target.closest?.(".visual-tab");
    if (!tab || event.target.closest(".picture-drop") || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (type !== "drop") return;
    const storyboard = tab.querySelector(".for-clip");
    const opener = (storyboard?.offsetParent ? storyboard : tab).querySelector(".prompt-tools input[type=file]");
    opener.files = event.dataTransfer.files;
    opener.dispatchEvent(new Event("change", { bubbles: true }));
  });
}

// Editing a caption ticks "Use my edits". Gradio's own input event misses a paste with the mouse.
addEventListener("input", ({ target }) => {
  if (target.matches(".look .caption textarea")) target.closest(".look").querySelector("[type=checkbox]:not(:checked)")?.click();
});
