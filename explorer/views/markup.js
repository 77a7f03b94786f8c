export function render({ model, el }) {
  let scrolled = false
  el.addEventListener("scroll", () => (scrolled = true), true)
  const show = () => {
    const scrolling = () => [...el.querySelectorAll(".body, .scroll")]
    // Reading a position lays the page out, so that waits until the visitor has scrolled here.
    const places = scrolled ? scrolling().map((part) => [part.scrollLeft, part.scrollTop]) : []
    el.innerHTML = model.html
    scrolling().forEach((part, rank) => places[rank] && part.scrollTo(...places[rank]))
  }
  model.on("html", show)
  show()
  // Not "click": while the run plays, the element may be replaced between press and release.
  el.addEventListener("pointerdown", (event) => {
    const target = event.target.closest("[data-variable], [data-region], [data-do]")
    if (target && event.button === 0) model.send_msg({ ...target.dataset })
  })
  // A button pressed from the keyboard sends a click and no pointer event.
  el.addEventListener("click", (event) => {
    if (event.detail === 0 && event.target.dataset.do) model.send_msg({ ...event.target.dataset })
  })
}
