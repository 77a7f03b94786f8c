const TYPING = ".drawer, .MuiPopover-root, dialog, select, textarea, input:not([type=range])"

export function render({ model, el }) {
  const buttons = () => [...el.querySelectorAll("[data-action]")]
  const show = () => {
    const focused = el.getRootNode().activeElement
    el.innerHTML = model.html
    const same = (b) => b.dataset.action === focused?.dataset.action && b.value === focused.value
    buttons().find(same)?.focus()
    el.querySelector("[data-into-view]")?.scrollIntoView({ block: "nearest" })
  }
  model.on("html", show)
  show()

  el.addEventListener("click", (event) => {
    const target = event.target.closest("[data-action], [data-term]")
    if (!target) return
    const { action, term } = target.dataset
    if (action) model.send_msg({ action, value: target.value })
    else document.dispatchEvent(new CustomEvent("bucketscope:help", { detail: term }))
  })

  // What is typed travels with the press, a line for each field.
  el.addEventListener("submit", (event) => {
    event.preventDefault()
    const value = new FormData(event.target).getAll("entry").join("\n")
    model.send_msg({ action: event.target.dataset.submit, value })
  })

  const onKey = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return
    if (event.composedPath().some((node) => node.matches?.(TYPING))) return
    const target = buttons().find((b) => b.getAttribute("aria-keyshortcuts") === event.key)
    if (!target) return
    event.preventDefault()
    target.click()
  }
  const watching = () => el.querySelector("[data-watch-window]")
  // The server itself notices a closed tab only much later.
  const onClose = () => watching() && model.send_msg({ action: "close" })
  let size = 12
  const resizes = new ResizeObserver(() => {
    const now = watching() && Math.round(parseFloat(getComputedStyle(el).fontSize))
    if (now && now !== size) model.send_msg({ action: "text size", value: (size = now) })
  })
  resizes.observe(el)
  document.addEventListener("keydown", onKey)
  window.addEventListener("pagehide", onClose)
  model.on("remove", () => {
    resizes.disconnect()
    document.removeEventListener("keydown", onKey)
    window.removeEventListener("pagehide", onClose)
  })
}
