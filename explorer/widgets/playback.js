const ICONS = {
  first: "M6 5h2.5v14H6zM19 5v14l-9.5-7z",
  back: "M15.5 4.5 17.5 6.5 12 12l5.5 5.5-2 2L8 12z",
  play: "M8 4.5v15L20 12z",
  pause: "M6.5 5h4v14h-4zM13.5 5h4v14h-4z",
  forward: "M8.5 4.5 6.5 6.5 12 12l-5.5 5.5 2 2L16 12z",
  last: "M15.5 5H18v14h-2.5zM5 5v14l9.5-7z",
}
const UNITS = {
  round: "Stop at every step: each round, choice and move",
  move: "Stop after each move",
  bucket: "Stop at the end of each bucket",
}
// Where "Run to" can go, and the key for each.
const STOPS = { split: ["next split", "s"], regret: ["next regret", "r"], bucket: ["selected bucket", "b"] }
const STEPS_PER_SECOND = [0.5, 1, 2, 5, 20]

// The visitor's choice outlives the controls, which are made anew whenever their page is shown.
let speed = 1

const button = (name, label, key) =>
  `<button class="${name}" aria-label="${label}" title="${label} (${key})">
     <svg viewBox="0 0 24 24"><path d="${ICONS[name]}"/></svg>
   </button>`

const TEMPLATE = `
  <div class="bar">
    <div class="buttons">
      ${button("first", "First step", "Home")} ${button("back", "Step back", "←")}
      ${button("play", "Play", "Space")} ${button("forward", "Step forward", "→")}
      ${button("last", "Last step", "End")}
    </div>
    <div class="units" role="group" aria-label="Step by">
      by ${Object.entries(UNITS).map(([unit, tip]) => `<button value="${unit}" title="${tip}">${unit}</button>`).join("")}
    </div>
    <select aria-label="Speed" title="Steps a second while playing">
      ${STEPS_PER_SECOND.map((n) => `<option value="${n}">${n}/s</option>`).join("")}
    </select>
    <select class="stops" aria-label="Run to">
      <option value="" hidden>run to…</option>
      ${Object.entries(STOPS).map(([stop, [text, key]]) => `<option value="${stop}">${text} (${key.toUpperCase()})</option>`).join("")}
    </select>
    <div class="timeline" title="Ticks mark the ends of buckets, and a dot the lower bound's restart">
      <svg preserveAspectRatio="none"><path/><path class="restart"/></svg>
      <input type="range" min="0" value="0" aria-label="Timeline">
    </div>
    <span class="position"></span>
    <div class="work" role="status"><progress></progress><span></span><button>Cancel</button></div>
  </div>
  <div class="notice" role="alert"><span></span><button aria-label="Dismiss">✕</button></div>`

// Sends one command at a time. Presses that wait are added up, and only the last seek is kept.
function commander(model) {
  const waiting = []
  let sent = model.answered
  const idle = () => model.answered === sent
  const flush = () => {
    if (idle() && waiting.length) model.send_msg({ ...waiting.shift(), number: ++sent, stops: model.stops })
  }
  model.on("stops", () => (waiting.length = 0))
  model.on("answered", flush)
  const send = (command) => {
    const last = waiting.at(-1) ?? {}
    if (last.advance * command.advance > 0) last.advance += command.advance
    else if ("seek" in last && "seek" in command) last.seek = command.seek
    else waiting.push(command)
    flush()
  }
  return { send, idle }
}

export function render({ model, el }) {
  el.innerHTML = TEMPLATE
  const find = (selector) => el.querySelector(selector)
  const { send, idle } = commander(model)
  const slider = find("input")
  const atEnd = () => model.status.index === model.status.last && !model.status.growing
  let timer = null

  const setPlaying = (playing) => {
    clearInterval(timer)
    const tick = () => idle() && send({ advance: 1 })
    timer = playing ? setInterval(tick, 1000 / speed) : null
    find(".play").setAttribute("aria-label", playing ? "Pause" : "Play")
    find(".play path").setAttribute("d", playing ? ICONS.pause : ICONS.play)
  }
  const byHand = (command) => {
    setPlaying(false)
    send(command)
  }
  const actions = {
    first: () => byHand({ seek: 0 }),
    back: () => byHand({ advance: -1 }),
    forward: () => byHand({ advance: 1 }),
    last: () => byHand({ seek: 2 ** 30 }),
    play: () => {
      setPlaying(timer === null)
      if (timer !== null) send(atEnd() ? { seek: 0 } : { advance: 1 })
    },
  }
  for (const [name, action] of Object.entries(actions)) find(`.${name}`).onclick = action
  for (const unit of el.querySelectorAll(".units button")) {
    unit.onclick = () => send({ unit: unit.value })
  }
  find("select").value = speed
  find("select").onchange = (event) => {
    speed = event.target.value
    setPlaying(timer !== null)
    event.target.blur()
  }
  find(".stops").onchange = ({ target }) => {
    byHand({ to: target.value })
    target.value = ""
    target.blur()
  }
  slider.oninput = () => byHand({ seek: slider.valueAsNumber })
  find(".work button").onclick = () => send({ do: "cancel" })
  find(".notice button").onclick = () => send({ do: "dismiss" })

  const keys = {
    ArrowLeft: actions.back,
    ArrowRight: actions.forward,
    " ": actions.play,
    Home: actions.first,
    End: actions.last,
    Escape: () => send({ do: "deselect" }),
    ...Object.fromEntries(Object.entries(STOPS).map(([to, [, key]]) => [key, () => byHand({ to })])),
  }
  listenForKeys(model, (key, event) => {
    if (!(key in keys)) return
    event.preventDefault()
    if (!(event.repeat && key === " ")) keys[key]()
  })
  // The server itself notices a closed tab only much later.
  const onLeave = () => model.send_msg({ do: "leave", number: model.answered })
  window.addEventListener("pagehide", onLeave)
  model.on("remove", () => {
    setPlaying(false)
    window.removeEventListener("pagehide", onLeave)
  })

  const show = () => {
    const { index, last, restarts, unit, growing, stopped, work, done, notice, error } = model.status
    slider.max = last
    if (idle()) slider.value = index
    if (idle() && atEnd()) setPlaying(false)
    find(".timeline svg").setAttribute("viewBox", `0 0 ${Math.max(last, 1)} 1`)
    find(".timeline .restart").setAttribute("d", restarts.map((x) => `M${x} 0.6h0`).join(""))
    find(".position").textContent =
      `step ${index} of ${last}${growing ? "+" : ""}${stopped ? ", stopped early" : ""}`
    find(".position").style.minWidth = `${8 + 2 * `${last}`.length}ch`
    for (const choice of el.querySelectorAll(".units button")) {
      choice.setAttribute("aria-pressed", choice.value === unit)
    }
    find(".work").hidden = !work
    find(".work span").textContent = work
    done < 0 ? find("progress").removeAttribute("value") : (find("progress").value = done)
    find(".notice").hidden = !notice
    find(".notice").classList.toggle("error", error)
    find(".notice span").textContent = notice
  }
  const showTicks = () =>
    find(".timeline path").setAttribute("d", model.ticks.map((x) => `M${x} 0v1`).join(""))
  model.on(["status", "answered"], show)
  model.on("ticks", showTicks)
  model.on("stops", () => setPlaying(false))
  show()
  showTicks()
}
