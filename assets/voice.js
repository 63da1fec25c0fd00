// The Voice tab's player and line editor. The job view is redrawn as lines arrive, so the sound lives outside it.
const quartetVoice = (() => {
  const preview = new Audio(); // plays takes one by one until the whole recording exists
  const clip = new Audio(); // a saved voice's
  const view = () => document.getElementById("voice-job");
  const shown = (selector) => view().querySelector(`.job-result ${selector}`);
  const allShown = (selector) => [...view().querySelectorAll(`.job-result ${selector}`)];
  const shownJob = () => shown("[data-job]")?.dataset.job;
  const wordsOf = (line) => line.querySelector("[contenteditable]").textContent;

  let job = null; // the one being previewed
  let next = 0; // its take to play next
  let mode = "idle"; // or "waiting" for that take, "playing" or "paused"
  let gap = null; // the timer of the pause before that take
  let playAfter = null; // a new job is on its way to replace `playAfter.job`
  let edit = null; // while an edit is spoken: the job it changes, its line, and a still copy of the view
  let stopAt = Infinity;

  function setMode(value) {
    mode = view().dataset.preview = value;
    gap = clearTimeout(gap);
  }

  function announce(take) {
    const words = take && (take.speaker ? `${take.speaker}: ${take.text}` : take.text);
    view().style.setProperty("--now-playing", words ? `"${CSS.escape(words)}"` : "");
  }

  function play(audio) {
    audio.play().catch(({ name }) => {
      if (audio === preview && name === "NotAllowedError") setMode("paused"); // the browser wants a click
    });
  }

  function playRecording(line, alone) {
    const audio = shown(".recording audio");
    audio.currentTime = line.dataset.start;
    stopAt = alone ? Number(line.dataset.end) : Infinity;
    play(audio);
  }

  function advance() {
    if (mode !== "waiting" || gap) return;
    const take = JSON.parse(shown(".preview")?.dataset.lines ?? "[]")[next];
    if (take) {
      gap = setTimeout(() => playTake(take), next && take.pause * 1000);
    } else if (shown(".recording")) {
      const line = allShown(".lines > [data-opens]")[next];
      setMode("idle");
      if (line) playRecording(line, false);
    }
  }

  function playTake(take) {
    preview.src = take.url;
    next += 1;
    setMode("playing");
    announce(take);
    play(preview);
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

  function onRedraw() {
    if (shownJob() !== job) {
      preview.pause();
      [job, next] = [shownJob(), 0];
      setMode("idle");
      announce(null);
    }
    if (playAfter && job && job !== playAfter.job) {
      playAfter = null;
      setMode("waiting");
    }
    if (edit) endEditIfDone();
    advance();
  }

  // The view would empty while an edit is spoken, so a copy holds the reader's place.
  function beginEdit(line) {
    const copy = shown(".recording").cloneNode(true);
    const scrolled = shown(".lines").scrollTop;
    copy.inert = true;
    copy.querySelector(`[data-number="${line?.dataset.number}"]`)?.classList.add("retaking");
    shown("audio").pause();
    copy.querySelector(".now")?.classList.remove("now");
    view().append(copy);
    copy.querySelector(".lines").scrollTop = scrolled;
    [playAfter, edit] = [null, { job, number: line?.dataset.number, copy, scrolled }];
  }

  function endEditIfDone() {
    const arrived = job !== edit.job && shown(".recording");
    const stopped = job !== edit.job && view().querySelector('[data-state="failed"], [data-state="cancelled"]');
    if (arrived || stopped) endEdit();
  }

  function endEdit() {
    const { job: before, number, copy, scrolled } = edit;
    edit = null;
    copy.remove();
    if (shown(".lines")) shown(".lines").scrollTop = scrolled;
    const line = job !== before && shown(`[data-number="${number}"]`);
    if (line) playRecording(line, true);
  }

  function follow({ target }) {
    const now = target.currentTime;
    if (now >= stopAt) {
      target.pause();
      stopAt = Infinity;
    }
    for (const line of allShown(".lines > li")) {
      const isNow = !target.paused && line.dataset.start <= now && now < line.dataset.end;
      if (isNow && !line.classList.contains("now")) bringIntoList(line);
      line.classList.toggle("now", isNow);
    }
  }

  // Scrolls the list alone, and never from under the reader's hand.
  function bringIntoList(line) {
    const list = line.parentElement;
    const top = line.offsetTop - list.scrollTop;
    const isHidden = top < 0 || top + line.offsetHeight > list.clientHeight;
    if (isHidden && !list.matches(":hover, :focus-within")) list.scrollTo({ top: line.offsetTop, behavior: "smooth" });
  }

  function start(send) {
    // Every line that was typed in goes along, so that no edit is lost.
    function submit(line, format) {
      const changed = allShown(".lines > li").filter((each) => each === line || wordsOf(each) !== each.dataset.text);
      send({ lines: Object.fromEntries(changed.map((each) => [each.dataset.number, wordsOf(each)])), format });
      beginEdit(line);
    }
    const watched = { childList: true, subtree: true, attributeFilter: ["data-job", "data-lines", "data-state"] };
    new MutationObserver(onRedraw).observe(view(), watched);
    preview.onended = () => (setMode("waiting"), advance());
    view().addEventListener("timeupdate", follow, true);
    view().addEventListener("play", () => (preview.pause(), setMode("idle")), true);
    view().addEventListener("click", ({ target }) => {
      const { action, format } = target.dataset;
      if (action === "preview") togglePreview();
      if (action === "play") playRecording(target.closest("li"), true);
      if (action === "retake" || format) submit(target.closest(".lines > li"), format);
    });
    view().addEventListener("input", ({ target }) => {
      const line = target.closest(".lines > li");
      line?.classList.toggle("changed", wordsOf(line) !== line.dataset.text);
    });
    view().addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing || !event.target.isContentEditable) return;
      event.preventDefault();
      submit(event.target.closest("li"));
    });
  }

  function toggleClip(url) {
    if (!clip.paused && clip.src.endsWith(url)) return clip.pause();
    clip.src = url;
    play(clip);
  }

  return {
    start,
    toggleClip,
    playWhenReady: () => void (playAfter = { job: shownJob() }),
    // A refused edit leaves the recording as it was.
    editAnswered: (problem) => void (problem && edit && endEdit()),
  };
})();
