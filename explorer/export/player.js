// Shows the frames of `frames.py`. It follows `keys.js` and `playback.js` in one script, and the
// page's own script follows it, to call `start`.
const letters = atob(byId("frames").textContent)
const packed = new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at))
const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))
const unpacked = await new Response(stream).json()
const { pieces, contents, runs } = unpacked
const markup = (content) => contents[content].map((n) => pieces[n]).join("")
// Safari refuses more than 100 changes of the address in 30 s.
const PAUSE_MS = 320

let run = runs[0]
let rank = 0
let unit = "round"
let selection = {}
let dismissed = false
let page = null
let pause = null
const onShow = new WeakMap()

// Stands in for the Panel model through which the playback controls talk to the app's server.
const listeners = { status: [], stops: [] }
const link = {
  status: {},
  ticks: [],
  answered: 0,
  on: (names, listener) => names !== "remove" && listeners[names === "stops" ? names : "status"].push(listener),
  send_msg(command) {
    obey(command)
    link.answered = command.number
    show()
  },
}

const nearest = (values, wanted) =>
  values.reduce((best, v, at) => (Math.abs(v - wanted) < Math.abs(values[best] - wanted) ? at : best), 0)

function seek(index) {
  rank = nearest(run.steps, index)
}

function advance(presses) {
  const index = run.steps[rank]
  const stops = run.stops[unit]
  if (presses > 0) seek(stops.filter((stop) => stop > index)[presses - 1] ?? run.steps.at(-1))
  else seek(stops.filter((stop) => stop < index).at(presses) ?? 0)
}

function obey(command) {
  if ("advance" in command) advance(command.advance)
  else if ("seek" in command) seek(command.seek)
  else if ("unit" in command) unit = command.unit
  else if (command.do === "deselect") selection = {}
  else if (command.do === "dismiss") dismissed = true
}

function isSelected(element) {
  const { variable, region } = element.dataset
  if ("region" in selection) {
    const inScope = element.closest("#model") && run.scopes[selection.region].includes(+variable)
    return region === selection.region || Boolean(inScope)
  }
  if (!("variable" in selection)) return false
  const holds = region && !element.closest("#scopes") && run.scopes[region].includes(+selection.variable)
  return variable === selection.variable || Boolean(holds)
}

function highlight() {
  for (const element of document.querySelectorAll("main [data-variable], main [data-region]")) {
    element.classList.toggle("selected", isSelected(element))
  }
  const column = document.querySelector("#scopes thead .selected")?.cellIndex
  for (const cell of document.querySelectorAll("#scopes td")) {
    cell.classList.toggle("selected", cell.cellIndex === column)
  }
}

function fill(element, content) {
  if (onShow.get(element) !== content) rewrite(element, markup(content))
  onShow.set(element, content)
}

function show() {
  for (const [part, content] of Object.entries(run.frames[rank])) {
    fill(byId(part), content)
  }
  highlight()
  const last = run.steps.at(-1)
  const thinned = run.steps.length <= last && !dismissed
  link.ticks = run.ticks
  link.status = {
    index: run.steps[rank],
    last,
    restarts: run.restarts,
    unit,
    growing: false,
    stopped: run.stopped,
    work: "",
    done: -1,
    error: false,
    notice: thinned ? `This page holds ${run.steps.length} of the run's ${last + 1} steps. The run file has them all.` : "",
  }
  for (const listener of listeners.status) listener()
  writeAddress()
}

function open(chosen, index = chosen.opening, isNew = false) {
  for (const listener of listeners.stops) listener()
  run = chosen
  selection = {}
  seek(index)
  writeAddress(isNew)
  show()
}

// The place is kept after the # of the address, which needs nothing of a server. A frame in a
// notebook has no address. With `isNew`, Back returns to the place before.
function writeAddress(isNew = false) {
  if (location.protocol === "about:" || (pause && !isNew)) return
  const hash = `#${new URLSearchParams(page.place())}`
  if (hash === location.hash) return
  history[isNew ? "pushState" : "replaceState"](null, "", hash)
  clearTimeout(pause)
  pause = setTimeout(() => ((pause = null), writeAddress()), PAUSE_MS)
}

// A whole number in an address, or undefined.
const whole = (text) => (/^\d{1,9}$/.test(text) ? Number(text) : undefined)

function press(target, event) {
  if (run.places[target.dataset.plot]) {
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(target.getScreenCTM().inverse())
    rank = nearest(run.places[target.dataset.plot], point.x)
  } else {
    const { variable, region } = target.dataset
    if (page.picked?.(variable)) return
    const again = variable === selection.variable && region === selection.region
    selection = again ? {} : region ? { region } : variable ? { variable } : {}
  }
  show()
}

// `place()` gives the keys of the address, and `visit(keys)` goes there. `picked(variable)` may take
// a press on the pictures for itself.
function start(own) {
  page = own
  const visit = () => {
    pause = clearTimeout(pause)
    page.visit(new URLSearchParams(location.hash.slice(1)))
  }
  window.addEventListener("popstate", visit)
  visit()
  listenForPresses(document.querySelector("main"), press, `${SELECTABLE}, svg`)
  const controls = byId("playback").attachShadow({ mode: "open" })
  controls.append(byId("playback").querySelector("template").content)
  render({ model: link, el: controls.querySelector(".playback") })
}
