const PREFIX = "bucketscope:"
// Safari refuses more than 100 changes of the address in 30 s.
const PAUSE_MS = 320

function stored() {
  try {
    const ours = Object.entries(sessionStorage).filter(([key]) => key.startsWith(PREFIX))
    return ours.map(([key, text]) => [key.slice(PREFIX.length), text])
  } catch {
    return [] // The visitor has turned storage off.
  }
}

export function render({ model, el }) {
  watchConnection(model, el)
  let [pause, entries] = [null, model.entries]
  const write = () => {
    const fresh = entries !== model.entries
    if ((pause && !fresh) || !model.query || model.query === (location.search || "?")) return
    entries = model.entries
    clearTimeout(pause)
    history[fresh ? "pushState" : "replaceState"](null, "", model.query === "?" ? location.pathname : model.query)
    pause = setTimeout(() => ((pause = null), write()), PAUSE_MS)
  }
  model.on("query", write)
  const paint = () => Object.entries(model.colours).forEach((pair) => document.body.style.setProperty(...pair))
  model.on("colours", paint)
  paint()
  window.addEventListener("popstate", () => {
    const page = (query) => new URLSearchParams(query).get("page")
    pause = clearTimeout(pause)
    if (page(location.search) === page(model.query)) model.send_msg({ returned: location.search })
    else location.reload()
  })
  model.on("msg:custom", ({ slot, text }) => {
    if (!slot) return
    try {
      sessionStorage.removeItem(PREFIX + slot)
      if (text) sessionStorage.setItem(PREFIX + slot, text)
    } catch {
      if (text) model.send_msg({ full: slot })
    }
  })
  // The server itself notices a closed tab only much later.
  window.addEventListener("pagehide", () => model.send_msg({ closed: true }))
  el.style.fontSize = "var(--text)"
  new ResizeObserver(() => {
    model.text_size = Math.round(parseFloat(getComputedStyle(el).fontSize)) || model.text_size
  }).observe(document.documentElement)
  model.send_msg({ query: location.search, kept: stored() })
}
