// A challenge sets a start, and asks for GOAL on the validation points. Only the `free` settings may change.

const GOAL = 0.95;
const ALL_BUT_K = ["sigma", "ridge", "bias", "centres"];

const CHALLENGES = {
  fewest: {
    title: "The fewest kernels",
    task: "Reach 95% on the spirals with as few kernels as you can. Five is very good.",
    start: { data: "spirals", k: 10 },
    free: ["k", ...ALL_BUT_K],
  },
  one: {
    title: "One kernel",
    task: "Reach 95% on the circles with a single kernel. What does the bias do?",
    start: { data: "circles", k: 1, sigma: 0.3, bias: false },
    free: ALL_BUT_K,
  },
  xor: {
    title: "XOR with two",
    task: "Reach 95% on XOR with two kernels. Where did lesson 1 put them?",
    start: { data: "xor", k: 2 },
    free: ALL_BUT_K,
  },
  spikes: {
    title: "Rescue the spikes",
    task: "These kernels are far too narrow. Reach 95% without changing K or the width.",
    start: { data: "moons", k: 12, sigma: 0.05 },
    free: ["ridge", "bias", "centres"],
  },
  wide: {
    title: "Wider than the map",
    task: "These kernels are almost flat. Reach 95% with them. What do the weights have to do?",
    start: { data: "spirals", k: 40, sigma: 4 },
    free: ["ridge", "bias", "centres"],
  },
};

const challengeStart = (name, own) => ({ ...START, ...CHALLENGES[name].start, challenge: name, own });

/** Which rule of the challenge is broken, if any. It is the network that counts, and not only the sliders. */
function brokenRule(state, network) {
  const fixed = (name) => !CHALLENGES[state.challenge].free.includes(name);
  const start = challengeStart(state.challenge);
  const words = { data: "The data", noise: "The noise", k: "K", sigma: "The width" };
  const moved = Object.keys(words).find((name) => fixed(name) && state[name] !== start[name]);
  if (moved) return `${words[moved]} must stay as at the start.`;
  if (fixed("k") && network.c.length !== start.k)
    return `Per class makes ${network.c.length} kernels, and this challenge allows ${start.k}.`;
  if (fixed("sigma") && network.sigma.some((width) => width !== start.sigma))
    return "Learn has changed the kernels' widths, which this challenge does not allow. Press Undo or Reset.";
}

/** Return whether the state's challenge is solved, and what to tell the user. */
function judge(state, network) {
  const broken = brokenRule(state, network);
  if (broken || network.validation < GOAL) return { solved: false, verdict: broken ?? "Not there yet." };
  const counted = CHALLENGES[state.challenge].free.includes("k");
  return { solved: true, verdict: counted ? `✓ Solved with K = ${network.c.length}.` : "✓ Solved." };
}
