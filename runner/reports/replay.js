// Redraws the decision regions over two inputs, for the update that the slider points at.
for (const figure of document.querySelectorAll(".replay")) {
  const run = JSON.parse(figure.querySelector("script").textContent);
  const slider = figure.querySelector("input");
  const canvas = figure.querySelector("canvas");
  const isLayer = run.classes.length > 2;
  const legendTop = canvas.height + 8;
  if (isLayer) canvas.height += 18 * Math.ceil(run.classes.length / 3);
  const pen = canvas.getContext("2d");
  const [left, top, width, height] = [60, 28, 410, 350];
  const [[x0, x1], [y0, y1]] = run.limits;
  const place = ([x, y]) => [left + ((x - x0) / (x1 - x0)) * width, top + ((y1 - y) / (y1 - y0)) * height];
  const short = (value) => String(Number(value.toPrecision(4)));

  const inputsAt = (point) => {
    const { binarize, products, offset, scale, divide_by, word_count } = run.transform;
    const raw = point.map((value, j) => {
      if (j >= point.length - word_count) return value;
      const divided = value / (divide_by ?? 1);
      return binarize === null ? divided : Number(divided >= binarize);
    });
    const x = [...raw, ...products.map((term) => term.reduce((product, j) => product * raw[j], 1))];
    return x.map((value, j) => (offset ? (value - offset[j]) / scale[j] : value));
  };

  // On paper 0.1 + 0.2 - 0.3 is a tie, so what is only rounding counts as one here too.
  const weigh = (w, x) => {
    const terms = [...x.map((value, j) => w[j] * value), w.at(-1), -run.level];
    return { z: terms.reduce((sum, term) => sum + term), rounding: 1e-14 * Math.max(...terms.map(Math.abs)) };
  };

  const classAt = (weights, point) => {
    const x = inputsAt(point);
    if (!isLayer) {
      const { z, rounding } = weigh(weights, x);
      return Number(Math.abs(z) <= rounding ? run.fires_at_tie : z > 0);
    }
    // The largest z wins, and the first of equals.
    const sums = weights.map((w) => weigh(w, x));
    let best = 0;
    sums.forEach(({ z, rounding }, k) => {
      if (z - sums[best].z > Math.max(rounding, sums[best].rounding)) best = k;
    });
    return best;
  };

  // A circle has no corners. After it come a triangle, a square, a diamond and a second triangle.
  const shapes = [
    null,
    [[0, -1.2], [1.1, 0.8], [-1.1, 0.8]],
    [[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
    [[0, -1.3], [1.3, 0], [0, 1.3], [-1.3, 0]],
    [[0, 1.2], [1.1, -0.8], [-1.1, -0.8]],
  ];

  const mark = ([x, y], target, size) => {
    pen.fillStyle = run.colours[target];
    const corners = shapes[target % shapes.length];
    pen.beginPath();
    if (corners) corners.forEach(([a, b]) => pen.lineTo(x + a * size, y + b * size));
    else pen.arc(x, y, size, 0, 7);
    pen.fill();
  };

  const drawAxes = () => {
    pen.font = "12px sans-serif";
    run.classes.forEach((name, target) => {
      const room = isLayer ? 140 : 200;
      const x = left + 6 + room * (target % 3);
      const y = isLayer ? legendTop + 18 * Math.floor(target / 3) : 12;
      mark([x, y], target, 5);
      pen.fillStyle = "#000";
      pen.textAlign = "left";
      pen.fillText(`class ${name}`, x + 10, y + 4, room - 20);
    });
    pen.fillText(short(x0), left, top + height + 15);
    pen.textAlign = "right";
    pen.fillText(short(x1), left + width, top + height + 15);
    pen.fillText(short(y0), left - 4, top + height);
    pen.fillText(short(y1), left - 4, top + 10);
    pen.textAlign = "center";
    pen.fillText(run.features[0], left + width / 2, top + height + 30, width);
    pen.rotate(-Math.PI / 2);
    pen.fillText(run.features[1], -(top + height / 2), 40, height - 40);
    pen.resetTransform();
  };

  const draw = () => {
    const step = Number(slider.value);
    const w = run.weights[step];
    pen.clearRect(left, top, width, height);
    for (let across = 0; across < width; across += 2) {
      for (let down = 0; down < height; down += 2) {
        const point = [x0 + ((across + 1) / width) * (x1 - x0), y1 - ((down + 1) / height) * (y1 - y0)];
        pen.fillStyle = run.shades[classAt(w, point)];
        pen.fillRect(left + across, top + down, 2, 2);
      }
    }
    run.points.forEach((point, i) => mark(place(point), run.targets[i], run.points.length < 30 ? 6 : 3));
    if (run.examples[step]) {
      pen.beginPath();
      pen.arc(...place(run.examples[step]), 11, 0, 7);
      pen.stroke();
    }
    const ringed = run.examples[step] ? ", on the ringed row" : "";
    const written = (own) => `${own.slice(0, -1).map(short).join(", ")}; bias ${short(own.at(-1))}. `;
    let weights = isLayer ? w.map((own, k) => `Weights for ${run.classes[k]}: ${written(own)}`) : [`Weights ${written(w)}`];
    if (weights.length > 5) weights = [`The layer has ${weights.length} neurons. `];
    figure.querySelector("output").textContent =
      `${run.labels[step]}${ringed}. ${weights.join("")}` +
      `They get ${run.right[step].toLocaleString("en")} of ${run.rows} right.`;
  };

  drawAxes();
  pen.beginPath();
  pen.rect(left, top, width, height);
  pen.clip();
  slider.max = run.weights.length - 1;
  slider.value = slider.max;
  slider.addEventListener("input", draw);
  draw();
}
