export function render({ model, el }) {
  const show = () => {
    el.innerHTML = model.html
  }
  model.on("html", show)
  show()
  // Not "click": while the run plays, the element may be replaced between press and release.
  el.addEventListener("pointerdown", (event) => {
    const target = event.target.closest("[data-variable], [data-region]")
    if (target && event.button === 0) {
      model.send_msg(Object.fromEntries(Object.entries(target.dataset).map(([k, v]) => [k, +v])))
    }
  })
}
