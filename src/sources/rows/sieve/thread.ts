// The entry point of a sieve worker thread.
import { parentPort, workerData } from "node:worker_threads";
import { type Cells, foreignTest } from "./judge.ts";

const areForeign = foreignTest(workerData);
parentPort?.on("message", (lists: Cells[]) => parentPort?.postMessage(areForeign(lists)));
