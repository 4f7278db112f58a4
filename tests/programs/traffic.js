// SPDX-License-Identifier: GPL-2.0
// Two threads count in adjacent elements of one array.
const { Worker, isMainThread, workerData } = require('worker_threads');

function send(counts, times) {
  while (times-- > 0)
    counts[0]++;
}

function receive(counts, times) {
  while (times-- > 0)
    counts[1]++;
}

if (isMainThread) {
  const counts = new Int32Array(new SharedArrayBuffer(8));
  for (const sends of [true, false])
    new Worker(__filename, { workerData: { counts, sends } });
} else {
  for (let round = 0; round < 60; round++)
    (workerData.sends ? send : receive)(workerData.counts, 1e6);
}
