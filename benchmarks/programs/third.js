// third.js WORKERS compresses blocks on worker threads.
const { gzipSync } = require("node:zlib");
const { readFileSync } = require("node:fs");
const { Worker, isMainThread, workerData } = require("node:worker_threads");

if (isMainThread) {
  const workers = Number(process.argv[2]);
  for (let i = 0; i < workers; i++) new Worker(__filename, { workerData: 16 / workers });
} else {
  const block = readFileSync("text").subarray(0, 2 << 20);
  for (let i = 0; i < workerData; i++) gzipSync(block);
}
