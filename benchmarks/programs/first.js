// first.js N runs N promises at a time, all of which compute on the one thread.

/** @returns {Promise<number>} */
async function task() {
  let state = 1;
  for (let i = 0; i < 3e6; i++) state = (state * 31) % 1000003;
  return state;
}

let left = 24;
for (let i = 0; i < Number(process.argv[2]); i++) {
  (async () => {
    while (left-- > 0) await task();
  })();
}
