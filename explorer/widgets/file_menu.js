function save(name, content) {
  const text = atob(content)
  const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i))
  const href = URL.createObjectURL(new Blob([bytes]))
  Object.assign(document.createElement("a"), { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60000)
}

export function render({ model, el }) {
  el.innerHTML = `<div class=controls><button popovertarget=menu></button></div>${model.html}<input type=file hidden>`
  const [opener, menu, chooser] = ["[popovertarget]", "#menu", "input"].map((s) => el.querySelector(s))
  const label = () => (opener.textContent = model.busy ? "Preparing…" : model.label)
  model.on("busy", label)
  label()
  const offer = () => menu.querySelectorAll("[data-extension='.map']").forEach((item) => (item.hidden = !model.maximises))
  model.on("maximises", offer)
  offer()

  menu.addEventListener("click", (event) => {
    const target = event.target.closest("button")
    if (!target) return
    menu.hidePopover()
    const { extension, figure = "" } = target.dataset
    if (extension) model.send_msg({ extension, figure })
    else chooser.click()
  })

  uploader(model, chooser)
  model.on("msg:custom", (data) => "content" in data && save(data.name, data.content))
}
