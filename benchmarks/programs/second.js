// second.js CASE WORKERS runs one of the programs that were written after the rules were fixed.
const { pbkdf2 } = require("node:crypto");
const { Worker, isMainThread, workerData } = require("node:worker_threads");

/** @param {number} steps */
function work(steps) {
  let state = 1;
  for (let i = 0; i < steps; i++) state = (state * 31) % 1000003;
  return state;
}

const [, , name, workers] = process.argv;
if (!isMainThread) {
  work(workerData);
} else if (name === "hashes") {
  for (let i = 0; i < 48; i++) pbkdf2("phrase", "salt", 100000, 32, "sha256", () => {});
} else if (name === "bundle-first") {
  work(12e7);
  for (let i = 0; i < workers; i++) new Worker(__filename, { workerData: 6e7 / workers });
} else {
  process.exitCode = 2;
}
