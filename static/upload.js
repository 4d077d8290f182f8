// The upload form's progress bar, and its size limit.

const megabytes = (bytes) => `${Math.round(bytes / 2 ** 20).toLocaleString("en-GB")} MB`;

document.addEventListener("change", ({ target }) => {
  if (!target.dataset.limit) return;
  const [file] = target.files;
  const limit = Number(target.dataset.limit);
  const advice = `An upload may be up to ${megabytes(limit)}. Zip the file, or export fewer years.`;
  target.setCustomValidity(file?.size > limit ? advice : "");
  target.reportValidity();
});

document.addEventListener("htmx:xhr:progress", ({ detail }) => {
  if (!detail.total) return;
  const share = detail.loaded / detail.total;
  document.querySelector("#sending progress").value = share;
  document.querySelector("#sending span").textContent =
    share < 1 ? `Uploading: ${Math.floor(100 * share)}%` : "Storing it, encrypted";
});
document.addEventListener("htmx:beforeRequest", () => {
  document.getElementById("sending").hidden = false;
});
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (!detail.successful) document.getElementById("sending").hidden = true;
});
