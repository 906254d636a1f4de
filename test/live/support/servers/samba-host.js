// Runs inside the domain controller's network namespace: starts Samba, and passes a socket file on to its LDAPS port.
import { execFileSync, spawn } from "node:child_process";
import { connect, createServer } from "node:net";

execFileSync("ip", ["link", "set", "lo", "up"]);
const samba = ["-i", "--no-process-group", "-M", "single", "-s", "etc/smb.conf"];
spawn("/usr/sbin/samba", samba, { stdio: ["pipe", "inherit", "inherit"] }).on("exit", () => process.exit(1));
createServer((outside) => {
  const inside = connect(636, "127.0.0.1");
  outside.pipe(inside).pipe(outside);
  inside.on("error", () => outside.destroy());
  outside.on("error", () => inside.destroy());
}).listen("ldaps.sock");
