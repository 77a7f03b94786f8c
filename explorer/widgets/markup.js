// Gives a function that replaces the content of `el`, and keeps how far its parts are scrolled.
function writer(el) {
  let [shown, scrolled] = [null, false]
  el.addEventListener("scroll", () => (scrolled = true), true)
  return (html) => {
    if (html === shown) return
    const scrolling = () => [...el.querySelectorAll(".body, .scroll")]
    // Reading a position lays the page out, so that waits until the visitor has scrolled here.
    const places = scrolled ? scrolling().map((part) => [part.scrollLeft, part.scrollTop]) : []
    rewrite(el, (shown = html))
    scrolling().forEach((part, rank) => places[rank] && part.scrollTo(...places[rank]))
  }
}

export function render({ model, el }) {
  const write = writer(el)
  let writers = []
  const showParts = () => writers.forEach(([rank, write]) => write(model.parts[rank] ?? ""))
  const show = () => {
    write(model.html)
    writers = [...el.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, writer(part)])
    showParts()
    el.querySelectorAll(".plot").forEach((place, rank) => place.insertAdjacentHTML("afterbegin", `<slot name="plot-${rank}"></slot>`))
    el.querySelector("[data-into-view]")?.scrollIntoView({ block: "nearest" })
  }
  model.on("html", show)
  model.on("parts", showParts)
  show()

  listenForPresses(el, (target) => model.send_msg({ ...target.dataset }))
  el.addEventListener("submit", (event) => {
    event.preventDefault()
    model.send_msg({ do: event.target.dataset.submit, value: new FormData(event.target).getAll("entry").join("\n") })
  })
  el.addEventListener("click", (event) => {
    const term = event.target.closest("[data-term]")?.dataset.term
    if (term) document.dispatchEvent(new CustomEvent("bucketscope:help", { detail: term }))
  })
  el.addEventListener("click", (event) => {
    const button = event.target.closest("section > .enlarge")
    button?.setAttribute("aria-pressed", button.parentElement.classList.toggle("enlarged"))
  })
  listenForKeys(model, (key, event) => {
    if (key === "Escape") el.querySelector(".enlarged > .enlarge")?.click()
    const target = el.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`)
    if (!target || event.repeat) return
    event.preventDefault()
    target.click()
  })
}
