// What every exported page starts with: its theme, and what it remembers.
const byId = (id) => document.getElementById(id)

// The reader may have turned storage off, and a frame in a notebook has none.
function recall(key) {
  try {
    return JSON.parse(sessionStorage.getItem(`bucketscope-site:${key}`))
  } catch {
    return null
  }
}

function remember(key, value) {
  try {
    sessionStorage.setItem(`bucketscope-site:${key}`, JSON.stringify(value))
  } catch {}
}

const theme = document.documentElement.classList
theme.toggle("dark", recall("dark") ?? matchMedia("(prefers-color-scheme: dark)").matches)
byId("theme").onclick = () => remember("dark", theme.toggle("dark"))
