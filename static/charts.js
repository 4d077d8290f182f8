// Draws each components/chart.html. Plotly is fetched only by pages that have a chart.
"use strict";

(() => {
  // Without the last of these, Plotly offers to send the chart's data to its cloud.
  const config = { responsive: true, displayModeBar: false, showSendToCloud: false };
  // Plotly adds inline styles for maps, which the page's policy refuses, unless this id is taken.
  const MAP_STYLES = "17ae9e42e4fa3e7c06fe95ec91b1119e5a4c05dc79afabe050bbaba88da47580";
  let library;

  function loadLibrary(source) {
    library ??= new Promise((onload, onerror) => {
      document.head.append(Object.assign(document.createElement("meta"), { id: MAP_STYLES }));
      document.head.append(Object.assign(document.createElement("script"), { src: source, onload, onerror }));
    });
    return library;
  }

  // Plotly does not draw again for paper, which would cut a wide chart off.
  function letShrink(plot) {
    for (const svg of plot.querySelectorAll(".main-svg")) {
      svg.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${svg.getAttribute("height")}`);
    }
  }

  async function draw(plot) {
    const { data, layout } = JSON.parse(plot.nextElementSibling.textContent);
    plot.dataset.state = "loading";
    plot.style.height = `${layout.height}px`;
    try {
      // Labels are measured once, so the font must have arrived.
      await Promise.all([loadLibrary(plot.dataset.library), document.fonts.ready]);
      await Plotly.newPlot(plot, data, layout, config);
      plot.on("plotly_afterplot", () => letShrink(plot));
      letShrink(plot);
      plot.dataset.state = "drawn";
    } catch {
      plot.hidden = true;
      plot.parentElement.querySelector("details").open = true;
    }
  }

  // A chart inside a closed <details> has no width until it is opened.
  function drawVisible() {
    for (const plot of document.querySelectorAll(".chart .plot:not([data-state])")) {
      if (!plot.closest("details:not([open])")) draw(plot);
    }
  }

  document.addEventListener("DOMContentLoaded", drawVisible);
  document.addEventListener("htmx:afterSettle", drawVisible);
  document.addEventListener("toggle", drawVisible, true);
})();
