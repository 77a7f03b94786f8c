// Follows `glossary.js`, and puts it on the page.
const root = byId("help").attachShadow({ mode: "open" })
root.append(byId("help").querySelector("template").content)
const el = root.querySelector(".glossary")
render({ model: { html: el.innerHTML, on() {} }, el })
document.addEventListener("click", (event) => {
  const term = event.target.closest("[data-term]")?.dataset.term
  if (term) document.dispatchEvent(new CustomEvent("bucketscope:help", { detail: term }))
})
