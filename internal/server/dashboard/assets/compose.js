// The form of a new campaign: its live preview, and the lists that only the browser knows.

export function compose(form, update) {
  const fields = form.elements;

  for (const select of form.querySelectorAll("[data-reread]")) {
    select.addEventListener("change", () => form.requestSubmit(fields.reread));
  }
  fields.reread.hidden = true;

  const chosen = fields.region.value;
  fields.region.append(...[...fields.region.options].slice(1).sort((a, b) => a.text.localeCompare(b.text)));
  fields.region.value = chosen;

  fields.zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
  fields.zone.list.append(...Intl.supportedValuesOf("timeZone").map((zone) => new Option(zone)));

  const showWriting = () => (document.getElementById("writing").hidden = fields.text_column.value !== "");
  fields.text_column.addEventListener("change", showWriting);
  showWriting();

  function insert(text) {
    fields.text.setRangeText(text, fields.text.selectionStart, fields.text.selectionEnd, "end");
    fields.text.focus();
    preview();
  }
  for (const chip of form.querySelectorAll("[data-column]")) {
    chip.addEventListener("click", () => insert(`{{${chip.dataset.column.replace(/[{}|]/g, " ")}}}`));
  }
  for (const chip of form.querySelectorAll("[data-template]")) {
    chip.addEventListener("click", () => insert(chip.dataset.template));
  }

  // One request at a time, and another afterwards if the form has changed meanwhile.
  let running = false, stale = false;
  async function preview() {
    stale = true;
    if (running) return;
    for (running = true; stale; ) {
      await new Promise((resume) => setTimeout(resume, 150));
      stale = false;
      await update("preview", `${form.action}/preview`, { method: "POST", body: new URLSearchParams(new FormData(form)) });
    }
    running = false;
  }
  form.addEventListener("input", preview);
}
