// A stand-in for the one call of pvesh that sessctl makes: the cluster's recent tasks.
import { join } from "node:path";
import { load } from "./state.js";

const [folder, ...argv] = process.argv.slice(2);
if (argv.join(" ") !== "get /cluster/tasks --output-format json") throw new Error(`unknown call: ${argv.join(" ")}`);
console.log(JSON.stringify(load(join(folder, "state.json")).tasks ?? []));
