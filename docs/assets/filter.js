// Keep the rows of the table of names that hold every word typed.
document.getElementById("name-filter")?.addEventListener("input", (event) => {
  const words = event.target.value.toLowerCase().split(/\s+|::/);
  for (const row of document.querySelectorAll("article tbody tr")) {
    const text = row.textContent.toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
});
