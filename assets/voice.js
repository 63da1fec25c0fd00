// The Voice tab's player. The job view is redrawn as lines arrive, so the sound lives outside it.
const quartetVoice = (() => {
  const GAP_MS = 300;
  const preview = new Audio(); // plays lines one by one until the whole recording exists
  const clip = new Audio();
  const shown = (selector) => document.querySelector(`#voice-job ${selector}`);
  const shownJob = () => shown("[data-job]")?.dataset.job;

  let job = null; // the one being previewed
  let next = 0; // its line to play next
  let mode = "idle"; // or "waiting" for that line, "playing" or "paused"
  let wish = null; // what to play once a new job comes into view
  let stopAt = Infinity;

  function setMode(value) {
    mode = document.body.dataset.voicePreview = value;
  }

  function play(audio) {
    audio.play().catch(() => audio === preview && setMode("paused")); // the browser wants a click
  }

  function playRecording(line, alone) {
    const audio = shown(".recording audio");
    audio.currentTime = line.dataset.start;
    stopAt = alone ? Number(line.dataset.end) : Infinity;
    play(audio);
  }

  function advance() {
    if (mode !== "waiting") return;
    const lines = shown(".preview")?.dataset.lines;
    const url = lines && JSON.parse(lines)[next];
    if (url) {
      preview.src = url;
      next += 1;
      setMode("playing");
      play(preview);
    } else if (shown(".recording")) {
      const line = document.querySelectorAll("#voice-job .lines > [data-opens]")[next];
      setMode("idle");
      if (line) playRecording(line, false);
    }
  }

  function onRedraw() {
    if (shownJob() !== job) {
      preview.pause();
      [job, next] = [shownJob(), 0];
      setMode("idle");
    }
    if (wish && job && job !== wish.not) {
      const line = wish.line && shown(`[data-number="${wish.line}"]`);
      if (line) {
        line.scrollIntoView({ block: "nearest" });
        playRecording(line, true);
      } else if (!wish.line) setMode("waiting");
      if (line || !wish.line) wish = null;
    }
    advance();
  }

  function togglePreview() {
    if (mode === "playing" || mode === "waiting") {
      preview.pause();
      setMode("paused");
    } else if (mode === "paused" && next > 0 && !preview.ended) {
      setMode("playing");
      play(preview);
    } else {
      setMode("waiting");
      advance();
    }
  }

  function playWhenReady(line) {
    wish = { line, not: shownJob() };
  }

  function follow({ target }) {
    if (!target.matches("#voice-job audio")) return;
    const now = target.currentTime;
    if (now >= stopAt) {
      target.pause();
      stopAt = Infinity;
    }
    for (const line of document.querySelectorAll("#voice-job .lines > li"))
      line.classList.toggle("now", !target.paused && line.dataset.start <= now && now < line.dataset.end);
  }

  function start(sendRetake) {
    const retake = (line) => {
      playWhenReady(line.dataset.number);
      sendRetake({ number: line.dataset.number, text: line.querySelector("[contenteditable]").textContent });
    };
    const view = document.getElementById("voice-job");
    new MutationObserver(onRedraw).observe(view, { childList: true, subtree: true, attributeFilter: ["data-job", "data-lines"] });
    preview.onended = () => {
      setMode("waiting");
      setTimeout(advance, GAP_MS);
    };
    view.addEventListener("timeupdate", follow, true);
    view.addEventListener("play", () => (preview.pause(), setMode("idle")), true);
    view.addEventListener("click", ({ target }) => {
      const action = target.dataset.action;
      if (action === "preview") togglePreview();
      if (action === "play") playRecording(target.closest("li"), true);
      if (action === "retake") retake(target.closest("li"));
    });
    view.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !event.target.isContentEditable) return;
      event.preventDefault();
      retake(event.target.closest("li"));
    });
    document.addEventListener("click", ({ target }) => {
      if (!target.dataset.clip) return;
      if (!clip.paused) return clip.pause();
      clip.src = target.dataset.clip;
      play(clip);
    });
  }

  return { start, playWhenReady: (line) => void playWhenReady(line) };
})();
