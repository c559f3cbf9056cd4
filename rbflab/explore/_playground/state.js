// The state is all that the user has chosen. It is never changed in place, and `fit` turns it into a network.

const MOST = { k: 100, points: 2000, classes: 6, steps: 1000 };
const LIMITS = { noise: [0, 0.8], k: [1, MOST.k], sigma: [0.05, 5], ridge: [0, 100] };
const STRETCHES = [0.001, 1000];

const START = {
  data: "spirals", // one of SHAPES, or "own"
  noise: 0.15,
  own: { points: [], names: ["0", "1", "2"], unit: 1 }, // one unit of the map is `unit` of the user's
  k: 12,
  sigma: 0.7,
  ridge: 0.001,
  bias: true,
  centres: "kmeans", // or "per_class", or "hand"
  hand: [], // [x1, x2, stretch] for each kernel, whose width is stretch * sigma
  challenge: "",
  validation: false, // whether to draw the validation points
};

/** Wrap a function so that it is not run again while its arguments stay the same. */
function remembered(compute) {
  let before = [],
    result;
  return (...now) => {
    if (now.some((value, i) => value !== before[i])) [before, result] = [now, compute(...now)];
    return result;
  };
}

/** The fraction of points whose largest output is for their own class, or null if there are none. */
function accuracy(f, y, classes) {
  const winner = (i) => f.reduce((best, f_j, j) => (f_j[i] > f[best][i] ? j : best), 0);
  const right = y.filter((label, i) => classes[winner(i)] === label);
  return y.length ? right.length / y.length : null;
}

function split(points) {
  const part = (held) => points.filter((point) => point[3] === held);
  const [X, X_val] = [0, 1].map((held) => part(held).map(([x1, x2]) => [x1, x2]));
  const [y, y_val] = [0, 1].map((held) => part(held).map((point) => point[2]));
  const classes = [...new Set(y)].sort();
  const Y = classes.map((label) => y.map((own) => Number(own === label)));
  const groups = classes.map((label) => X.filter((_, i) => y[i] === label));
  const gaussian = X.length ? accuracy(gaussianOutputs(groups, X_val), y_val, classes) : null;
  return { points, X, y, X_val, y_val, classes, Y, groups, gaussian, distinct: countDistinct(X) };
}

function train({ X, Y, y, X_val, y_val, classes }, c, sigma, bias, ridge) {
  const H = activations(X, c, sigma);
  const { W, w0 } = leastSquares(H, Y, bias, ridge);
  const training = accuracy(outputs(H, W, w0), y, classes);
  const validation = accuracy(outputs(activations(X_val, c, sigma), W, w0), y_val, classes);
  return { c, sigma, W, w0, training, validation };
}

function trainWithOneWidth(data, c, sigma, bias, ridge) {
  return train(data, c, Array(c.length).fill(sigma), bias, ridge);
}

function trainByHand(data, hand, sigma, bias, ridge) {
  const c = hand.map(([x1, x2]) => [x1, x2]);
  const widths = hand.map(([, , stretch]) => stretch * sigma);
  return train(data, c, widths, bias, ridge);
}

/** Return fit(state), which does again only the steps that a change affects. */
function newFitter() {
  const sampled = remembered(samplePoints);
  const parts = remembered(split);
  const overall = remembered((data, k) => kmeans(data.X, Math.min(k, data.distinct), newRandom()));
  const perClass = remembered((data, k) =>
    kmeansPerClass(data.groups, Math.min(k, data.distinct), newRandom),
  );
  const baseline = remembered(trainWithOneWidth);
  const placed = remembered(trainByHand);

  return (state) => {
    const { k, sigma, bias, ridge, hand } = state;
    const own = state.data === "own";
    const data = parts(own ? state.own.points : sampled(state.data, state.noise));
    const facts = { data, names: own ? state.own.names : START.own.names, unit: own ? state.own.unit : 1 };
    if (!data.X.length) return { ...facts, c: [], sigma: [], training: null, validation: null, kmeans: null };
    const byKmeans = baseline(data, overall(data, k), sigma, bias, ridge);
    const network = {
      kmeans: () => byKmeans,
      per_class: () => trainWithOneWidth(data, perClass(data, k), sigma, bias, ridge),
      hand: () => placed(data, hand, sigma, bias, ridge),
    }[state.centres]();
    return { ...facts, ...network, kmeans: byKmeans.validation };
  };
}

// Each function below returns a change to the state.

const byHand = (hand) => ({ centres: "hand", hand, k: hand.length });
const kernelsOf = (state, { c, sigma }) => c.map((c_k, k) => [...c_k, sigma[k] / state.sigma]);

/** Keep the centres that the user has placed. Drop the last ones, or add some where the points have none. */
function resized(state, network, k) {
  if (state.centres !== "hand" || !network.c.length)
    return { k, centres: state.centres.replace("hand", "kmeans") };
  const hand = state.hand.slice(0, k);
  const { X } = network.data;
  while (hand.length < k) hand.push([...X[argmax(X.map((x) => r2(x, hand[nearest(x, hand)])))], 1]);
  return byHand(hand);
}

/**
 * Gradient descent, step by step. Least squares keeps W at its best. A step that raises E is halved.
 * In the end, return whether it has converged, rather than run out of steps.
 */
function* learning(state, fit) {
  const { X, Y } = fit(state).data;
  const measure = (kernels) => {
    const change = byHand(kernelsOf(state, kernels));
    const { c, sigma, W, w0 } = fit({ ...state, ...change });
    return { change, c, sigma, ...gradients(X, Y, c, sigma, W, w0, state.ridge) };
  };
  let now = measure(fit(state));
  let eta = 0.1 / X.length;
  for (let step = 1; step <= MOST.steps;) {
    if (eta <= 1e-12) return true;
    const { c, sigma } = descend(now.c, now.sigma, now, eta);
    const next = measure({ c: c.map(onMap), sigma: sigma.map((width) => clamp(width, ...LIMITS.sigma)) });
    if (next.E < now.E) {
      [now, eta] = [next, Math.min(1.1 * eta, 1 / X.length)]; // no faster than the eye can follow
      yield { change: now.change, step: step++, E: now.E };
    } else eta /= 2;
  }
  return false;
}
